#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Another compiler, and a config of a distribution'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/kernels.sh
. "$TOP/tests/kernels/kernels.sh"

use_linux 7.3
test_expect_success 'clang builds 7.3, and the report names the compiler that the running kernel names' '
	example --cc clang --set "hooks.after=cat /proc/version" && has out "--cc clang" &&
	reported=$(sed -n "s/^  Linux .*, clang \([0-9.]*\).*/\1/p" out) && test -n "$reported" &&
	exits 0 show --evidence after.output && has out "clang version $reported"
'

use_linux 6.12
test_expect_success 'Debian'\''s own config builds and boots, with only the modules that a run loads' '
	example --config "$debian_config" && has out "less unused modules" && kernel=$(built_kernel) &&
	grep -qx CONFIG_NVME_MULTIPATH=y "$kernel/config" && grep -qx CONFIG_DEBUG_INFO_BTF=y "$kernel/config" &&
	test "$(find "$kernel" -name "*.ko" | wc -l)" -lt 40
'

test_expect_success 'the configs that Debian gives the other versions hold too' '
	for version in 6.1 7.3; do
		use_linux $version && exits 0 run nvme-tcp-direct-send --kernel "$source" --config "$debian_config" --dry-run || return 1
	done
'

test_done
