#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The default gate, on the counted clock'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success '2% more instructions in the I/O path fail' '
	exits 1 run --gate "$VARIANTS/slower.patch" --cell "device.type=nvme-tcp;rw=randread;qd=1" --junit gate.xml && is_mail_ready out &&
	grep -A 1 -e ------ out | sed -n 2p | grep instructions/IO && has out "no hardware figures" &&
	grep -A 2 "^  kernel insns/IO" out | grep -E "^  nvme_tcp_queue_rq .* \+8[45][0-9]$" &&
	instructions_change 1.7 2.3 &&
	test "$(xmllint --xpath "count(//testcase)" gate.xml)" = 4 && exits 1 gate
'

test_expect_success 'a delay with hardly any instructions fails' '
	exits 1 run --gate "$VARIANTS/delay.patch" --cell "device.type=nvme-tcp;rw=randread;hipri=0;qd=1" &&
	instructions_change -0.5 0.5
'

test_expect_success 'one instruction more passes, through the script that the CI recipes call' '
	PATCHBENCH=patchbench "$TOP/configs/ci/gate.sh" "$VARIANTS/one-instruction.patch" --cell "rw=randread;hipri=0;qd=1" >out &&
	has out "Gate: PASS" && has patchbench-results/gate.md "Gate: PASS" &&
	test "$(xmllint --xpath "string(//testsuite/@failures)" patchbench-results/gate.xml)" = 0
'

test_expect_success 'its next job reuses the baseline, and one that breaks early leaves no summary of another' '
	set -- env PATCHBENCH=patchbench "$TOP/configs/ci/gate.sh" &&
	test_expect_code 1 "$@" "$VARIANTS/one-line.patch" --cell "device.type=null_blk;rw=randread;hipri=0;qd=1" >out &&
	has out "reused from run 1" && has patchbench-results/gate.md "Gate: FAIL" &&
	test_expect_code 4 "$@" "$VARIANTS/stale.patch" && ! test -e patchbench-results/gate.md
'

test_expect_success 'an undecided gate adds rounds; thresholds can be absolute' '
	exits 0 run baseline --gate --experiment "$TOP/tests/quick.ini" --max-rounds 4 --threshold 20 \
		--set gate.absolute.fio_ctx_per_io=0.5 &&
	has err "undecided after 1 rounds" && has out "3 of 3 gated figures" && has out detectable
'

test_expect_success 'brd is counted though it keeps no statistics, and refuses the keys of queues' '
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --set device.type=brd && has out "brd RAM disk" &&
	holds "row(\"iops\").value * row(\"insns_per_io\").value | . > 0.95e9 and . < 1.05e9" &&
	exits 2 run baseline --experiment "$TOP/tests/quick.ini" --set device.type=brd --set device.poll_queues=1 && has err poll_queues
'

test_done
