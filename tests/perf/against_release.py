# SPDX-License-Identifier: GPL-2.0-or-later
"""The edit loop, held against an earlier release, which is built from the git history."""
import os
import re
import subprocess
import time
from pathlib import Path

from plain import run
from timing import CACHE, PATCHBENCH, TOP, new_patch, say, seconds_until, timed

RELEASE = "1c4020d"
FILE = Path("drivers/nvme/host/tcp.c")
CELL = "device.type=nvme-tcp;rw=randread;hipri=0;qd=1"
COMMITS, CULPRIT = 16, 11


def released():
    """Its command. It has a cache of its own, since its kernels have another config."""
    folder = CACHE / f"release-{RELEASE}"
    if not (folder / "Makefile").exists():
        folder.mkdir(parents=True, exist_ok=True)
        run("git", "-C", TOP, "archive", "-o", Path.cwd() / "release.tar", RELEASE)
        run("tar", "-xf", "release.tar", "-C", folder)
    run("make", "-C", folder, f"-j{os.cpu_count()}")
    return ["env", f"PATCHBENCH_CACHE={folder / 'cache'}", folder / "build/patchbench"]


def fail_gate(*command):
    done = subprocess.run([*command, "run", "--gate", new_patch(), "--db", "edits.db"],
                          capture_output=True, text=True)
    assert done.returncode == 1, done.stderr


def second_edit():
    earlier = released()
    # All that the release keeps of a first edit is the build.
    seconds_until("measuring", [*earlier, "run", "--gate", new_patch(), "--db", "edits.db"])
    theirs = timed(fail_gate, *earlier)[0]
    fail_gate(PATCHBENCH)
    ours = timed(fail_gate, PATCHBENCH)[0]
    say("a second edit, to the stock gate's verdict", ours, theirs, 0.5)
    took, ranking = timed(run, PATCHBENCH, "explain", "--db", "edits.db")
    assert "nvme_tcp_queue_rq" in ranking, ranking
    say("explain after that run", took, ours, 0.05)


def git(*arguments):
    return run("git", "-c", "user.name=Tester", "-c", "user.email=tester@example.org", *arguments,
               cwd="history")


def make_history(tarball):
    """It has only the one file, whose code each commit changes. The tarball stands for its base."""
    Path("history").mkdir()
    run("tar", "-xf", tarball, "-C", "history", "--strip-components=1", "--wildcards", f"*/{FILE}")
    git("init")
    git("add", FILE)
    git("commit", "-m", "the base")
    for number in range(1, COMMITS + 1):
        if number == CULPRIT:
            git("apply", TOP / "tests/variants/slower.patch")
        with open("history" / FILE, "a") as source:
            source.write(f"static __used long change_{number}(void) "
                         f"{{ return {time.time_ns()}; }}\n")
        git("commit", "-am", f"change {number}")


def find_culprit(tarball, database, *command):
    report = run(*command, "bisect", f"HEAD~{COMMITS}", "HEAD", "--kernel", tarball, "--cell", CELL,
                 "--db", database, cwd="history")
    assert f'("change {CULPRIT}")' in " ".join(report.split()), report


def bisect():
    earlier = released()
    tarball = re.search(r"^ok +(/usr/src/linux-source-\S+)", run(PATCHBENCH, "doctor"), re.M)[1]
    make_history(tarball)
    for command in earlier, [PATCHBENCH]:
        seconds_until("measuring", [*command, "run", "--gate", new_patch(), "--db", "builds.db"])
    theirs = timed(find_culprit, tarball, "theirs.db", *earlier)[0]
    say(f"bisecting {COMMITS} commits", timed(find_culprit, tarball, "ours.db", PATCHBENCH)[0],
        theirs, 0.5)
