#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='What the gate has not seen does not pass'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

head -c 1M /dev/zero >file

# rounds VARIANT FIRST LAST IOPS: lines of a paired CSV, with a little noise.
rounds() {
	for round in $(seq "$2" "$3"); do echo "$1,$round,1,iops,$(($4 + round % 3))"; done
}

store() {
	{ echo variant,round,paired,metric,value && cat; } >s.csv && patchbench import s.csv "$@"
}

# side FOLDER COUNT [FILTER]: that many repeats of the one real run, each at another time.
side() {
	mkdir "$1" && for number in $(seq "$2"); do
		jq ".timestamp_ms += 1000 * $number | .jobs[0].read.iops = 1000 + $number % 3 | ${3:-.}" real.json >"$1/run$number.json" || return 1
	done
}

test_expect_success 'whole sides pass, whatever notes and logs lie beside them, and the verdict says what it covered' '
	fio --name=job --filename=file --runtime=50ms --time_based --output-format=json >real.json &&
	side good 10 && side noted 10 && echo notes >noted/README && : >noted/run1.err &&
	patchbench import a=good b=noted && exits 0 gate --junit gate.xml &&
	has out "Covered: 1 cell, with 10 samples a side. The samples were imported" && has gate.xml "Covered: 1 cell" &&
	holds ".gate.covered | test(\"1 cell\")"
'

test_expect_success 'failed jobs, empty files and error messages break it, also without figures or across runs' '
	side failed 10 "if .timestamp_ms % 10000 < 7000 then .jobs[0].error = 5 else . end" &&
	side empty 10 && : >empty/run4.json && side complaint 10 && echo "fio: pid=0, err=2/file:filesetup.c" >complaint/extra.json &&
	for folder in failed empty complaint; do
		patchbench import a=good b=$folder && exits 4 gate && has err "may hide a loss" && exits 4 gate --percent-only &&
		exits 0 report --layout summary && ! grep "Nothing that" out || return 1
	done && exits 4 gate 1 latest
'

test_expect_success 'so does a failed run that left only a message, a heading or an empty folder' '
	fio --name=job --filename=file --runtime=50ms --time_based >real.txt &&
	side logged 10 && echo "fio: pid=9, err=5/file:io_u.c:1876, error=Input/output error" >>logged/run3.json &&
	side crashed 10 && echo "Segmentation fault" >crashed/other.out &&
	{ cat real.txt && head -n 3 real.txt; } >cut.txt && patchbench import a=real.txt b=cut.txt && exits 4 gate && has err "started 2 times" &&
	mkdir nested && side nested/1 10 && mkdir nested/2 &&
	for folder in logged crashed nested; do
		patchbench import a=good b=$folder && exits 4 gate && has err "may hide a loss" || return 1
	done && exits 0 export && has err "cannot pass a gate: the folder 2 of b is empty" &&
	mkdir noted/plots && patchbench import a=good b=noted && exits 0 gate && has out "a run of fio that a has too"
'

