#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Switching variants on a box, and getting it back whatever they do'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/box/boxes.sh
. "$TOP/tests/box/boxes.sh"

# The example, cut down to the cell that shows its mechanism.
example() {
	exits 0 run nvme-tcp-direct-send --machine ./a.ini --set matrix.qd/batch=1/1 --set fio.runtime=1s "$@" &&
		is_mail_ready out && switches_fall 90 1
}

# variant NAME SETTINGS: on a kernel that the box has from the example.
variant() {
	mkdir "$1" && printf '[variant]\nparent = nvme-tcp-worker-send\n%b\n' "$2" >"$1/variant.ini"
}

write_experiments

test_expect_success 'a box comes up' '
	prepare_boxes && start_box a && await_box a && state_of a >a.before &&
	cat >>a.ini <<-\END
	boot_timeout = 120s
	reset_command = sh -c "echo system_reset >a.monitor.in"
	END
'

test_expect_success 'its own config is the default, and another architecture is refused' '
	grep -v ^config a.ini >own.ini && exits 0 run baseline --machine ./own.ini --dry-run && has out "with the box" &&
	exits 2 run baseline --machine ./a.ini --set machine.arch=arm64 && has err "arch = arm64, but the box is x86_64" &&
	echo CONFIG_ARM64=y >arm.config && exits 2 run baseline --machine ./a.ini --config arm.config && has err "another architecture"
'

test_expect_success 'the example by reloading modules, with no reboot' '
	on a "cat /proc/sys/kernel/random/boot_id" >boot && example --set machine.boot=modules --rounds 2 &&
	has out "modules reloaded" && has out "2 rounds a side, interleaved" && has out "perf 6." && has out fio-3. &&
	on a "cat /proc/sys/kernel/random/boot_id" | cmp boot - && is_as_before a
'

test_expect_success 'a module that was loaded comes back with its parameters' '
	on a "modprobe nvme-tcp so_priority=3" && state_of a >a.before &&
	example --set machine.boot=modules --rounds 1 && is_as_before a &&
	on a "modprobe -r nvme-tcp nvme-core" && state_of a >a.before
'

test_expect_success 'the example by kexec' '
	example --rounds 1 && has out "booted by kexec" && has out 6.1. && has out -patchbench &&
	has err "left on machine" && is_as_before a
'

test_expect_success 'a dry run leaves a box as a killed run left it: on our kernel, with its files' '
	start_long_run nvme-tcp-worker-send --baseline nvme-tcp-worker-send && kill -9 $controller &&
	on a "timeout 60 sh -c \"while grep -q ^agent- /proc/[0-9]*/comm; do sleep 0.5; done\"" &&
	left() {
		state_of a && on a "cat /proc/sys/kernel/random/boot_id; find /run/patchbench /var/lib/patchbench -printf \"%p %s %T@\\n\""
	} && left >left.before && grep -q -e -patchbench left.before &&
	exits 0 run nvme-tcp-direct-send --machine ./a.ini --dry-run && exits 0 doctor --machine ./a.ini && left | diff left.before - >&9
'

test_expect_success 'a variant that hangs gets reset_command; one that crashes later is an outcome too' '
	variant hangs "[cmdline]\nrdinit = /none\nroot = /dev/none\nrootwait" && variant crashes "" &&
	exits 4 run ./crashes --baseline ./hangs --experiment ./short.ini --machine ./a.ini --rounds 2 --set machine.boot_timeout=60s \
		--set "hooks.before=sh -c \"echo c >/proc/sysrq-trigger\"" &&
	has err "running its reset_command" && has out "hangs, round 1, default: the kernel hung, and the box was reset" &&
	has out "crashes, round 1, default: the kernel crashed" && ! grep "round 2" out && is_as_before a
'

test_expect_success 'one-shot GRUB, with the connection cut in mid-measurement' '
	on a "grub-mkconfig -o /boot/grub/grub.cfg && printf \"# mine\" >/boot/grub/custom.cfg && modprobe -r dm_mod && sync" && state_of a | grep -v root= >a.before &&
	start_long_run nvme-tcp-worker-send --baseline nvme-tcp-worker-send --set machine.boot=grub &&
	on a "grep -q BOOT_IMAGE=/boot/patchbench/vmlinuz /proc/cmdline && ! grub-editenv list | grep next_entry=." &&
	kill -9 "$(pgrep -P $controller -x ssh)" && test_expect_code 4 wait $controller &&
	has long.err "the connection was cut" && exits 0 report && has out "the connection was cut" &&
	state_of a | grep -v root= | diff a.before - >&9 && on a "! grep patchbench /proc/cmdline"
'

test_expect_success 'booted by the command of a user: a variant panics, the other is measured, and no file stays' '
	cat >>a.ini <<-\END &&
	boot = command
	boot_command = sh -c "IFS=; kexec -l $1 --initrd=$2 --append=$3 && kexec -e" sh ${image} ${initrd} ${cmdline}
	keep_files = no
	END
	state_of a >a.before &&
	variant panics "[cmdline]\nrdinit = /none\nroot = /dev/none" &&
	exits 4 run nvme-tcp-worker-send --baseline ./panics --experiment ./short.ini --machine ./a.ini &&
	has out "Invalid: panics, round 1" && has out "did not come up" && has out "Kernel panic" && has out "one-shot boots" &&
	holds "row(\"iops\").n == 1" && is_as_before a && on a "! test -e /var/lib/patchbench"
'

test_done
