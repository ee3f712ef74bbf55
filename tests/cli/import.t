#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Existing output of fio: compare and import'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

SAMPLES=$TOP/../shared/samples
test -d "$SAMPLES" && test_set_prereq SAMPLES
head -c 1M /dev/zero >file

job() {
	fio --filename=file --runtime=100ms --time_based --name=job "$@"
}

# figures FILE: its samples, as lines of cell, metric and value.
figures() {
	rm -f one.db && patchbench import "x=$1" --db one.db 2>err &&
		sqlite3 -separator ' ' one.db "SELECT cell, round, metric, value FROM samples_v1 WHERE value IS NOT NULL"
}

# agree A B METRIC SHARE [SLACK]: the two lists of figures have that metric, and within that share of each other.
# Terse output has whole microseconds, so it lacks a latency that is below one.
agree() {
	awk -v metric="$3" -v share="$4" -v slack="${5:-0}" '$3 == metric { value[FILENAME] = $4 }
		END { a = value[ARGV[1]]; b = value[ARGV[2]]; if (!(a > 0 && (b > 0 || a < slack) && (a - b) ^ 2 <= (share * a + slack) ^ 2)) { print "# " metric ": " a " and " b; exit 1 } }' "$1" "$2" >&9
}

test_expect_success 'one run in all four formats gives the same figures' '
	job --rw=randrw --output-format=json+,normal,terse --output=all.txt &&
	sed -n "/^{/,/^}/p" all.txt >plus.json && jq "del(.. | .bins?)" plus.json >plain.json && grep "^3;" all.txt >terse.txt &&
	sed "/^{/,/^}/d; /^3;/d" all.txt >text.txt &&
	for format in plus.json plain.json terse.txt text.txt all.txt; do figures $format >$format.figures || return 1; done &&
	for direction in read write; do
		for metric in iops bw_bytes_per_s lat_mean_us clat_p50_us clat_p99_us clat_p9999_us; do
			agree plus.json.figures plain.json.figures ${direction}_$metric 0 &&
			agree plus.json.figures text.txt.figures ${direction}_$metric 0.006 $(case $metric in clat*) echo 1 ;; esac) &&
			agree plus.json.figures terse.txt.figures ${direction}_$metric 0.0001 1 || return 1
		done
	done && cmp plus.json.figures all.txt.figures && grep " clat_p99_us" plus.json.figures && ! grep " clat_p99_us" plain.json.figures
'

test_expect_success 'terse lines that could be repeats or clones are refused, and not added up' '
	job --rw=read --output-format=terse --disk_util=0 --disable_bw=1 | grep "^3;" >one.terse && cat one.terse one.terse >two.terse &&
	exits 2 import a=two.terse && has err "two.terse:2: nothing shows whether"
'

test_expect_success 'every version of terse output is read' '
	for version in 2 3 4 5; do
		job --rw=write --fsync=8 --output-format=json,terse --terse-version=$version >both && grep "^$version;" both >terse &&
		figures both >a && figures terse >b && agree a b write_iops 0 1 && agree a b fio_ctx 0 1 && agree a b write_lat_mean_us 0.0001 || return 1
	done
'

test_expect_success 'jobs that ran together add up, groups are cells, and repeats are samples' '
	for format in json normal terse; do
		for round in 1 2; do job --output-format=$format --numjobs=2 --name=later --stonewall --filename=file --rw=randread || return 1; done >repeats &&
		figures repeats >$format.figures && test "$(grep " iops " $format.figures | cut -d" " -f1,2 | sort -u | wc -l)" = 4 || return 1
	done && has json.figures "rw=read;bs=4k;qd=1;jobs=2 2 job_min_iops" && has normal.figures "rw=randread;bs=4k;qd=1;jobs=1 2 iops" &&
	job --numjobs=3 --output-format=json >clones && figures clones >a && echo "c 1 iops $(jq "[.jobs[].read.iops] | add" clones)" >b && agree a b iops 1e-9
'

test_expect_success 'of cumulative reports only the last counts' '
	for format in json normal terse; do
		job --runtime=1300ms --status-interval=500ms --output-format=$format >cumulative && figures cumulative >a && test "$(grep -c " iops " a)" = 1 || return 1
	done
'

test_expect_success 'files as people save them give the same figures' '
	for format in plain.json text.txt terse.txt; do
		{ printf "\033[1;32muser@box\033[0m:~$ fio job.fio {a}\nnote: both iodepth >= 1 and sync\n" && cat $format && echo "user@box:~$ "; } >pasted &&
		{ printf "\357\273\277" && sed "s/\$/\r/" $format; } >windows && iconv -t UTF-16 $format >utf16 && gzip -c $format >packed.gz &&
		for saved in pasted windows utf16 packed.gz; do figures $saved | cmp $format.figures - || return 1; done
	done && jq -S . plain.json >sorted && figures sorted | cmp plain.json.figures - && jq -c . plain.json >compact && figures compact | cmp plain.json.figures - &&
	sed "s/^/> /" text.txt >quoted && figures quoted | cmp text.txt.figures -
'

test_expect_success 'what is not understood is refused, with its line' '
	head -n 40 plain.json >cut.json && exits 2 import a=cut.json && has err "cut.json:41: fio'\''s JSON is cut off" &&
	cut -c 1-400 terse.txt >cut.terse && exits 2 import a=cut.terse && has err "cut.terse:1: " &&
	sed "s/BW=[0-9.]*/BW=x/" text.txt >odd.txt && exits 2 import a=odd.txt && has err "not understood" &&
	jq "del(.jobs[].read.iops)" plain.json >bare.json && exits 2 import a=bare.json && has err "not understood" &&
	echo hello >hello && exits 2 compare a=hello b=plain.json && has err "no output of fio" && ! test -e results.db
