"""Where roll-outs are made: in this process, or on a Ray cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mocap.base.arrays import Floats
from physanim.engine.cluster import WorkerPool, connect
from physanim.engine.engine import PROCESSOR, Engine

from .policy import Batch, Policy, Sampler
from .task import MakeTask

STEPS = 24  # of a batch
FEWEST = 32  # environments for one of a cluster's workers, which share them out

Collect = Callable[[Policy, Floats], list[Batch]]


@contextmanager
def local(make_task: MakeTask, seed: list[int], engine: Engine) -> Iterator[Collect]:
    sampler = Sampler(make_task(engine.environments, engine), seed, engine)
    yield lambda policy, noise: [sampler.collect(policy, noise, STEPS)]


@contextmanager
def cluster(make_task: MakeTask, seed: list[int], address: str) -> Iterator[Collect]:
    """A worker that dies loses its batch, and the others carry on."""

    def make_worker(number: int, count: int) -> Callable[[tuple[Policy, Floats]], Batch]:
        sampler = Sampler(make_task(max(PROCESSOR.environments // count, FEWEST), PROCESSOR), [*seed, number])
        return lambda job: sampler.collect(*job, STEPS)

    with connect(address):
        pool = WorkerPool(make_worker, address)
        yield lambda policy, noise: list(pool.run([(policy, noise)] * pool.count).values())
