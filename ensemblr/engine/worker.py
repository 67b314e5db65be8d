"""What a worker process does round a piece of work."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import cloudpickle
from threadpoolctl import ThreadpoolController

import ensemblr.engine


class PickledPiece:
    """A piece as bytes. cloudpickle carries learners from notebooks and single-file plugins to any
    back end, and with no argument to scatter, Dask can rerun the piece of a worker that died."""

    def __init__(self, position: int, piece: Callable[[], Any]) -> None:
        self.position, self.packed = position, cloudpickle.dumps(piece)

    def __call__(self) -> tuple[int, bytes]:
        return self.position, run_and_pack(cloudpickle.loads(self.packed))


def run_and_pack(piece: Callable[[], Any]) -> bytes:
    return bytes(cloudpickle.dumps(on_one_thread(piece)))


def on_one_thread(piece: Callable[[], Any]) -> Any:
    """Parallelism is across pieces. One thread also keeps sums in one order, whatever --jobs."""
    with _thread_pools(len(sys.modules)).limit(limits=1):
        return piece()


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, so it is redone only after an import."""
    if ensemblr.engine.owns_the_process:
        gc.freeze()  # or each garbage collection spends 0.1 s on the libraries' own objects
    return ThreadpoolController()


def become_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, which stops its workers; and end if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    ensemblr.engine.owns_the_process = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
