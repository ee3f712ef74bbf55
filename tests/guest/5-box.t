#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='A box behind a real sshd, with its modules reloaded'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/box/boxes.sh
. "$TOP/tests/box/boxes.sh"

test_expect_success 'a box comes up' '
	write_experiments && prepare_boxes && start_box a && await_box a && state_of a >a.before
'

test_expect_success 'doctor finds it fit, and warns of what spoils a measurement' '
	exits 0 doctor --machine ./a.ini && has out "can boot variants by kexec" && has out "warning it is a virtual machine" &&
	exits 0 topo --machine ./a.ini && has out "CPUs 0-1"
'

test_expect_success 'a patched module is measured there with no reboot, and the box is left as it was' '
	on a "cat /proc/sys/kernel/random/boot_id" >boot &&
	exits 0 run "$VARIANTS/one-line.patch" --experiment ./short.ini --machine ./a.ini --set machine.boot=modules --no-verify &&
	is_mail_ready out && has out "modules reloaded" && holds "seen(\"changed module\"; \"\") == [\"null_blk\"]" &&
	holds "row(\"iops\") | .value > 0 and .baseline_value > 0" &&
	on a "cat /proc/sys/kernel/random/boot_id" | cmp boot - && is_as_before a
'

test_expect_success 'a second run is locked out; after kill -9 of the first, all is as before' '
	start_long_run baseline --set machine.boot=modules --set queue.nomerges=2 && on a "test -d /sys/kernel/config/nvmet/ports/*" &&
	exits 4 run baseline --experiment ./short.ini --machine ./a.ini && has err "locked by another run" &&
	kill -9 $controller &&
	on a "timeout 60 sh -c \"while grep -q ^agent- /proc/[0-9]*/comm; do sleep 0.5; done\"" && is_as_before a
'

test_done
