#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The window, its operations, and a host that is busy'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success 'per-I/O counters do not depend on the runtime or the ramp' '
	exits 0 run baseline --experiment "$TOP/tests/window.ini" --set "counters.perf_events=nvme:nvme_setup_cmd no:such" &&
	holds "(\"insns_per_io\", \"sys_ctx_per_io\", \"softirqs_per_io\", \"runq_wait_us_per_io\", \"fio_ctx_per_io\") as \$metric |
		[row(\$metric).value] | length == 4 and max / min < 1.03" &&
	holds "row(\"perf.nvme:nvme_setup_cmd_per_io\").value | . > 0.97 and . < 1.03" &&
	holds "row(\"perf.no:such_per_io\") | .value == null and (.reason | test(\"tracepoint\"))"
'

test_expect_success 'buffered I/O is counted by fio, and costs the same alone as after another cell' '
	set -- run baseline --experiment "$TOP/tests/stacks.ini" --no-verify --set device.stack=ext4 --set fio.direct=0 --set fio.size=1M \
		--set fio.qd=32 --set fio.batch=8 --set fio.runtime=50ms --set "matrix.rw=randread randwrite" &&
	exits 0 "$@" && holds "row(\"ios\").value > 1000" &&
	after=$(jq "first(.rows[] | select(.metric == \"insns_per_io\" and .cell == \"rw=randwrite\")).value" report.json) &&
	exits 0 "$@" --cell rw=randwrite && holds "row(\"insns_per_io\") | .value, .baseline_value | . / $after - 1 | fabs < 0.03" &&
	holds "row(\"insns_per_io\").value * row(\"iops\").value / 1e9 | . > 0.97 and . < 1.001"
'

test_expect_success 'a guest on the real clock gives no figure while other programs have its cores' '
	for _ in $(seq "$(nproc)"); do
		{ timeout 600 sh -c "while :; do :; done" & } && test_when_finished "kill $!" || return 1
	done &&
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --machine qemu --set fio.runtime=1s --no-verify && is_mail_ready out &&
	has err "is measured again" && has out "2 measurements have no figures, since other programs used the host" &&
	holds "row(\"iops\", \"fio_ctx_per_io\") | .value == null and .baseline_value == null" && exits 4 gate
'

test_done
