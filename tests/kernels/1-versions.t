#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The example, the gate and the shipped variants on each version of Linux'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/kernels.sh
. "$TOP/tests/kernels/kernels.sh"
# shellcheck source=tests/kernels/mechanisms.sh
. "$TOP/tests/kernels/mechanisms.sh"

CELLS='device.type=nvme-tcp;rw=randread;qd=1'

for version in ${LINUX_VERSIONS:-6.1 6.12 7.3}; do
	use_linux "$version"

	test_expect_success "$version: the example shows its mechanism, and no counter is missing" '
		example && has out "Linux $version."
	'

	test_expect_success "$version: the manual states how the config differs from Debian's on the I/O path" '
		config=$(built_kernel)/config && ! grep -e SLUB_TINY=y -e "BASE_SMALL=[y1]" "$config" &&
		unstated_differences "$config" "$debian_config" >unstated && test -s first.symbols && cat unstated >&9 && ! test -s unstated
	'

	test_expect_success "$version: the gate passes one instruction, does not pass dead code, and fails 2% more instructions" '
		exits 3 run --gate "$VARIANTS/dead-code.patch" --kernel "$source" --cell "$CELLS" && holds "all(.rows[]; .gate != \"fail\")" &&
		exits 0 run --gate "$VARIANTS/one-instruction.patch" --kernel "$source" --cell "$CELLS" &&
		patchbench report --format json >report.json &&
		nops=$(jq "first(.rows[] | select(.metric == \"insns_per_io\")).baseline_value / 50 | round" report.json) &&
		sed "s/rept [0-9]*/rept $nops/" "$VARIANTS/slower.patch" >slower.patch &&
		exits 1 run --gate slower.patch --kernel "$source" --cell "$CELLS" &&
		instructions_change 1.8 2.2
	'

	test_expect_success "$version: a delay is not taken for instructions" '
		exits 1 run --gate "$VARIANTS/delay.patch" --kernel "$source" --cell "$CELLS;hipri=0" &&
		instructions_change -0.5 0.5
	'

	test_expect_success "$version: the other threads show their mechanisms" '
		worker_affinity_shows --kernel "$source" && poll_after_submit_shows --kernel "$source" && queue_numa_shows --kernel "$source"
	'
done

test_done
