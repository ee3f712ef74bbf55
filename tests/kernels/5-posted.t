#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Merged changes that are taken out again'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/kernels.sh
. "$TOP/tests/kernels/kernels.sh"

# The page docs/threads.md has the figures.
use_linux 7.3
# Those that change a header come last, since they rebuild much of the tree.
for case in nvme-batches:kernel_insns batched-tags:kernel_insns short-plug-scan:kernel_insns rough-timeouts:kernel_insns \
	dm-bio-cache:kernel_insns pools-by-node:line_moves completion-affinity:line_moves workers-by-queue-map:line_moves \
	raid1-sleeper-test:line_moves raid10-lockless-barrier:line_moves cached-time:kernel_insns percpu-in-flight:line_moves; do
	test_expect_success "without-${case%:*} has more ${case#*:}, and fails unless it is the trade" '
		case $case in completion-affinity:*) status=3 ;; *) status=1 ;; esac &&
		exits $status run --gate "without-${case%:*}" --kernel "$source" && holds "first(row(\"${case#*:}_per_io\")).verdict == \"worse\""
	'
done

test_done
