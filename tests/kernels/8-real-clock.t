#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The example, placements, devices and counters on the real clock'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success 'the example shows its mechanism' '
	exits 0 run nvme-tcp-direct-send --machine qemu --rounds 2 && is_mail_ready out && has out emulated && has out 32/8 &&
	holds_unless_busy "row(\"fio_ctx_per_io\"; \"^qd=1;\") | .baseline_value > 1.5 and (.change_pct | below(-90))" &&
	{ ! has out "emulated CPUs" 9>/dev/null || holds "row(\"iops\", \"lat_mean_us\").verdict | test(\"better|worse\") | not"; }
'

test_expect_success 'counters agree with each other, and one that the machine lacks says so' '
	holds_unless_busy "row(\"sys_ctx_per_io\", \"target_cpu_us_per_io\", \"runq_wait_us_per_io\", \"cpu1_net_rx_per_io\").value > 0" &&
	holds_unless_busy "row(\"ios_per_irq\") | .value == null and .verdict == \"missing\" and (.reason | test(\"no interrupts\"))" &&
	holds_unless_busy "row(\"perf.cycles_per_io\") | .value == null and .reason == \"the machine has no such counter\"" &&
	holds "seen(\"fio\"; \"\") == [\"CPU 0\"] and seen(\"queues\"; \"\") == [\"1/0/1\"]"
'

test_expect_success 'near and far in the 4-node guest show where fio and the worker ran' '
	exits 0 run baseline --experiment near-far --machine qemu-4node --rounds 1 && is_mail_ready out && has out "NIC node 2" &&
	grep -E "fio +CPUs 4-5 +CPUs? [45]" out && grep -E "nvme_tcp_wq +- +CPU 0" out &&
	holds "seen(\"fio\"; \"far\")[] | test(\"^CPUs? [23]\")"
'

cat >pci.ini <<'END'
[experiment]
machine = qemu-2node
rounds = 1
[device]
type = nvme-pci
io_queues = 1
poll_queues = 1
[fio]
iodepth = 8
[counters]
collect = threads irq numa
[matrix]
placement/hipri = near/1 moved/0
[placement moved]
fio = far:0
mem = far
irq = near:1
load = near:0
END

test_expect_success 'nvme-pci on a node: polling, moved interrupts and a load' '
	exits 0 run baseline --experiment pci.ini &&
	holds "seen(\"drive\"; \"\") == [\"node 1\"] and seen(\"interrupts\"; \"moved\") == [\"CPU 3\"]" &&
	holds_unless_busy "row(\"device_irqs_per_io\"; \"near\").value == 0" &&
	holds_unless_busy "row(\"ios_per_irq\", \"load_loops_per_s\"; \"moved\").value > 0"
'

cat >fabrics.ini <<'END'
[experiment]
machine = qemu
rounds = 1
[device]
subsystems = 2
queue_limits = 1,4
[fio]
rw = randrw
runtime = 500ms
gtod_reduce
[counters]
collect = fio
[matrix]
device.type/device.header_digest/device.data_digest/placement.rfs = nvme-loop/0/0/off nvme-tcp/1/1/on
module.null_blk.no_sched/sysctl.net.core.busy_poll = 0/0 1/10
END

test_expect_success 'subsystems with their own limits, digests, and parameters as axes' '
	exits 0 run baseline --experiment fabrics.ini && is_mail_ready out &&
	holds "seen(\"queues\"; \"\") == [\"1/0/0 2/0/0\"]" &&
	holds "seen(\"net.core.busy_poll\"; \"no_sched=1\") == [\"10\"] and seen(\"null_blk.no_sched\"; \"no_sched=0\") == [\"0\"]" &&
	holds_unless_busy "row(\"subsystem1_iops\", \"subsystem2_iops\", \"read_iops\", \"write_iops\").value > 0" &&
	holds_unless_busy "row(\"lat_mean_us\") | .value == null and .gate == null"
'

test_expect_success 'fio follows the worker to its SMT sibling' '
	exits 0 run baseline --machine qemu --rounds 1 --set machine.cpus=4 --set machine.threads_per_core=2 --set fio.runtime=1s \
		--set matrix.qd/batch=8/1 --set counters.collect=threads --set placement.fio=worker-sibling &&
	holds "seen(\"fio\"; \"\") == [\"CPU 1\"] and seen(\"nvme_tcp_wq\"; \"\") == [\"CPU 0\"]"
'

test "$(nproc)" -ge 2 && test "$(hwloc-calc --number-of core all)" -ge 2 && test_set_prereq CORES
test_expect_success CORES 'each CPU of a guest can be pinned to a core of its own' '
	{ patchbench run baseline --experiment "$TOP/tests/quick.ini" --machine qemu --set machine.pin=yes --set fio.runtime=60s --db pinned.db 2>err & } &&
	controller=$! && test_when_finished "kill $controller" &&
	pinned() {
		guest=$(pgrep -P $controller qemu) && for name in $(grep -l "^CPU " /proc/"$guest"/task/*/comm); do
			grep -h Cpus_allowed_list "${name%comm}status"
		done | grep -E "\s[0-9]+$" | sort -u | wc -l | grep -qx 2
	} && for _ in $(seq 240); do pinned && break; sleep 0.5; done && pinned &&
	exits 4 run baseline --experiment "$TOP/tests/quick.ini" --machine qemu --set machine.pin=yes --set machine.threads_per_core=8 --set machine.cpus=8 &&
	has err "free cores for only"
'

test_expect_success 'a guest on the real clock gives no figure while other programs have its cores' '
	for _ in $(seq "$(nproc)"); do
		{ timeout 600 sh -c "while :; do :; done" & } && test_when_finished "kill $!" || return 1
	done &&
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --machine qemu --set fio.runtime=1s --no-verify && is_mail_ready out &&
	has err "is measured again" && has out "2 measurements have no figures, since other programs used the host" &&
	holds "row(\"iops\", \"fio_ctx_per_io\") | .value == null and .baseline_value == null" && exits 4 gate
'

test_expect_success 'the operations of a microbenchmark are repeated, and have a rate' '
	exits 0 run baseline --experiment micro --machine qemu --rounds 1 --set device.type=null_blk --set device.stack=tmpfs \
		--set workload.name=create-unlink --set workload.runtime=300ms &&
	holds "row(\"ops_per_s\") | .value > 0 or (.reason | test(\"other programs\"))"
'

test_done
