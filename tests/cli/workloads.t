#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='A command as the workload, on this host; and the output of t/io_uring'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
reserve_this_host

XDG_RUNTIME_DIR=$(mktemp -d)
export XDG_RUNTIME_DIR
cleanup rm -rf "$XDG_RUNTIME_DIR"
head -c 1M /dev/urandom >disk
printf '[machine]\ntype = local\n[device]\npath = %s/disk\ndisposable = yes\n' "$PWD" >here.ini
printf '[experiment]\nrounds = 2\n[workload]\ntype = command\n' >command.ini

# runs STATUS COMMAND [OPTIONS]
runs() {
	status=$1 command=$2
	shift 2
	exits "$status" run running --machine ./here.ini --experiment ./command.ini --set "workload.command=$command" "$@"
}

# printed RATE...: a run of t/io_uring of 512-byte reads, with a line for each rate in millions.
printed() {
	echo "submitter=0, tid=7, file=/dev/nvme0n1, node=-1"
	echo "polled=1, fixedbufs=1/0, register_files=1, buffered=0, QD=128"
	echo "Engine=io_uring, sq_ring=128, cq_ring=128"
	for rate; do echo "IOPS=${rate}M, BW=$(echo "$rate * 1000000 / 2048" | bc)MiB/s, IOS/call=32/31"; done
}

test_expect_success 'a command is timed, its own keys are axes, and the last figure that it prints is taken' '
	runs 0 "sh -c \"sleep \$1; echo rate 1; echo rate \$(wc -c <\$2) >&2\" sh \${pause} \${device}" --set "matrix.pause=0 0.2" \
		--set "workload.user.ops_per_s=^rate (.*)" && exits 0 run again=running --extend 1 &&
	is_mail_ready out && has out elapsed && has out user.ops_per_s &&
	holds "row(\"elapsed_s\"; \"pause=0.2\").value >= 0.2 and row(\"user.ops_per_s\").value == 1048576" &&
	holds "(.setup.gate.metrics | keys) == [\"elapsed_s\", \"user.ops_per_s\"]"
'

test_expect_success 'a command that fails, prints no figure or is late gives no sample' '
	runs 4 "sh -c \"echo it broke >&2; exit 3\"" && has err "exited with status 3: it broke" &&
	runs 4 "echo fine" --set "workload.user.tps=tps (\d+)" && has err "user.tps: the command printed nothing that fits" &&
	runs 4 "sh -c \"sleep 1000 & echo \$! >\$0; wait\" \"$PWD/left\"" --set workload.deadline=2s && has err "sh had not ended after 2 s" &&
	await "! grep -s \"^State:.S\" /proc/$(cat left)/status" &&
	test "$(sqlite3 results.db "SELECT count(value) FROM samples_v1 WHERE run > 1")" = 0
'

test_expect_success 'the last figure counts on whichever stream it is, and output that is cut gives none' '
	set -- --set "workload.user.ops_per_s=^rate (.*)" --rounds 1 --db streams.db &&
	runs 0 "sh -c \"echo rate 1 >&2; echo rate 2000\"" "$@" && exits 0 export --db streams.db && has out ops_per_s,2000, &&
	runs 4 "sh -c \"echo rate 1; yes a line | head -c 70000000; echo; echo rate 2000\"" "$@" && has err "64 MiB" &&
	exits 0 export --db streams.db && ! grep "ops_per_s,[0-9]" out
'

test_expect_success 'a command is taken to write, and mistakes in it are named' '
	grep -v disposable here.ini >kept.ini && runs 2 true --machine ./kept.ini && has err "disposable = yes" &&
	runs 2 "rm -r \${mount}/x" && has err "the cell has no filesystem" &&
	runs 2 true --set workload.dedline=1s && has err "did you mean" &&
	runs 2 true --set "workload.user.x=no group" && has err "one group" &&
	runs 4 no-such-program && has err no-such-program
'

test_expect_success 't/io_uring refuses what it has no flag for, and passthrough a drive of the user' '
	exits 2 run baseline --dry-run --set workload.type=t-io_uring --set fio.rw=randwrite && has err "has nothing for rw = randwrite" &&
	printf "[fio]\nioengine = io_uring_cmd\n" >through.ini &&
	exits 2 run running --machine ./here.ini --experiment ./through.ini && has err "not offered on a drive of yours"
'

test_expect_success 'each saved run of t/io_uring is a sample, without its first second' '
	{ printed 0.50 2.00 2.02 && echo "Exiting on timeout" && echo "Maximum IOPS=2.02M" && printed 1.00 2.03; } >before.txt &&
	{ printed 1.00 3.00 && printed 1.00 3.02; } | sed "s/^/> /; s/\$/\r/" >after.txt &&
	exits 0 import before.txt after.txt && holds "row(\"iops\"; \"^rw=randread;bs=512;qd=128;jobs=1\$\") | [.baseline_value, .value, .n] == [2020000, 3010000, 2]" &&
	exits 1 gate --baseline after.txt
'

test_expect_success 'older ones print no bandwidth; a run with errors keeps the gate from passing' '
	for rate in 801000 802000; do printf "Added file /dev/nullb0\nQD=128, sq_ring=128\nIOPS=$rate, IOS/call=32/32, inflight=128 (128)\n"; done >old.txt &&
	exits 0 import a=old.txt b=old.txt && holds "row(\"iops\").value == 801500" &&
	{ cat before.txt && printed && echo "io: unexpected ret=-95"; } >failed.txt &&
	exits 0 import before.txt failed.txt && exits 4 gate && has out "unexpected ret=-95"
'

test_expect_success 'runs that a mail has cut down to their rates stay apart, and their depth is not guessed' '
	for rate in 1.50 1.60; do echo "another try:" && printed $rate | grep ^IOPS; done >cut.txt &&
	exits 0 import a=cut.txt b=cut.txt && holds "row(\"iops\"; \"qd=unknown\") | [.value, .n] == [1550000, 2]"
'

test_done