'

test_expect_success 'compare needs no database; it matches cells, warns of differences, and leaves failures out' '
	rm a b && mkdir a b && for round in 1 2 3; do
		job --bs=4096 --output-format=json >a/$round.json && job --output-format=json --name=other --filename=file --bs=4k --ioengine=sync |
			jq "del(.jobs[0]) | .\"fio version\" = \"fio-9\"" >b/$round.json || return 1
	done && job --bs=8k >a/big.txt && echo notes >a/README && jq ".jobs[0].error = 5" b/1.json >b/failed.json &&
	{ echo "fio: terminating on signal 2" && cat b/1.json; } >b/stopped.json &&
	env PATH=/nonexistent "$PATCHBENCH_BUILD/patchbench" compare before=a/ after=b/ >out && is_mail_ready out && ! test -e results.db &&
	has out "3 samples a side" && has out "not measured on the variant" && has out "after has fio-9" && has out "ioengine is unset for before, and sync for after" &&
	has out "failed.json of after, job other, is left out: a job failed with error 5" && has out "fio was interrupted" && has out "README of before is left out"
'

test_expect_success 'an option that varies within a side is an axis, never a repeat' '
	job --fadvise_hint=0 --output-format=json >a/hint.json && exits 0 compare a b --format json &&
	jq -e "[.rows[] | select(.metric == \"iops\" and (.cell | test(\"4k\"))) | .baseline_n] | sort == [1, 3]" out
'

test_expect_success 'jobs that wait for each other, and a read-back, are not added to the rest' '
	job --output-format=json --name=second --filename=file --runtime=100ms --time_based --wait_for=job --name=third --filename=file --startdelay=1 >waits &&
	figures waits >waits.figures && test "$(grep -c " iops " waits.figures)" = 3 &&
	fio --name=job --filename=file --rw=write --verify=md5 --output-format=json >verified && figures verified >one && has err "read-back" &&
	echo "c 1 iops $(jq .jobs[0].write.iops verified)" >other && agree one other iops 1e-9
'

test_expect_success 'a label that the figures belie is pointed out' '
	for format in json normal; do
		job --iodepth=32 --output-format=$format >shallow && figures shallow >one && has err "never came near" &&
		job --group_reporting --name=big --filename=file --rw=write --bs=256k --group_reporting --output-format=$format >unlike &&
		figures unlike >one && has err "unlike jobs" && has one "job=job 1 iops" || return 1
	done
'

test_expect_success 'normal output gives the time of syncs, and a row for each job; its text is kept' '
	job --rw=write --fdatasync=1 --output-format=json,normal >both && sed "/^{/,/^}/d" both >text && figures both >one && figures text >other &&
	agree one other sync_lat_mean_us 0.006 &&
	{ sed s/^job:/slow:/ text && job --rw=write; } >two-jobs && figures two-jobs >one && has one "job=slow 1 iops" && has one "job=job 1 iops" &&
	patchbench show --db one.db --evidence original.txt | cmp two-jobs -
'

test_expect_success 'no interval is narrower than the rounding of the rates' '
	for side in 250 251; do
		mkdir $side && for pid in 1 2 3; do sed "s/IOPS=[^,]*/IOPS=${side}k/; s/pid=[0-9]*/pid=$pid/" text >$side/$pid.txt || return 1; done
	done && exits 0 compare 250 251 --format json --metrics iops && jq -e ".rows[0] | .n == 3 and .verdict == \"same\" and (.ci_pct[0] | numbers) < 0" out
'

test_expect_success 'samples are derived again from their evidence' '
	exits 0 import a=a b=b && patchbench export >first.csv && sqlite3 results.db "UPDATE samples SET value = 1 WHERE value IS NOT NULL" &&
	exits 0 derive && patchbench export | cut -d, -f1-8 >second && cut -d, -f1-8 first.csv | cmp - second && holds "row(\"iops\"; \"4k.*unset\").value > 100"
'

test_expect_success SAMPLES 'files from other versions of fio give the figures that they should' '
	/usr/bin/python3 "$TOP/tests/check-fio-samples.py" "$SAMPLES" >&9
'

test_expect_success 'a job file with groups gives a cell for each, under a matrix' '
	reserve_this_host && printf "[global]\nruntime=50ms\n[reader]\nrw=randread\n[writer]\nrw=randwrite\n[alone]\nstonewall\n" >groups.fio &&
	printf "[experiment]\nrounds = 1\n[fio]\njob = groups.fio\n[matrix]\nbs = 4k 8k\n" >groups.ini &&
	printf "[machine]\ntype = local\n[device]\npath = %s/file\n" "$PWD" >mine.ini &&
	exits 2 run baseline --experiment ./groups.ini --machine ./mine.ini && has err "the job writes" && echo "disposable = yes" >>mine.ini &&
	exits 0 run baseline --experiment ./groups.ini --machine ./mine.ini &&
	holds "[row(\"read_iops\").cell] == [\"job=reader;bs=4k\", \"job=reader;bs=8k\", \"job=alone;bs=4k\", \"job=alone;bs=8k\"]" &&
	holds "[row(\"write_iops\").cell] == [\"job=reader;bs=4k\", \"job=reader;bs=8k\"]"
'

test_done
