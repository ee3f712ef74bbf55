#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Stacks, workloads, the chosen experiment and the shell, with what the plain guest kernel has'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

STACKS=$TOP/tests/stacks.ini

test_expect_success 'a patch to md chooses raid1, and fails the gate there' '
	exits 1 run --gate "$VARIANTS/raid1-slower.patch" --cell "rw=randread;qd=1" --rounds 3 --set fio.runtime=50ms && is_mail_ready out &&
	has err "the patch chooses the case raid1" && has out "null_blk (2 disks) under raid1" && has out "that raid1-slower changes, 1 ran" &&
	holds "row(\"insns_per_io\") | .value - .baseline_value | . > 500 and . < 700" && holds "seen(\"raid1\"; \"\") == [\"clean\"]"
'

test_expect_success 'stacks of three carry the I/O, direct and buffered' '
	exits 0 run baseline --experiment "$STACKS" --set "matrix.device.stack/fio.direct=raid1+dm-linear+ext4/1 ext4+loop+dm-stripe/0" --set device.count=2 &&
	holds "row(\"iops\").value > 1000" && holds ".gate.covered | test(\"read back intact\")" &&
	holds "seen(\"loop\"; \"loop\") == [\"direct\"] and seen(\"page cache\"; \"direct=0\") == [\"empty at the start\"]"
'

test_expect_success 'passthrough is counted' '
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --set fio.qd=32 --set fio.batch=8 --set device.type=nvme-loop --set fio.engine=io_uring_cmd &&
	holds "row(\"iops\").value * row(\"insns_per_io\").value / 1e9 - 1 | fabs < 0.02"
'

test_expect_success 'the rate that t/io_uring prints is that which the disk counts' '
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --set workload.type=t-io_uring --set fio.qd=32 --set fio.batch=8 &&
	has out "t-io_uring -d32 -s8 -c8" && holds "row(\"iops\").value / row(\"ios\").value - 1 | fabs < 0.02"
'

test_expect_success 'build names a kernel; shell runs a command on the stack, and gives its status' '
	exits 0 build baseline --experiment "$STACKS" && test -s "$(cut -f 2 out)" &&
	exits 7 shell --experiment "$STACKS" --set device.stack=raid1+ext4 -- sh -c "cat /proc/mdstat; ls \$1; exit 7" sh "\${mount}" &&
	has out "active raid1" && has out "data lost+found"
'

test_expect_success 'without a command, shell gives a terminal' '
	printf "test -t 0 && echo \$((6 * 7))\nexit 5\n" | exits 5 shell --experiment "$STACKS" && has out 42
'

test_done
