"""Runs replications on any `concurrent.futures` executor."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from gibbs_core.errors import GibbsError

T = TypeVar("T")

_MOST_BATCHES = 200
_SECONDS_TO_CONNECT = 10


def replicate(
    task: Callable[[int], T],
    seeds: Iterable[int],
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> list[T]:
    """`[task(seed) for seed in seeds]`, on `executor` or else on one thread a core.

    If `task` takes all its randomness from its seed, the results are the same on any executor with
    any number of workers. For processes or a cluster, `task` must pickle. `progress` receives the
    number of replications in each batch that finishes.
    """
    todo = list(seeds)
    size = len(todo) // _MOST_BATCHES + 1
    with ExitStack() as stack:
        pool = executor or stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
        batches = [
            pool.submit(_run, task, todo[at : at + size]) for at in range(0, len(todo), size)
        ]
        try:
            for batch in as_completed(batches):
                done = len(batch.result())
                if progress:
                    progress(done)
        finally:
            # After a failure or Ctrl-C, what has not started never will.
            for batch in batches:
                batch.cancel()
        return [result for batch in batches for result in batch.result()]


def _run(task: Callable[[int], T], seeds: list[int]) -> list[T]:
    return [task(seed) for seed in seeds]


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at `address`, which reruns the work of a lost worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise GibbsError(
            'Running on a cluster needs Dask: install Gibbs Lab with its "cluster" extra.'
        ) from error
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GibbsError(
            f"No Dask scheduler answers at {address!r}: start one with `dask scheduler`, and give "
            "the address it prints."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except TimeoutError as error:
            raise GibbsError(
                f"The scheduler at {address!r} has no workers: start one with `dask worker`."
            ) from error
        yield client.get_executor(pure=False)
