#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Which patch of a series'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

THREADS=$TOP/../shared/threads
test -d "$THREADS" && test_set_prereq THREADS

test_expect_success '--each shows what each patch of a series adds' '
	exits 0 run nvme-tcp-direct-send --each --machine counted --rounds 2 --cell qd=1 --set fio.runtime=50ms --set fio.ramp_time=10ms \
		--set counters.collect=fio && is_mail_ready out &&
	has out "What +1 adds to nvme-tcp-worker-send: nvme-tcp: let the worker sleep" && has out "What +1+2 adds to +1: nvme-tcp: send from" &&
	holds "row(\"iops\").change_pct > 1" --baseline +1 --variants +1+2 &&
	exits 0 report --layout brief && test "$(wc -l <out)" -le 28 && has out "This series " && grep -E "^  - Patch(es 1,)? 2" out &&
	has out "run --each nvme-tcp-direct-send"
'

test_expect_success THREADS 'the second revision of a posted patch, cut out of its thread, builds and runs' '
	sed -n "/^\[PATCH v2\]/,/^2.40.0/p" "$THREADS"/003_* | sed "/^2.40.0/q" >posted.patch &&
	exits 0 run posted.patch --experiment "$TOP/tests/quick.ini" --set device.type=nvme-tcp &&
	exits 4 run "$THREADS"/000_* --experiment "$TOP/tests/quick.ini" && has err "does not apply to drivers/nvme/host/tcp.c"
'

test_done
