"""Time the README's first command with an empty kernel cache and again, and `--help`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time


def seconds(folder, *arguments):
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "neatfields", *arguments],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": folder},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - started


with tempfile.TemporaryDirectory() as folder:
    print(f"first run: {seconds(folder, 'run', 'double-pole', '--seed', '0'):.1f} s")
    later = [seconds(folder, "run", "double-pole", "--seed", str(seed)) for seed in range(1, 10)]
    print(f"later runs: median {statistics.median(later):.2f} s, slowest {max(later):.2f} s")
    print(f"--help: {statistics.median(seconds(folder, '--help') for _ in range(5)):.2f} s")
