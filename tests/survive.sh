#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# survive.sh [KILLS]: kills runs at random moments, and checks what is left. It takes a cache that has
# the baseline's kernel, and some minutes. Half of the kills are SIGKILL, and half SIGINT.
set -u
top=$(cd "$(dirname "$0")/.." && pwd)
PATH=$top/build:$PATH
kills=${1:-100}
RANDOM=1
cache=${PATCHBENCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/patchbench}
cd "$(mktemp -d)" || exit
trap 'rm -rf "$PWD"' EXIT
# With job control, a job in the background takes SIGINT, and its descendants share our session.
set -m
declare -A phases
done_so_far=0
export SURVIVE_MARK=$PWD

fail() {
	echo "after kill $done_so_far: $*" >&2
	tail log >&2
	exit 1
}

survivors() {
	grep -lsxz "SURVIVE_MARK=$PWD" /proc/[0-9]*/environ | cut -d/ -f3 | while read -r pid; do
		grep -sxE 'qemu.*|fio|patchbench.*|make|cc1' "/proc/$pid/comm"
	done
}

count() {
	sqlite3 results.db 'SELECT count(*) FROM measurements' 2>/dev/null || echo 0
}

# kill_within TENTHS ARGUMENTS: true if the run got to its end first.
kill_within() {
	local tenths=$((RANDOM % $1 + 1)) signal=KILL before
	shift
	((RANDOM % 2)) && signal=INT
	patchbench run "$@" >log 2>&1 &
	sleep $((tenths / 10)).$((tenths % 10))
	before=$(count)
	kill -$signal $! 2>/dev/null
	wait $! 2>/dev/null && return
	done_so_far=$((done_so_far + 1))
	phase=$(grep -oE '^(unpacking|building|measuring)' log | tail -n 1)
	phases[${phase:-starting}]=$((${phases[${phase:-starting}]:-0} + 1))
	for _ in $(seq 100); do [[ $(survivors) ]] && sleep 0.1; done
	[[ $(survivors) ]] && fail "still running: $(survivors)"
	[[ ! -s results.db || $(sqlite3 results.db 'PRAGMA integrity_check') == ok ]] || fail "the database is damaged"
	(($(count) >= before)) || fail "measurements were lost"
	return 1
}

# until_done KILLS TENTHS ROUNDS ARGUMENTS: kills one run that often, and resumes it until it is whole.
until_done() {
	local last=$((done_so_far + $1)) tenths=$2 rounds=$3
	shift 3
	while ((done_so_far < last)); do
		rm -f results.db*
		local call=("$@" --rounds "$rounds")
		until ((done_so_far >= last)) || kill_within "$tenths" "${call[@]}"; do
			patchbench list 2>/dev/null | grep -q ' finished' && break
			patchbench list 2>/dev/null | grep -q ' unfinished' && call=(--resume 1)
		done
		patchbench list 2>/dev/null | grep -q ' finished' || patchbench run "${call[@]}" >log 2>&1 || fail "the run cannot be completed"
		[[ $(sqlite3 results.db 'SELECT count(*), count(DISTINCT variant || round), count(invalid) FROM measurements') == "$((2 * rounds))|$((2 * rounds))|0" ]] ||
			fail "the run has not each measurement once"
	done
}

# Unpacking, in a cache of its own. A patch that does not apply ends the run once the source is whole.
stale=("$top/tests/variants/stale.patch" --baseline "$top/tests/variants/stale.patch" --experiment "$top/tests/quick.ini")
export PATCHBENCH_CACHE=$PWD/cache
while ((done_so_far < kills / 20)); do kill_within 50 "${stale[@]}"; done
patchbench run "${stale[@]}" >log 2>&1
grep -q "at the hunk" log || fail "the source is not whole"
export PATCHBENCH_CACHE=$cache

# Building, with a patch that no cache has; then booting; then, with no boots in between, measuring and storing.
sed "s|^+\(.*\)|+\1 /* $$ $EPOCHSECONDS */|; s|^\(+++ .*\) /\*.*|\1|" "$top/tests/variants/one-line.patch" >new.patch
until_done $((kills / 5)) 40 1 new.patch --experiment "$top/tests/quick.ini"
until_done $((kills / 5)) 70 2 new.patch --experiment "$top/tests/quick.ini"
head -c 1M /dev/zero >file
printf '[experiment]\nmachine = local\n[fio]\nioengine = psync\nruntime = 20ms\n[counters]\ncollect = fio\n' >local.ini
until_done $((kills - done_so_far)) 12 10 baseline --experiment ./local.ini --set "device.path=$PWD/file"

echo "$done_so_far kills survived:"
for phase in "${!phases[@]}"; do echo "  ${phases[$phase]} while $phase"; done
