"""Runs tasks here, on local workers or on a cluster, with progress and saved work."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
from joblib.parallel import LokyBackend, get_active_backend

from ensemblr.engine.progress import progress_bar
from ensemblr.engine.saved_work import SavedWork
from ensemblr.engine.tasks import Outcomes
from ensemblr.engine.worker import Parcel, follow_parent, on_one_thread
from ensemblr.errors import InputError, RunError, cause, import_extra

Task = Callable[[], Outcomes]
WORTH_WORKERS_SECONDS = 4.0  # starting them costs about two
WORTH_WORKERS_CELLS = 20_000

_log = logging.getLogger("ensemblr")


class Runner:
    """With `jobs=None` it starts alone, and takes every core once the work looks long enough."""

    def __init__(self, jobs: int | None, folder: Path | None = None) -> None:
        self._jobs = jobs
        self._saved = SavedWork(folder) if folder else None
        self._seconds_alone = 0.0

    @property
    def saves_work(self) -> bool:
        return self._saved is not None

    def run(
        self, tasks: Sequence[Task], label: str, cells: int, keys: Sequence[str] | None
    ) -> list[Outcomes]:
        """The tasks' results, in order. Tasks with `keys` are saved, and looked up first."""
        results: dict[int, Outcomes] = {}
        if self._saved and keys:
            saved = enumerate(map(self._saved.get, keys))
            results = {position: found for position, found in saved if found is not None}
            if results:
                _log.info("%s: reusing %d of %d saved tasks.", label, len(results), len(tasks))
        todo = [(position, task) for position, task in enumerate(tasks) if position not in results]
        if self._jobs is None and cells >= WORTH_WORKERS_CELLS:
            self._jobs = _configured_jobs() or -1
        with progress_bar(label, len(todo)) as advance, closing(self._each(todo)) as finished:
            for position, outcomes in finished:
                results[position] = outcomes
                # A failure may be the machine's, so it is tried again next time.
                if self._saved and keys and not any(failed for _, failed, _ in outcomes.values()):
                    self._saved.put(keys[position], outcomes)
                advance()
        return [results[position] for position in range(len(tasks))]

    def _each(self, todo: list[tuple[int, Task]]) -> Any:
        self._jobs = self._jobs or _configured_jobs()
        while todo and self._jobs in (None, 1):
            position, task = todo.pop(0)
            start = time.perf_counter()
            outcomes = on_one_thread(task)
            seconds = time.perf_counter() - start
            self._seconds_alone += seconds
            yield position, outcomes
            if not self._jobs and self._seconds_alone + seconds * len(todo) > WORTH_WORKERS_SECONDS:
                self._jobs = -1
        if todo:
            yield from _on_workers(todo, self._jobs or -1)


def _configured_jobs() -> int | None:
    """The number of jobs that a surrounding `joblib.parallel_config` asks for."""
    backend, jobs = get_active_backend()
    return jobs or (None if isinstance(backend, LokyBackend) else backend.default_n_jobs)


def _on_workers(todo: list[tuple[int, Task]], jobs: int) -> Iterator[tuple[int, Outcomes]]:
    backend = get_active_backend()[0]
    local = {"initializer": follow_parent, "initargs": (os.getpid(),)}
    parallel = joblib.Parallel(
        jobs,
        return_as="generator_unordered" if backend.supports_return_generator else "list",
        batch_size=1,
        **(local if isinstance(backend, LokyBackend) else {}),
    )
    try:
        for position, packed in parallel(joblib.delayed(Parcel(*item))() for item in todo):
            yield position, cloudpickle.loads(packed)
    except Exception as error:
        if not isinstance(error, BrokenExecutor) and type(error).__name__ != "KilledWorker":
            raise RunError(f"The workers could not run a task ({cause(error)}).") from error
        raise RunError(
            "A worker process died: a learner crashed, or the machine ran out of memory. Try "
            "fewer --jobs or fewer --learners. With --out, the same command carries on from here."
        ) from error


@contextmanager
def open_runner(jobs: int | None, scheduler: str | None, out: Path | None) -> Iterator[Runner]:
    """A runner, connected to a Dask scheduler if an address is given."""
    with ExitStack() as stack:
        if scheduler:
            distributed = import_extra("distributed", "dask")
            try:
                stack.enter_context(distributed.Client(scheduler, timeout=10))
            except (OSError, ValueError) as error:
                raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
            stack.enter_context(joblib.parallel_config(backend="dask", wait_for_workers_timeout=60))
        yield Runner(-1 if scheduler else jobs, out / ".work" if out else None)
