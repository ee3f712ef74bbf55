#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The window and its operations'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success 'per-I/O counters do not depend on the runtime or the ramp' '
	exits 0 run baseline --experiment "$TOP/tests/window.ini" --set "counters.perf_events=nvme:nvme_setup_cmd no:such" &&
	holds "(\"insns_per_io\", \"sys_ctx_per_io\", \"softirqs_per_io\", \"runq_wait_us_per_io\", \"fio_ctx_per_io\") as \$metric |
		[row(\$metric).value] | length == 4 and max / min < 1.03" &&
	holds "row(\"perf.nvme:nvme_setup_cmd_per_io\").value | . > 0.97 and . < 1.03" &&
	holds "row(\"perf.no:such_per_io\") | .value == null and (.reason | test(\"tracepoint\"))"
'

# At each lap fio would drop the pages whose writeback has ended, and that is a race.
test_expect_success 'buffered I/O is counted by fio, and costs the same alone as after another cell' '
	set -- run baseline --experiment "$TOP/tests/stacks.ini" --no-verify --set device.stack=ext4 --set fio.direct=0 --set fio.size=1M \
		--set fio.qd=32 --set fio.batch=8 --set fio.runtime=50ms --set fio.invalidate=0 --set "matrix.rw=randread randwrite" &&
	exits 0 "$@" && holds "row(\"ios\").value > 1000" &&
	after=$(jq "first(.rows[] | select(.metric == \"insns_per_io\" and .cell == \"rw=randwrite\")).value" report.json) &&
	exits 0 "$@" --cell rw=randwrite && holds "row(\"insns_per_io\") | .value, .baseline_value | . / $after - 1 | fabs < 0.01" &&
	holds "row(\"insns_per_io\").value * row(\"iops\").value / 1e9 | . > 0.97 and . < 1.001"
'

test_done
