"""Work that is shared out over a Ray cluster."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from mocap.errors import FootworkError

PATIENCE = 120  # seconds that a worker may take over a job

Hire = Callable[[int, int], Callable[[Any], Any]]  # from a worker's number, and of how many, to what does its jobs


class _Worker:
    def __init__(self, hire: Hire, number: int, count: int) -> None:
        self._do = hire(number, count)

    def do(self, job: Any) -> Any:
        return self._do(job)


class Crew:
    """A worker for each of the cluster's processors. One that dies loses its job, and Ray starts it again."""

    def __init__(self, hire: Hire, address: str) -> None:
        import ray

        if not (count := int(ray.cluster_resources().get("CPU", 0))):
            raise FootworkError(f"the Ray cluster at {address} has no processors to give")
        remote, self._shared = ray.remote(num_cpus=1, max_restarts=-1)(_Worker), ray.put(hire)
        self._workers: list[Any] = [remote.remote(self._shared, number, count) for number in range(count)]
        self.count, self._address = count, address

    def ask(self, jobs: Sequence[Any]) -> dict[int, Any]:
        """Give each worker its job. The answers are by the jobs' places, and there is at least one."""
        import ray

        answers, until = dict[int, Any](), time.monotonic() + PATIENCE
        while not answers:
            if time.monotonic() > until:
                raise FootworkError(f"no worker at {self._address} answers; is Footwork installed on every node?")
            asked = [worker.do.remote(job) for worker, job in zip(self._workers, jobs, strict=False)]
            for answer in ray.wait(asked, num_returns=len(asked), timeout=PATIENCE)[0]:
                with suppress(ray.exceptions.RayActorError):
                    answers[asked.index(answer)] = ray.get(answer)
            time.sleep(0 if answers else 1)
        return answers


@contextmanager
def crew(hire: Hire, address: str) -> Iterator[Crew]:
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise FootworkError(f"cannot join the Ray cluster at {address}: {str(error).splitlines()[0]}") from None
    try:
        yield Crew(hire, address)
    finally:
        ray.shutdown()
