# SPDX-License-Identifier: GPL-2.0-or-later
"""What all parts of "make perf" share."""
import os
import subprocess
import time
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PATCHBENCH = TOP / "build/patchbench"
CACHE = Path(os.environ.get("PATCHBENCH_CACHE") or Path(
    os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "patchbench")


def run(*argv, **options):
    return subprocess.run([str(word) for word in argv], check=True, capture_output=True,
                          text=True, **options).stdout


def timed(work, *arguments):
    start = time.monotonic()
    result = work(*arguments)
    return time.monotonic() - start, result


def say(what, ours, theirs, target, unit="s"):
    met = "met" if ours / theirs <= target else "MISSED"
    print(f"{what:52} {ours:7.2f} {unit} against {theirs:7.2f} {unit}: "
          f"{ours / theirs:5.2f}x, at most {target}x: {met}", flush=True)


def seconds_until(progress, argv):
    start = time.monotonic()
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as child:
        next(line for line in child.stderr if line.startswith(progress))
        took = time.monotonic() - start
        child.terminate()
    return took
