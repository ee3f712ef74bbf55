#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='What a verdict covers, on real kernels'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# gates STATUS VARIANT [OPTIONS]: with a threshold that any sound kernel passes at once.
gates() {
	status=$1
	shift
	exits "$status" run --gate "$@" --experiment "$TOP/tests/quick.ini" --rounds 2 --threshold 50
}

test_expect_success 'a kernel that loses data breaks the run, though the measured disk keeps none' '
	gates 4 "$VARIANTS/loses-data.patch" --set device.type=nvme-tcp && has err "what was read back is not what was written" && ! grep better out &&
	exits 0 run "$VARIANTS/loses-data.patch" --experiment "$TOP/tests/quick.ini" --set device.type=nvme-tcp --no-verify &&
	holds ".gate.covered | test(\"not checked: --no-verify\")" && holds ".setup.reproduce[0][2] == \"--no-verify\""
'

test_expect_success 'storage code that is not built leaves the gate inconclusive, with the remedy; a start-up line is cold' '
	gates 3 "$VARIANTS/out-of-reach.patch" --set device.type=nvme-tcp && is_mail_ready out && ! grep "going on" err &&
	has out "Not built: fs/xfs/xfs_file.c:" && has out "add --set kconfig.XFS_FS=m" && has out "add --set kconfig.NVME_MULTIPATH=y" &&
	holds "[.coverage[\"out-of-reach\"][].state] == [\"not built\", \"cold\", \"not built\"]" &&
	exits 3 gate --percent-only && exits 3 gate --baseline out-of-reach
'

test_expect_success 'a line that ran does not make up for the unseen ones of another patch, unless that is asked for' '
	mkdir partly && cp "$VARIANTS/out-of-reach.patch" "$VARIANTS/one-line.patch" partly &&
	gates 3 ./partly --set gate.least_coverage=10% && has out "2 changed lines of partly did not run" &&
	gates 0 ./partly --set gate.least_coverage=0 && has out "Written data read back intact" && has out "1 ran, 2 were not built, 1 is cold" &&
	exits 3 gate --require-reached && holds "row(\"kernel_insns_per_io\") | .value - .baseline_value | . > 950 and . < 1050"
'

test_expect_success 'a patch that touches no storage code passes, and is said not to be measured' '
	printf -- "--- /dev/null\n+++ b/unbuilt.c\n@@ -0,0 +1 @@\n+int x;\n" >unbuilt.patch && gates 0 unbuilt.patch --set fio.bs=8k &&
	has out "1 is outside the storage stack and did not run" && has out "unbuilt builds to the same code as baseline" &&
	has out "A variation of the experiment quick Changed for this run: fio.bs=8k" && has out "randread bs=8k" && has out "Emulated CPU model"
'

# Boots can differ by 1%. Snapshots inside fio's time add 10% to a latency, and milliseconds to the worst.
test_expect_success 'neither our snapshots nor iostats = 0 move a figure, and nr_requests outlasts the scheduler' '
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --set device.type=nvme-tcp --set queue.nr_requests=16 --set matrix.queue.scheduler=kyber &&
	patchbench report --format json >alone.json &&
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --set device.type=nvme-tcp --set queue.scheduler=kyber \
		--set "counters.collect=threads perf numa irq sched" --set "matrix.queue.iostats=1 0" &&
	for metric in iops lat_mean_us; do
		alone=$(jq "first(.rows[] | select(.metric == \"$metric\")).value" alone.json) &&
		holds "row(\"$metric\").value / $alone - 1 | fabs < 0.03" || return 1
	done && holds "row(\"clat_p9999_us\").value | below(100)"
'

test_expect_success 'a patch to a Makefile alone is judged by the code that it changes' '
	gates 3 "$VARIANTS/makefile-only.patch" && has out "Not run: drivers/block/Makefile:" && has out "() in brd"
'

test_expect_success 'a command that sends the device no request passes nothing' '
	printf "[experiment]\nmachine = counted\n[device]\ntype = null_blk\n[workload]\ntype = command\ncommand = true\n" >idle.ini &&
	exits 3 run --gate "$VARIANTS/one-line.patch" --experiment ./idle.ini --rounds 2 --threshold 50 && has out "sent no request to the device"
'

test_done
