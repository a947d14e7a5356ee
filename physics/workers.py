"""Where roll-outs are made: in this process, or on a Ray cluster."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from mocap.arrays import Floats
from mocap.errors import FootworkError

from .policy import Batch, Policy, Sampler
from .task import Task

ENVIRONMENTS, STEPS = 256, 24  # of a batch; a cluster's workers share the environments out
FEWEST = 32  # environments for one worker
PATIENCE = 120  # seconds that a worker may take over a batch

MakeTask = Callable[[int, int], Task]  # from the number of environments and of threads
Collect = Callable[[Policy, Floats], list[Batch]]


@contextmanager
def local(make_task: MakeTask, seed: list[int], threads: int) -> Iterator[Collect]:
    sampler = Sampler(make_task(ENVIRONMENTS, threads), seed)
    yield lambda policy, noise: [sampler.collect(policy, noise, STEPS)]


class _Worker:
    def __init__(self, make_task: MakeTask, count: int, seed: list[int]) -> None:
        self._sampler = Sampler(make_task(count, 1), seed)

    def collect(self, policy: Policy, noise: Floats) -> Batch:
        return self._sampler.collect(policy, noise, STEPS)


@contextmanager
def cluster(make_task: MakeTask, seed: list[int], address: str) -> Iterator[Collect]:
    """A worker for each of the cluster's processors. One that dies loses its batch, and the others carry on while
    Ray starts it again.
    """
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise FootworkError(f"cannot join the Ray cluster at {address}: {str(error).splitlines()[0]}") from None
    try:
        if not (count := int(ray.cluster_resources().get("CPU", 0))):
            raise FootworkError(f"the Ray cluster at {address} has no processors to give")
        remote, shared = ray.remote(num_cpus=1, max_restarts=-1)(_Worker), ray.put(make_task)
        workers: list[Any] = [
            remote.remote(shared, max(ENVIRONMENTS // count, FEWEST), [*seed, n]) for n in range(count)
        ]

        def collect(policy: Policy, noise: Floats) -> list[Batch]:
            sent, batches, until = ray.put(policy), list[Batch](), time.monotonic() + PATIENCE
            while not batches:
                if time.monotonic() > until:
                    raise FootworkError(f"no worker at {address} answers; is Footwork installed on every node?")
                asked = [worker.collect.remote(sent, noise) for worker in workers]
                for answer in ray.wait(asked, num_returns=len(asked), timeout=PATIENCE)[0]:
                    with suppress(ray.exceptions.RayActorError):
                        batches.append(ray.get(answer))
                time.sleep(0 if batches else 1)
            return batches

        yield collect
    finally:
        ray.shutdown()