test_expect_success 'rounds that are missing, or have no partner, leave it inconclusive' '
	side few 3 && patchbench import a=good b=few && exits 3 gate && has out "a has 10 samples of iops" &&
	{ rounds a 1 10 1000 && rounds b 1 3 1000; } | store && exits 3 gate && has out "in 7 rounds" &&
	{ rounds a 1 8 1000 && rounds b 1 8 1000 && rounds b 9 10 400; } | store && exits 3 gate --junit gate.xml && has out "in 2 rounds" &&
	holds "row(\"iops\") | .n == 10 and (.change_pct | round) == -12 and .verdict == \"unclear\"" &&
	test "$(xmllint --xpath "count(//skipped)" gate.xml)" = 2
'

test_expect_success 'a loss that is shown fails, whatever else is lacking' '
	{ rounds a 1 10 1000 && rounds b 1 8 500; } | store && exits 1 gate
'

test_expect_success 'no I/O is no pass' '
	printf "%s,1,iops,0\n" a,1 a,2 b,1 b,2 | store && exits 4 gate && has err "a did no I/O" &&
	printf "%s,1,lat_mean_us,0\n" a,1 a,2 b,1 b,2 | store && exits 4 gate && has err "no I/O to judge"
'

test_expect_success 'one shard is not the run' '
	reserve_this_host && printf "[experiment]\nmachine = local\nrounds = 4\n[fio]\nruntime = 50ms\n[counters]\ncollect = fio\n" >local.ini &&
	for shard in 1 2; do exits 0 run baseline --experiment ./local.ini --set "device.path=$PWD/file" --shard $shard/2 --db $shard.db || return 1; done &&
	sqlite3 1.db "UPDATE samples SET value = 100 WHERE value IS NOT NULL" && sqlite3 2.db "UPDATE samples SET value = 100 WHERE value IS NOT NULL" &&
	exits 3 gate --db 1.db && has out "lacks 1 shard" && exits 3 gate --db 1.db --percent-only &&
	exits 0 merge 1.db 2.db --db whole.db && exits 0 gate --db whole.db && has out "Data was not checked: the device is not disposable"
'

test_expect_success 'in a mixed job each direction votes' '
	for round in 1 2 3 4; do
		printf "a,$round,1,%s\n" iops,1000 read_iops,900 write_iops,100 && printf "b,$round,1,%s\n" iops,1000 read_iops,950 write_iops,50
	done | store && exits 1 gate && grep "write IOPS.*FAIL" out && exits 1 gate --metrics iops && grep "write IOPS.*FAIL" out &&
	exits 0 gate --metrics read_iops
'

test_expect_success 'also where only one is given, and where one stops in some rounds' '
	for round in 1 2 3 4; do
		printf "a,$round,1,%s\n" iops,1000 write_iops,100 && printf "b,$round,1,%s\n" iops,1000 write_iops,50
	done | store && exits 1 gate && grep "write IOPS.*FAIL" out &&
	for round in 1 2 3 4 5; do
		printf "a,$round,0,%s\n" iops,1000 read_iops,990 write_iops,10 &&
		if test $round = 3; then printf "b,3,0,%s\n" iops,1000 read_iops,1000; else printf "b,$round,0,%s\n" iops,1000 read_iops,990 write_iops,10; fi
	done | store && exits 4 gate && has err "write_iops is 0" && holds "row(\"write_iops\").change_pct | round == -20"
'

test_expect_success 'a job that is halved beside a larger one is no pass' '
	for round in 1 2 3 4; do
		printf "a,$round,1,%s\n" iops,1000 job_min_iops,20 && printf "b,$round,1,%s\n" iops,1000 job_min_iops,10
	done | store && exits 3 gate && has out "the slowest job of b lost 50.0%" &&
	exits 1 gate --metrics iops,job_min_iops && exits 0 gate --metrics iops
'

test_expect_success 'reads that only look like a read-back are kept' '
	fio --filename=file --size=1M --group_reporting --output-format=json --name=reader --rate_iops=2000 --name=writer --rw=write >two.json &&
	patchbench import a=two.json b=two.json && holds "[row(\"read_ios\").value] == [256]"
'

test_expect_success 'imported runs of other jobs are not compared in silence' '
	side other 10 ".jobs[0].\"job options\".ioengine = \"libaio\"" && rm results.db && patchbench import x=good && patchbench import x=other &&
	exits 2 gate 1 2 && has err "ioengine is unset for the first run, and libaio for run 2" &&
	exits 0 gate 1 2 --force && has out "Warning: fio'\''s ioengine" && patchbench import x=noted && exits 0 gate 1 3 &&
	side bare 10 ".[\"global options\"] = {} | .jobs[0].\"job options\" = {ioengine: \"psync\"}" && patchbench import x=bare &&
	side direct 10 ".[\"global options\"] = {} | .jobs[0].\"job options\" = {ioengine: \"psync\", direct: \"1\"}" && patchbench import x=direct &&
	exits 2 gate 4 5 && has err "direct is unset"
'

test_expect_success 'the summary says that nothing got worse only where that is shown' '
	{ rounds a 1 4 1000 && rounds b 1 4 1000; } | store && exits 0 report --layout summary && has out "Nothing that was measured got worse" &&
	{ rounds a 1 4 1000 && rounds b 1 2 700 && rounds b 3 4 1400; } | store && exits 0 report --layout summary &&
	has out "Too noisy to rule out a loss: IOPS +5.0% (at worst -" && ! grep Nothing out &&
	{ rounds a 1 4 1000 && rounds b 1 3 1000 && echo b,4,1,iops,; } | store && exits 0 report --layout summary && has out "Not known" && ! grep Nothing out &&
	exits 0 report --db whole.db --layout summary && has out "same kernel, so every change is noise"
'

test_expect_success 'one run of fio is one sample, in however many formats it was saved' '
	mkdir saved && for number in 1 2 3; do
		fio --name=job --filename=file --runtime=50ms --time_based --rw=randrw --output-format=json+,normal,terse >all &&
		sed -n "/^{/,/^}/p" all >saved/$number.json && grep "^3;" all >saved/$number.terse && sed "/^{/,/^}/d; /^3;/d" all >saved/$number.txt || return 1
	done && gzip -k saved/1.json && patchbench import a=saved b=saved 2>err && has err "holds the same run of fio" &&
	holds "[row(\"clat_p99_us\") | .n, .baseline_n] == [3, 3]"
'

test_expect_success 'a percentile at the top of fio'\''s range is a bound, which can fail and cannot pass' '
	printf "%s\n" a,1,1,clat_p99_us,900 a,2,1,clat_p99_us,901 b,1,1,clat_p99_us,17112760 b,2,1,clat_p99_us,17112760 | store &&
	exits 1 gate --metrics clat_p99_us && has out ">=" && holds "row(\"clat_p99_us\") | .ci_pct == null and .verdict == \"worse\"" &&
	printf "%s,1,clat_p99_us,17112760\n" a,1 a,2 b,1 b,2 | store && exits 3 gate --metrics clat_p99_us
'

test_done
