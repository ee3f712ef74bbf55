#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Patches and kernels that break the experiment'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# breaks REASON VARIANT [OPTIONS]: the variant goes first, as the baseline, to spare a boot.
breaks() {
	reason=$1
	variant=$2
	shift 2
	exits 4 run baseline --baseline "$variant" --experiment "$TOP/tests/quick.ini" --set machine.parallel=1 "$@" && has err "$reason"
}

fault() {
	mkdir -p "$1" && printf '[variant]\nparent = %s\n[module]\nnull_blk.fault = %s\n' "$VARIANTS/faults.patch" "$2" >"$1/variant.ini"
}

test_expect_success 'a patch that does not apply' '
	breaks "does not apply to drivers/block/null_blk/main.c, at the hunk \"@@ -" "$VARIANTS/stale.patch"
'

test_expect_success 'a patch that does not compile' '
	breaks "does not build" "$VARIANTS/typo.patch" && grep "^ *drivers/block/null_blk/main.c:[0-9:]* error: .*no_such_variable" err
'

test_expect_success 'a kernel that panics at boot' '
	breaks "Kernel panic - not syncing: on purpose" "$VARIANTS/panic.patch" && has err "last lines" &&
	exits 0 show --evidence console.log && has out "on purpose" && exits 4 gate
'

test_expect_success 'a warning that only the patch prints breaks the run, and voids its figures' '
	fault warns 1 && exits 4 run ./warns --experiment "$TOP/tests/quick.ini" && has err "WARNING: " && has err null_queue_rq &&
	holds "row(\"iops\") | .value == null and .baseline_value > 0" && exits 4 gate &&
	test "$(sqlite3 results.db "SELECT variant FROM measurements WHERE invalid LIKE '\''%WARNING%'\''")" = warns
'

test_expect_success 'one that the baseline prints too is reported, and blamed on nobody' '
	fault too 1 && exits 0 run ./too --baseline ./warns --experiment "$TOP/tests/quick.ini" && is_mail_ready out &&
	has out "no patch is blamed for it: WARNING: " && has out null_queue_rq && holds "row(\"iops\").value > 0"
'

test_expect_success 'so does one that comes when the module is unloaded after the last cell' '
	fault leaves 5 && exits 4 run ./leaves --experiment "$TOP/tests/quick.ini" && has err "WARNING: " && has err null_exit
'

test_expect_success 'a baseline is not reused without the cell that has its warning' '
	fault too 5 && set -- run ./too --baseline ./leaves --experiment "$TOP/tests/quick.ini" --set "matrix.qd=1 2" --db leaves.db &&
	exits 0 "$@" && exits 0 "$@" --cell qd=1 && has out "no patch is blamed for it: WARNING: "
'

test_expect_success '[kernel log] allow lets one pass' '
	exits 0 run ./warns --experiment "$TOP/tests/quick.ini" --set "kernel log.allow=null_queue_rq" && has out "allows this warning"
'

test_expect_success 'a timeout voids even the baseline' '
	fault slow 4 && breaks "the kernel said: null_blk: a request timed out" slow
'

test_expect_success 'I/O that never completes' '
	fault stalls 2 && breaks "I/O hangs" stalls
'

test_expect_success 'I/O errors make the measurement invalid' '
	fault fails 3 && breaks "fio exited with status 1" fails && holds "row(\"iops\").verdict == \"missing\""
'

test_expect_success 'a boot that hangs' '
	mkdir hangs && printf "[cmdline]\nrdinit = /none\nroot = /dev/none\nrootwait\n" >hangs/variant.ini &&
	breaks "the machine hangs" hangs --set machine.boot_timeout=8s && has err "last lines"
'

test_expect_success 'hipri without a granted poll queue is never tabled' '
	breaks "hipri did not poll" baseline --set fio.hipri=1 --set device.poll_queues=1 --set module.null_blk.poll_queues=0 &&
	has err "asked for 1/0/1, got 1/0/0" && ! grep IOPS out
'

test_expect_success 'a parameter that the module lacks' '
	breaks "no such parameter" baseline --set module.null_blk.fault=0
'

test_expect_success 'a kernel that is not the one that was built' '
	exits 0 show && identity=$(sed -n "s/^  kernel identity: //p" out | head -n 1) &&
	mkdir -p cache/kernels && cp -R "$PATCHBENCH_CACHE/kernels/$identity" cache/kernels &&
	ln -s "$PATCHBENCH_CACHE/hashes" "$PATCHBENCH_CACHE/initramfs" cache &&
	sed -i "/build_id/s/: \"..../: \"0123/" "cache/kernels/$identity/kernel.json" &&
	(PATCHBENCH_CACHE=$PWD/cache && breaks "does not have the build ID" baseline)
'

test_expect_success 'a QEMU that is killed is reported' '
	{ patchbench run baseline --experiment "$TOP/tests/quick.ini" --set machine.parallel=1 --db shot.db >out 2>err & } && controller=$! &&
	timeout 60 sh -c "until pgrep -P $controller -f \"qemu.* -initrd \" >guests; do sleep 0.1; done" &&
	kill -9 $(cat guests) && test_expect_code 4 wait $controller &&
	exits 0 show --db shot.db && has out "QEMU was ended by signal 9"
'

test_expect_success 'killing the controller leaves no guest, and what was measured' '
	{ patchbench run baseline --experiment "$TOP/tests/quick.ini" --rounds 99 --db killed.db 2>err & } && controller=$! &&
	timeout 200 sh -c "until patchbench export --db killed.db 2>&1 | grep -q iops; do sleep 0.5; done" &&
	timeout 20 sh -c "until pgrep -P $controller -f \"qemu.* -initrd \" >guests; do sleep 0.1; done" && kill -9 $controller &&
	timeout 20 sh -c "while ps -o stat= -p $(paste -sd, guests) | grep -qv Z; do sleep 0.2; done" &&
	test "$(sqlite3 killed.db "PRAGMA integrity_check")" = ok && exits 4 gate --db killed.db && has err unfinished
'

test_done
