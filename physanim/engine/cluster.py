"""Work that is shared out over a Ray cluster."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from mocap.base.errors import FootworkError

TIMEOUT = 120  # seconds that a worker may take over a job

MakeWorker = Callable[[int, int], Callable[[Any], Any]]  # from its number, and how many there are, to what does a job


@contextmanager
def connect(address: str | None) -> Iterator[None]:
    """Join the cluster at `address`, if there is one, for the length of the block."""
    if address is None:
        yield
        return
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise FootworkError(f"cannot join the Ray cluster at {address}: {str(error).splitlines()[0]}") from None
    try:
        if ray.cluster_resources().get("CPU", 0) < 1:
            raise FootworkError(f"the Ray cluster at {address} has no processors to give")
        yield
    finally:
        ray.shutdown()


class _Worker:
    def __init__(self, make_worker: MakeWorker, number: int, count: int) -> None:
        self._do = make_worker(number, count)

    def do(self, job: Any) -> Any:
        return self._do(job)


class WorkerPool:
    """A worker for each processor of the cluster that was joined. One that dies loses its job, and is restarted."""

    def __init__(self, make_worker: MakeWorker, address: str) -> None:
        import ray

        self.count = int(ray.cluster_resources()["CPU"])
        self._address = address
        self._shared = ray.put(make_worker)
        remote = ray.remote(num_cpus=1, max_restarts=-1)(_Worker)
        self._workers: list[Any] = [remote.remote(self._shared, number, self.count) for number in range(self.count)]

    def run(self, jobs: Sequence[Any]) -> dict[int, Any]:
        """Give each worker a job. The results are by the jobs' indices, and there is at least one."""
        import ray

        results: dict[int, Any] = {}
        deadline = time.monotonic() + TIMEOUT
        while not results:
            if time.monotonic() > deadline:
                raise FootworkError(f"no worker at {self._address} answers; is Footwork installed on every node?")
            pending = [worker.do.remote(job) for worker, job in zip(self._workers, jobs, strict=False)]
            for done in ray.wait(pending, num_returns=len(pending), timeout=TIMEOUT)[0]:
                with suppress(ray.exceptions.RayActorError):
                    results[pending.index(done)] = ray.get(done)
            time.sleep(0 if results else 1)
        return results
