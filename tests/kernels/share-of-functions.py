#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""share-of-functions.py KERNEL FOLDER...: how many of each folder's built functions the
microbenchmarks ran, by what a search has remembered in the kernel's folder of the cache.
Then, for each file, how many they did not."""
import collections
import json
import pathlib
import re
import subprocess
import sys

# What the macros make of each tracepoint runs only while that is traced.
OF_TRACEPOINT = re.compile(r"__SCT__tp_func_|__probestub_|__traceiter_|(perf|__bpf)_trace_|"
                           r"trace_(event_raw_event|event_get_offsets|raw_output)_")


def functions_in(path):
    """Each as its name and its offset in the file."""
    def table(option):
        return subprocess.run(["readelf", "--wide", option, path], capture_output=True, text=True,
                              check=True).stdout.replace("[ ", "[").splitlines()

    offsets = {words[0].strip("[]"): int(words[4], 16) for words in map(str.split, table("-S"))
               if len(words) > 5 and words[2] == "PROGBITS"}
    return [(words[7], offsets[words[6]] + int(words[1], 16))
            for words in map(str.split, table("-s"))
            if len(words) > 7 and words[3] == "FUNC" and words[6] in offsets]


def places_that_ran(kernel):
    places = collections.defaultdict(set)
    for path in kernel.glob("coverage/*"):
        head, *lines = path.read_text().splitlines()
        if "micro-" not in json.loads(head)["cell"] or json.loads(head)["fault"]:
            continue
        for line in lines:
            if line.startswith("@"):
                own = places[line[1:]]
            else:
                own.add(line.partition(" ")[0])
    return places


def names_that_ran(kernel):
    symbols = {module.stem.replace("-", "_"): functions_in(module)
               for module in kernel.glob("lib/modules/*/kernel/**/*.ko")}
    symbols["vmlinux"] = [(words[2], int(words[0], 16) & 0xffffffff) for words in
                          map(str.split, (kernel / "System.map").read_text().splitlines())]
    places = places_that_ran(kernel)
    return {(binary, name.partition(".")[0]) for binary, own in symbols.items()
            for name, place in own if f"{place:x}" in places[binary]}


def share(ran, functions):
    return f"{100 * len(ran & functions) / len(functions):.0f}% of {len(functions)}"


def main(kernel, folders):
    ran = names_that_ran(kernel)
    objects = [line.split() for line in (kernel / "objects.list").read_text().splitlines()]
    for folder in folders:
        built = {(binary, name.partition(".")[0]): path for path, binary in objects
                 if path.startswith(folder + "/")
                 for name, _ in functions_in(kernel / "objects" / path)
                 if not name.startswith("__pfx_")}
        written = {key for key in built if not OF_TRACEPOINT.match(key[1])}
        dark = collections.Counter(pathlib.Path(built[key]).stem for key in written - ran)
        print(f"{folder}: {share(ran, set(built))}; without tracepoints {share(ran, written)};",
              "not run:", *(f"{stem}:{number}" for stem, number in dark.most_common(24)))


main(pathlib.Path(sys.argv[1]), sys.argv[2:])
