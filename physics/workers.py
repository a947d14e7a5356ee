"""Where roll-outs are made: in this process, or on a Ray cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mocap.arrays import Floats

from .cluster import crew
from .policy import Batch, Policy, Sampler
from .task import Task

ENVIRONMENTS, STEPS = 256, 24  # of a batch; a cluster's workers share the environments out
FEWEST = 32  # environments for one worker

MakeTask = Callable[[int, int], Task]  # from the number of environments and of threads
Collect = Callable[[Policy, Floats], list[Batch]]


@contextmanager
def local(make_task: MakeTask, seed: list[int], threads: int) -> Iterator[Collect]:
    sampler = Sampler(make_task(ENVIRONMENTS, threads), seed)
    yield lambda policy, noise: [sampler.collect(policy, noise, STEPS)]


@contextmanager
def cluster(make_task: MakeTask, seed: list[int], address: str) -> Iterator[Collect]:
    """A worker that dies loses its batch, and the others carry on."""

    def hire(number: int, count: int) -> Callable[[tuple[Policy, Floats]], Batch]:
        sampler = Sampler(make_task(max(ENVIRONMENTS // count, FEWEST), 1), [*seed, number])
        return lambda job: sampler.collect(*job, STEPS)

    with crew(hire, address) as workers:
        yield lambda policy, noise: list(workers.ask([(policy, noise)] * workers.count).values())
