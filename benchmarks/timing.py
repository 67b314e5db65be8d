"""Clocks for the benchmarks."""

import contextlib
import os
import subprocess
import sys
import time

import psutil
from threadpoolctl import threadpool_limits


def cpu_seconds(work):
    """The CPU time of a call on one thread, and its result."""
    with threadpool_limits(1):
        start = time.process_time()
        result = work()
        return time.process_time() - start, result


def command(*arguments, module="ensemblr", **environment):
    """Wall seconds of a Python process, and the peak megabytes of it and its workers (Linux)."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *(["-m", module] if module else []), *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    )
    while True:
        try:
            # Reading the memory takes a share of a core, so a long run is read less often.
            code = process.wait(min(1.0, 0.1 + (time.perf_counter() - start) / 20))
            break
        except psutil.TimeoutExpired:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
    if code:
        raise SystemExit(f"exit code {code} from {arguments}")
    return time.perf_counter() - start, peak / 1e6
