#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The NVMe drive on the counted clock'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success '2% more instructions fail the gate at a depth of 1, and a doorbell for each command at 32/8' '
	exits 1 run --gate "$VARIANTS/pci-slower.patch" "$VARIANTS/pci-doorbells.patch" --cell "case=nvme-pci;rw=randread" \
		--set fio.runtime=20ms && is_mail_ready out &&
	holds "row(\"kernel_insns_per_io\"; \"qd=1;\") | select(.variant == \"pci-slower\") |
		.gate == \"fail\" and (.value - .baseline_value | . > 210 and . < 240)" &&
	holds "row(\"doorbells_per_io\"; \"qd=32\") | .gate == if .variant == \"pci-slower\" then \"pass\" else \"fail\" end" &&
	holds "row(\"doorbells_per_io\"; \"qd=32\") | select(.variant == \"pci-doorbells\") | .value - .baseline_value - 7 / 8 | fabs < 0.01"
'

test_expect_success 'the check of the data leaves the drive one namespace, so its batches take their own path' '
	holds ".coverage[\"pci-doorbells\"] | all(.state == \"ran\")" && has out "read back intact"
'

test_expect_success 'it keeps its latency, its ceiling and its gap, and is polled, passed through and stacked' '
	exits 0 run baseline --experiment "$TOP/tests/drive.ini" --no-verify &&
	holds "[row(\"lat_mean_us\"; \"slow\").value, -row(\"lat_mean_us\"; \"plain\").value] | add - 70 | fabs < 0.2" &&
	holds "row(\"iops\"; \"ceiling\").value / 20000 - 1 | fabs < 0.01" && holds "row(\"iops\"; \"gap\").value / 10000 - 1 | fabs < 0.01" &&
	holds "row(\"device_irqs_per_io\"; \"plain\"), row(\"polled_completions_per_io\"; \"polled\") | .value - 1 | fabs < 0.01" &&
	holds "row(\"device_irqs_per_io\"; \"polled\"), row(\"polled_completions_per_io\"; \"plain\") | .value == 0" &&
	holds "row(\"doorbells_per_io\"; \"plain|polled\").value - 2 | fabs < 0.01" && holds "row(\"doorbells_per_io\"; \"mirror\").value - 4 | fabs < 0.1"
'

test_expect_success 'a read that is in flight outlasts a reset, on a guest with three CPUs on each node' '
	exits 0 shell --experiment "$TOP/tests/quick.ini" --set device.type=nvme-pci --set device.latency=100ms --set machine.cpus=6 --set machine.nodes=2 \
		--set "hooks.before=dd --version" --set "hooks.after=sleep 0" -- \
		sh -c "dd if=\$1 of=/dev/null iflag=direct bs=4k count=3 & sleep 0.05; echo 1 >\$2/device/reset_controller; wait \$! &&
			! dd if=/dev/kmsg iflag=nonblock bs=8k" sh "\${device}" "\${sysfs}" &&
	cat out err >both && has both "3+0 records out" && has both "for per-cpu timers" && ! grep -C 8 "Spurious interrupt" both >&9
'

test_done
