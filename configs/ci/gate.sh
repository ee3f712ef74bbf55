#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# One CI job's gate: gate.sh VARIANT [options of "patchbench run"].
# It exits with the gate's status, which make would turn into 2, and leaves the results in
# patchbench-results/. Unless $PATCHBENCH names a program, it sets up and builds its own checkout.
set -eu

results=patchbench-results
if [ -z "${PATCHBENCH:-}" ]; then
	top=$(cd "$(dirname "$0")/../.." && pwd)
	"$top/scripts/install-packages" build run || exit 4
	make -C "$top" -j"$(nproc)" || exit 4
	PATCHBENCH=$top/build/patchbench
fi

mkdir -p $results || exit 4
rm -f $results/gate.xml $results/gate.md $results/gate.github $results/gate.gitlab
# The database stays, so that a baseline which it has is not measured again.
runs() {
	"$PATCHBENCH" list --db $results/results.db 2>/dev/null || true
}
save() {
	"$PATCHBENCH" gate --db $results/results.db --format "$1" >"$results/$2" 2>/dev/null || true
}
before=$(runs)
status=0
"$PATCHBENCH" run --gate --db $results/results.db --junit $results/gate.xml "$@" || status=$?
# A run that broke before its first boot has nothing to summarise.
if [ "$(runs)" != "$before" ]; then
	save markdown gate.md
	save github gate.github
	save gitlab gate.gitlab
fi
exit $status
