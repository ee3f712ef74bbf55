#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# answers.sh DATABASE: all that a script can get out of it, from the patchbench that is on the path.
# A release's answers to its own database are kept beside the dump, as NAME.answers.
set -eu
PATCHBENCH_DB=$1
export PATCHBENCH_DB

# Each key with the types that it has, but for those that later releases added.
json_shape() {
	jq -c 'del(.gate.covered, .reached, .coverage) | [paths as $path | ($path | map(if type == "number" then "[]" else . end) | join(".")) + ":" + (getpath($path) | type)] | unique'
}

# From 1.7 on, jq prints a number as it was written, unless it has computed with it.
pick() {
	jq -cS "walk(if type == \"number\" then . + 0 else . end) | $1"
}

status_of() {
	status=0
	patchbench "$@" >/dev/null 2>&1 || status=$?
	echo "$*: exit $status"
}

echo "== samples_v1"
sqlite3 -header -csv "$1" 'SELECT * FROM samples_v1'
for run in $(sqlite3 "$1" 'SELECT id FROM runs'); do
	echo "== run $run"
	patchbench export "$run" 2>/dev/null
	patchbench report "$run" --format csv
	patchbench report "$run" --format json | json_shape
	patchbench report "$run" --format json | pick '.setup, .gate.result, .observations'
	patchbench report "$run" --format json --percent-only | pick .setup
	status_of gate "$run"
	status_of gate "$run" --threshold 50 --metrics iops
done
echo "== runs together"
patchbench report 1 2 --force --format json | json_shape
patchbench report 1 2 --force --format csv
status_of gate 1 2
patchbench history --format json | pick .
