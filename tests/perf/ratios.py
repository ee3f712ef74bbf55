# SPDX-License-Identifier: GPL-2.0-or-later
"""The ratios of docs/code.md, both sides of each in turn. Name some parts to skip the rest."""
import json
import os
import re
import sys
import tempfile
from pathlib import Path

from edit_loop import bisect, second_edit, third_build
from plain import Guest, guests_of
from timing import CACHE, PATCHBENCH, run, say, seconds_until, timed

EXAMPLE = [PATCHBENCH, "run", "nvme-tcp-direct-send",
           "--machine", "qemu", "--set", "machine.accel=tcg"]


def cost(*argv):
    """The least seconds of three tries, and the most memory in MiB."""
    tries = [timed(run, "/usr/bin/time", "-f", "%M", "-o", "memory", *argv)[0] for _ in range(3)]
    return min(tries), int(Path("memory").read_text()) / 1024


def until_first_boot():
    return seconds_until("measuring", EXAMPLE)


def example():
    until_first_boot()
    ours, report = timed(run, *EXAMPLE, "--rounds", 2, "--format", "json")
    guests = guests_of(report, CACHE, Path.cwd())
    say("a warm run of the example, 2 rounds", ours,
        timed(lambda: [guest.boot() for guest in guests * 2])[0], 1.10)
    bare = Guest(json.loads(report)["setup"], 0, CACHE, Path.cwd(), idle=True)
    say("up to the first boot", until_first_boot(), timed(bare.boot)[0], 0.3)


def results_folder(name, count):
    sample = run("fio", "--output-format=json", "--name=job", "--ioengine=null", "--size=10m",
                 "--rw=randread", "--iodepth=1")
    for side in "ab":
        Path(name, side).mkdir(parents=True)
        for number in range(count // 2):
            Path(name, side, f"{number}.json").write_text(
                re.sub('"iodepth" : "1"', f'"iodepth" : "{1 + number % 20}"', sample))
    return [Path(name, side) for side in "ab"]


def files():
    many = cost(PATCHBENCH, "compare", *results_folder("many", 2000))
    few = cost(PATCHBENCH, "compare", *results_folder("few", 200))
    say("compare over 2000 files", many[0],
        cost("jq", ".jobs[0].read.iops", *Path("many").glob("*/*"))[0], 1)
    say("  its memory, against the limit", many[1], 64, 1, "MiB")
    say("ten times the files", many[0], few[0], 11)
    say("  memory", many[1], few[1], 11, "MiB")


def store(database, cells, rounds):
    Path("samples.csv").write_text("variant,cell,round,paired,metric,value\n" + "".join(
        f"{variant},qd={cell},{round + 1},1,user.m{metric},{100 + (round * 7 + metric) % 5}\n"
        for variant in "ab" for cell in range(cells) for round in range(rounds)
        for metric in range(50)))
    run(PATCHBENCH, "import", "samples.csv", "--db", database)


def database():
    for name, cells, rounds in ("alone", 20, 10), ("cells", 200, 10), ("rounds", 20, 100):
        store(name, cells, rounds)
    store("million", 1000, 10)
    store("million", 20, 10)
    alone = cost(PATCHBENCH, "report", "--db", "alone")
    say("report among a million samples", cost(PATCHBENCH, "report", "--db", "million")[0],
        alone[0], 1.5)
    for name in "cells", "rounds":
        larger = cost(PATCHBENCH, "report", "--db", name)
        say(f"ten times the {name}", larger[0], alone[0], 11)
        say("  memory", larger[1], alone[1], 11, "MiB")


def merging():
    times = []
    for count in 100, 1000:
        store(f"runs{count}", 1, 2)
        for _ in range(count - 1):
            run(PATCHBENCH, "import", "samples.csv", "--db", f"runs{count}")
        times.append(timed(run, PATCHBENCH, "merge", f"runs{count}", "--db", f"merged{count}")[0])
    say("ten times the runs, in merge", times[1], times[0], 11)


def html():
    times = []
    for cells in 100, 1000:
        store(f"html{cells}", cells, 4)
        times.append(cost(PATCHBENCH, "report", "--db", f"html{cells}", "--format", "html",
                          "--metrics", "user.m1,user.m2")[0])
    say("ten times the cells, in HTML", times[1], times[0], 11)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for part in files, database, merging, html, example, second_edit, third_build, bisect:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
