#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Full disks, shared databases, oversized input and the cache'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
reserve_this_host

head -c 1M /dev/zero >file
printf '[experiment]\nmachine = local\n[fio]\nioengine = psync\ndirect = 0\nruntime = 50ms\n[counters]\ncollect = fio\n' >e.ini

measure() {
	patchbench run baseline --experiment ./e.ini --set "device.path=$PWD/file" "$@"
}

count() {
	sqlite3 "$1" "PRAGMA integrity_check; SELECT count(*) FROM measurements" | xargs
}

# A limit on the size of files stands in for a full disk, which it would take root to make.
test_expect_success 'when the disk is full the run stops, loses nothing, and can be resumed' '
	(trap "" XFSZ && ulimit -f 200 && test_expect_code 4 measure --rounds 10 --db full.db 2>err >out) && has err "full.db: " &&
	count full.db | grep "^ok [1-9]" && exits 0 run --resume 1 --db full.db && test "$(count full.db)" = "ok 20"
'

test_expect_success 'others report on, and add to, a database during a run' '
	hold_in_round 2 && { measure --rounds 6 --set "$HOLDING_HOOK" --db shared.db >run.out 2>&1 & } && controller=$! &&
	await "test -e held" && exits 0 report 1 --db shared.db && has out "This run is unfinished" && has out IOPS &&
	exits 0 import "$TOP/tests/threads/io-cpu.csv" --db shared.db && test "$(count shared.db)" = "ok 6" && rm hold &&
	for _ in 1 2; do exits 0 report 1 --db shared.db && exits 0 import "$TOP/tests/threads/io-cpu.csv" --db shared.db || return 1; done &&
	wait $controller && test "$(count shared.db)" = "ok 24"
'

test_expect_success 'input past a limit is refused' '
	truncate -s 100G huge && exits 2 compare a=huge b=file && has err "larger than the limit" &&
	exits 2 run ./huge --dry-run && has err "larger than the limit" && rm huge &&
	{ printf "{\"fio version\":" && head -c 100000 /dev/zero | tr "\0" "["; } >deep.json && exits 2 import a=deep.json && has err "maximum parsing depth" &&
	mkdir -p 1/2/3/4/5/6/7/8/9/10 && exits 2 import a=1 && has err "past the limit"
'

test_expect_success 'clean removes what was used longest ago, and only what is ours' '
	old=cache/kernels/$(printf %020d 1) && new=cache/sources/$(printf %020d 2) && mkdir -p $old $new cache/kernels/mine &&
	cp file $old && cp file $new && touch -d yesterday $old &&
	(PATCHBENCH_CACHE=cache && exits 0 clean && test -e $old && exits 0 clean --max-size 1500k && ! test -e $old && test -e $new &&
		exits 0 clean --max-size 0 && ! test -e $new && test -e cache/kernels/mine && exits 2 clean --max-size lots)
'

test_expect_success 'beside a run, it leaves what has been used since that began' '
	hold_in_round 1 && mkdir -p $old && touch -d yesterday $old &&
	{ PATCHBENCH_CACHE=cache measure --rounds 1 --set "$HOLDING_HOOK" --db beside.db >run.out 2>&1 & } && controller=$! &&
	await "test -e held" && mkdir -p $new &&
	(PATCHBENCH_CACHE=cache && exits 0 clean --max-size 0 && ! test -e $old && test -e $new && rm hold) && wait $controller &&
	(PATCHBENCH_CACHE=cache && exits 0 clean --max-size 0 && ! test -e $new)
'

test_expect_success 'evidence is stored compressed, and damage to it is named' '
	exits 0 show --db beside.db --evidence "*" && test $((3 * $(sqlite3 beside.db "SELECT sum(length(text)) FROM evidence"))) -lt "$(wc -c <out)" &&
	sqlite3 beside.db "UPDATE evidence SET text = substr(text, 1, 9) WHERE name = \"fio.json\"" &&
	exits 2 show --db beside.db --evidence fio.json && has err "fio.json of baseline" && has err damaged
'

test_done
