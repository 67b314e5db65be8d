"""Hands pieces of work to worker processes, and yields their results as they finish."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import islice
from typing import Any

import cloudpickle
import joblib
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import LokyBackend, get_active_backend

import ensemblr.engine
from ensemblr.engine.worker import PickledPiece, become_worker, run_and_pack
from ensemblr.errors import RunError, cause

_inherited: dict[int, Callable[[], Any]] = {}  # forked workers find their pieces here


def configured_jobs() -> int | None:
    """The number of jobs that a surrounding `joblib.parallel_config` asks for."""
    backend, jobs = get_active_backend()
    return jobs or (None if isinstance(backend, LokyBackend) else backend.default_n_jobs)


def can_fork() -> bool:
    """Forked workers start with everything loaded. Others spend two seconds on imports."""
    local = isinstance(get_active_backend()[0], LokyBackend)
    return local and sys.platform == "linux" and ensemblr.engine.owns_the_process


def on_workers(
    todo: Sequence[tuple[int, Callable[[], Any]]], jobs: int
) -> Iterator[tuple[int, Any]]:
    try:
        for position, packed in (_forked if can_fork() else _by_joblib)(todo, jobs):
            yield position, cloudpickle.loads(packed)
    except Exception as error:
        if not isinstance(error, BrokenExecutor) and type(error).__name__ != "KilledWorker":
            raise RunError(f"The workers could not do their work ({cause(error)}).") from error
        raise RunError(
            "A worker process died: a learner crashed, or the machine ran out of memory. Try "
            "fewer --jobs or fewer --learners. With --out, the same command carries on from here."
        ) from error


def _by_joblib(
    todo: Sequence[tuple[int, Callable[[], Any]]], jobs: int
) -> Iterable[tuple[int, bytes]]:
    backend, _ = get_active_backend()
    local = isinstance(backend, LokyBackend)
    parallel = joblib.Parallel(
        jobs,
        return_as="generator_unordered" if backend.supports_return_generator else "list",
        batch_size=1,
        **({"initializer": become_worker, "initargs": (os.getpid(),)} if local else {}),
    )
    finished: Iterable[tuple[int, bytes]] = parallel(
        joblib.delayed(PickledPiece(*t))() for t in todo
    )
    return finished


def _forked(
    todo: Sequence[tuple[int, Callable[[], Any]]], jobs: int
) -> Iterator[tuple[int, bytes]]:
    _inherited.update(todo)
    workers = min(joblib.effective_n_jobs(jobs), len(todo))
    pool = ProcessPoolExecutor(
        workers,
        context=multiprocessing.get_context("fork"),
        initializer=become_worker,
        initargs=(os.getpid(),),
    )
    unsent = (pool.submit(_run_inherited, position) for position, _ in todo)
    sent: set[Future[tuple[int, bytes]]] = set()
    try:
        # No more than loky's queue holds: with a backlog, its thread crashes on Ctrl-C.
        while sent := sent | set(islice(unsent, 2 * workers - len(sent))):
            done, sent = wait(sent, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        pool.shutdown(kill_workers=True)
        _inherited.clear()


def _run_inherited(position: int) -> tuple[int, bytes]:
    return position, run_and_pack(_inherited[position])
