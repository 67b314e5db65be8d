"""Runs pieces of work here, on local workers or on a cluster, with progress and saved work."""

import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import joblib

from ensemblr.display.folder import MANIFEST
from ensemblr.engine.fingerprint import fingerprint
from ensemblr.engine.pools import can_fork, configured_jobs, on_workers
from ensemblr.engine.progress import progress_bar
from ensemblr.engine.saved_work import SavedWork
from ensemblr.engine.workbench import Outcomes
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError, import_extra

Piece = Callable[[], Outcomes]
WORK = ".work"
# Workers pay once the work is about twice what it costs to start them.
WORTH_WORKERS_SECONDS, WORTH_FORKING_SECONDS = 4.0, 0.5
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
        self, pieces: Sequence[Piece], label: str, cells: int, keys: Sequence[str] | None
    ) -> list[Outcomes]:
        """The pieces' results, in order. Those with `keys` are saved, and looked up first."""
        if self._jobs is None and cells >= WORTH_WORKERS_CELLS:
            self._jobs = configured_jobs() or -1
        results = self._reusable(self._saved, pieces, keys, label) if self._saved and keys else {}
        todo = [(at, piece) for at, piece in enumerate(pieces) if at not in results]
        with progress_bar(label, len(todo)) as advance, closing(self._each(todo)) as finished:
            for position, outcomes in finished:
                results[position] = outcomes
                # A failure may be the machine's, so it is tried again next time.
                if self._saved and keys and not any(failed for _, failed, _ in outcomes.values()):
                    self._saved.put(keys[position], outcomes)
                advance()
        return [results[position] for position in range(len(pieces))]

    def _reusable(
        self, saved: SavedWork, pieces: Sequence[Piece], keys: Sequence[str], label: str
    ) -> dict[int, Outcomes]:
        """A key cannot see all that a plugin may read, such as a data file. So one piece of an
        earlier run is done again, and the rest are trusted only if it agrees to the last bit."""
        found = {at: result for at, key in enumerate(keys) if (result := saved.get(key))}
        if earlier := [at for at in found if keys[at] not in saved.written]:
            ((at, again),) = self._each([(earlier[0], pieces[earlier[0]])])
            if fingerprint(again) != fingerprint(found[at]):
                _log.info("%s: a learner's results have changed, so no fit is reused.", label)
                saved.forget()
                return {}
            _log.info(
                "%s: reusing %d of %d saved pieces of work.", label, len(earlier), len(pieces)
            )
        return found

    def _each(self, todo: list[tuple[int, Piece]]) -> Generator[tuple[int, Outcomes], None, None]:
        self._jobs = self._jobs or configured_jobs()
        worth = WORTH_FORKING_SECONDS if can_fork() else WORTH_WORKERS_SECONDS
        while todo and self._jobs in (None, 1):
            position, piece = todo.pop(0)
            start = time.perf_counter()
            outcomes = on_one_thread(piece)
            seconds = time.perf_counter() - start
            self._seconds_alone += seconds
            yield position, outcomes
            if not self._jobs and self._seconds_alone + seconds * len(todo) > worth:
                self._jobs = -1
        if todo:
            yield from on_workers(todo, self._jobs or -1)


@contextmanager
def open_runner(
    jobs: int | None, scheduler: str | None, out: Path | None, overwrite: bool = False
) -> Iterator[Runner]:
    """A runner, connected to a Dask scheduler if an address is given.

    `overwrite` discards the fits behind the report in `out`, but not those of a run stopped since.
    """
    if out and overwrite and (out / MANIFEST).is_file():
        SavedWork(out / WORK).forget(until=(out / MANIFEST).stat().st_mtime)
    with ExitStack() as stack:
        if scheduler:
            distributed = import_extra("distributed", "dask")
            try:
                stack.enter_context(distributed.Client(scheduler, timeout=10))
            except (OSError, ValueError) as error:
                raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
            stack.enter_context(joblib.parallel_config(backend="dask", wait_for_workers_timeout=60))
        yield Runner(-1 if scheduler else jobs, out / WORK if out else None)
