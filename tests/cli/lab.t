#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Many runs and many machines: history, labels, comparing across runs, shards and merge'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
reserve_this_host

head -c 1M /dev/zero >file
printf '[experiment]\nmachine = local\nrounds = 4\n[fio]\nioengine = psync\ndirect = 0\nruntime = 50ms\n[counters]\ncollect = fio\n' >e.ini

measure() {
	exits 0 run baseline --experiment ./e.ini --set "device.path=$PWD/file" "$@"
}

test_expect_success 'history marks where the level changed, as text, JSON and a plot' '
	for night in $(seq 16); do
		printf "variant,cell,metric,value\nmain,qd=1,iops,%d\nmain,qd=32,iops,%d\n" $((1000 + night * 7 % 10 - night / 11 * 60)) $((5000 + night * 7 % 10)) |
			patchbench import - --db nights.db --label "night $night" 2>err || return 1
	done && exits 0 history --db nights.db --plots plots && is_mail_ready out && has out "The level changed by -6.0% at run 11" &&
	has out "No change of level is seen in 16 runs" && has out "night 11" && xmllint --noout --nonet plots/history.svg &&
	exits 0 history --db nights.db --cell qd=1 --format json && jq -e "length == 1 and .[0].changes[0].run == 11" out &&
	exits 2 history --db nights.db --cell qd=2 && has err "qd=1" && exits 2 history --db nights.db --metric iosp && has err "did you mean"
'

test_expect_success 'runs are labelled and deleted; a slip deletes nothing' '
	exits 0 label 3 "the <good> one" --db nights.db && exits 0 export "the <good> one" --db nights.db && has out 3,,main &&
	exits 2 label 3 17 --db nights.db && exits 2 delete 3 99 --db nights.db && exits 0 show 3 --db nights.db &&
	exits 0 delete 3 "night 4" --db nights.db && exits 2 show 3 --db nights.db &&
	test "$(sqlite3 nights.db "SELECT count(*) FROM samples")" = 28
'

test_expect_success 'variants are compared across runs, unless options or machines differ' '
	measure && measure && measure --set fio.bs=8k && exits 0 report 1 2 --variants 2:baseline && has out "not interleaved" && has out "patched is 2:baseline" &&
	exits 2 report 1 3 && has err "fio.bs (4k against 8k)" && exits 0 report 1 3 --force && has out "Warning: runs 1 and 3 differ" &&
	cp "$TOP/configs/machines/local.ini" other.ini && measure --machine ./other.ini && exits 2 report 1 4 && has err "the machine (" &&
	holds "row(\"iops\") | .value > 0 and .baseline_value > 0" 1 4 --force
'

test_expect_success 'shards take whole rounds, and are merged side by side' '
	measure --shard 1/2 --db one.db && has out "shard 1 of 2" && measure --shard 2/2 --db two.db &&
	test "$(sqlite3 two.db "SELECT DISTINCT round, variant FROM samples_v1 ORDER BY 1, 2" | xargs)" = "3|baseline 3|baseline-again 4|baseline 4|baseline-again" &&
	exits 0 merge one.db --db lab.db && exits 4 gate --db lab.db && has out "only 1 of its 2 shards" &&
	exits 0 merge two.db --db lab.db && holds ".state == \"finished\" and [row(\"iops\") | [.cell, .n]] == [[\"machine=local#1;cell=default\", 2], [\"machine=local#2;cell=default\", 2]]" --db lab.db &&
	exits 0 show --db lab.db --round 4 --evidence fio.json && exits 2 run baseline --shard 3/2 && exits 2 run baseline --shard 1/99
'

test_expect_success 'merging again changes nothing, by any way round' '
	exits 0 merge results.db nights.db --db lab.db && sqlite3 lab.db .dump >before && cp lab.db copy.db &&
	exits 0 merge two.db one.db results.db nights.db copy.db lab.db --db lab.db && sqlite3 lab.db .dump | cmp before - &&
	exits 2 merge one.db e.ini --db fresh.db && ! test -e fresh.db
'

test_expect_success 'the shards of another night stay apart' '
	measure --shard 1/2 --db one.db && exits 0 merge one.db --db lab.db && exits 0 report --db lab.db && has out "only 1 of its 2 shards"
'

test_done
