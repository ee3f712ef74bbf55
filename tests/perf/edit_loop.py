# SPDX-License-Identifier: GPL-2.0-or-later
"""The edit loop on Linux 7.3, held against make and against a release from the git history."""
import difflib
import functools
import json
import os
import re
import shlex
import subprocess
import time
from pathlib import Path

from plain import Guest
from timing import CACHE, PATCHBENCH, TOP, run, say, seconds_until, timed

RELEASE = "cd18599"
BLK_MQ = "block/blk-mq.c", "blk_mq_submit_bio"
EXT4 = "fs/ext4/file.c", "ext4_file_write_iter"
XFS = "fs/xfs/xfs_file.c", "xfs_file_read_iter"
CGROUP = "block/blk-throttle.c", "__blk_throtl_bio"
TCP = "drivers/nvme/host/tcp.c", "nvme_tcp_queue_rq"
CELL = "device.type=nvme-tcp;rw=randread;hipri=0;qd=1"
COMMITS, CULPRIT = 16, 11


@functools.cache
def source():
    return Path(run(TOP / "tests/kernels/fetch.sh", "7.3").splitlines()[-1], "source.tar.xz")


@functools.cache
def originals():
    Path("originals").mkdir()
    run("tar", "-xf", source(), "-C", "originals", "--strip-components=1", "--wildcards",
        *(f"*/{file}" for file, _ in (BLK_MQ, EXT4, XFS, CGROUP, TCP)))
    return Path("originals")


@functools.cache
def released():
    """Its command. It has a cache of its own, since its kernels have another config."""
    folder = CACHE / f"release-{RELEASE}"
    if not (folder / "Makefile").exists():
        folder.mkdir(parents=True, exist_ok=True)
        run("git", "-C", TOP, "archive", "-o", Path.cwd() / "release.tar", RELEASE)
        run("tar", "-xf", "release.tar", "-C", folder)
    run("make", "-C", folder, f"-j{os.cpu_count()}")
    return ["env", f"PATCHBENCH_CACHE={folder / 'cache'}", folder / "build/patchbench"]


def edited(text, function, nops=0):
    """The constant makes it code that no cache has."""
    code = f'asm volatile(".rept {nops}; nop; .endr" :: "r"({time.time_ns()}L))'
    return re.sub(rf"(?ms)^\w[^\n;]*\b{function}\([^;{{]*^\{{\n|^{function}\([^;{{]*^\{{\n",
                  lambda head: f"{head[0]}\tint edit __maybe_unused = ({{ {code}; 0; }});\n",
                  text, count=1)


def new_patch(place):
    file, function = place
    text = (originals() / file).read_text()
    Path("new.patch").write_text("".join(difflib.unified_diff(
        text.splitlines(True), edited(text, function).splitlines(True), f"a/{file}", f"b/{file}")))
    return "new.patch"


def gate(place, database, *command):
    """The edit is harmless, so the gate has to measure all that a pass needs."""
    done = subprocess.run([*command, "run", "--gate", new_patch(place), "--kernel", source(),
                           "--db", database, "--format", "json"], capture_output=True, text=True)
    assert done.returncode in (0, 3), done.stderr
    return json.loads(done.stdout)


def plain_make(place):
    """As a developer runs it, after the same kind of edit, in the tree that was built last."""
    file, function = place
    objects = max(CACHE.glob("sources/*/objects-*/"), key=lambda path: path.stat().st_mtime)
    tree = objects.parent / "tree"
    flags = (objects / "block/.blk-mq.o.cmd").read_text()
    own = re.search(r"-fdebug-prefix-map=\S+ -g1 -gstatement-frontiers", flags)[0]
    stamps = {"KBUILD_BUILD_TIMESTAMP": "Thu Jan  1 00:00:00 UTC 1970", "KBUILD_BUILD_VERSION": "1",
              "KBUILD_BUILD_USER": "patchbench", "KBUILD_BUILD_HOST": "patchbench",
              "CCACHE_DISABLE": "1", "LC_ALL": "C", "PATH": os.environ["PATH"]}
    make = shlex.split("make ARCH=x86_64 'CC=/usr/bin/ccache gcc' 'LD=ld --strip-debug'")
    before = (tree / file).read_text()
    (tree / file).write_text(edited((originals() / file).read_text(), function))
    try:
        return timed(lambda: run(*make, f"KCFLAGS={own}", f"-j{os.cpu_count()}", f"O={objects}",
                                 "bzImage", "modules", cwd=tree, env=stamps))[0]
    finally:
        (tree / file).write_text(before)


def second_edit():
    for place in BLK_MQ, EXT4:
        name = Path(place[0]).parent.name
        gate(place, "theirs.db", *released())
        theirs = timed(gate, place, "theirs.db", *released())[0]
        gate(place, "ours.db", PATCHBENCH)
        ours, report = timed(gate, place, "ours.db", PATCHBENCH)
        say(f"a second edit in {name}/, against {RELEASE}", ours, theirs, 0.5)
        bare = Guest(report["setup"], 0, CACHE, Path.cwd(), idle=True)
        say("  against make and one boot", ours, plain_make(place) + timed(bare.boot)[0], 2.5)


def third_build():
    for place in XFS, CGROUP, XFS:
        ours = timed(run, PATCHBENCH, "build", new_patch(place), "--kernel", source())[0]
    say("XFS, a cgroup controller, XFS: the third build", ours, plain_make(XFS), 1.3)


def git(*arguments):
    return run("git", "-c", "user.name=Tester", "-c", "user.email=tester@example.org", *arguments,
               cwd="history")


def make_history():
    """It has only the one file, whose code each commit changes. The tarball stands for its base."""
    path = Path("history", TCP[0])
    path.parent.mkdir(parents=True)
    text = (originals() / TCP[0]).read_text()
    git("init")
    for number in range(COMMITS + 1):
        if number == CULPRIT:
            text = edited(text, TCP[1], 850)
        if number:
            text += f"static __used long change_{number}(void) {{ return {time.time_ns()}; }}\n"
        path.write_text(text)
        git("add", ".")
        git("commit", "-m", f"change {number}")


def find_culprit(database, *command):
    report = run(*command, "bisect", f"HEAD~{COMMITS}", "HEAD", "--kernel", source(),
                 "--cell", CELL, "--db", database, cwd="history")
    assert f'("change {CULPRIT}")' in " ".join(report.split()), report


def bisect():
    make_history()
    for command in released(), [PATCHBENCH]:
        seconds_until("measuring", [*command, "run", new_patch(TCP), "--experiment", "gate",
                                    "--cell", CELL, "--kernel", source(), "--db", "builds.db"])
    theirs = timed(find_culprit, "theirs.db", *released())[0]
    say(f"bisecting {COMMITS} commits, against {RELEASE}",
        timed(find_culprit, "ours.db", PATCHBENCH)[0], theirs, 0.5)
