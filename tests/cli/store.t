#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The database, and samples as CSV'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

cat >samples.csv <<'END'
run,machine,variant,is_baseline,cell,round,paired,metric,value,missing
7,box,'=fix,0,"a,""b""",1,1,iops,35100.25,
7,box,'=fix,0,"a,""b""",1,1,user.x,,no such counter
7,box,old'; DROP TABLE runs; --,1,"a,""b""",1,1,iops,0.30000000000000004,
END

refused() {
	printf '%b' "$2" >bad.csv && exits 2 import bad.csv --db bad.db && has err "$1" && ! test -e bad.db
}

test_expect_success 'import and export round-trip exactly' '
	exits 0 import samples.csv && exits 0 export && cmp samples.csv out
'

test_expect_success 'samples_v1 has the same columns, and a missing figure is null' '
	sqlite3 -header -csv results.db "SELECT * FROM samples_v1" >view &&
	test "$(head -n 1 view | tr -d "\r")" = "$(head -n 1 samples.csv)" &&
	test "$(sqlite3 results.db "SELECT variant, missing FROM samples_v1 WHERE value IS NULL")" = "=fix|no such counter"
'

test_expect_success 'list, show and report take a run' '
	exits 0 import samples.csv && exits 0 list && test "$(grep -c finished out)" = 2 &&
	exits 0 show 7 && has out "run 7" && exits 2 report 99 && has err "no run 99" &&
	holds ".baseline == \"=fix\"" --baseline =fix && exits 2 report --baseline nope &&
	exits 0 report 7 --format csv && has out "ci_pct_low" && has out ",'"'"'=fix,"
'

test_expect_success 'CSV as a spreadsheet saves it' '
	printf "\357\273\277My results;;\r\n\r\nValue;Metric;Variant;Notes\r\n10,5;IOPS;baseline;\r\n;;;\r\n21;IOPS;fix;x\r\n" >sheet.csv &&
	exits 0 import sheet.csv && holds "row(\"iops\").change_pct == 100"
'

test_expect_success 'an accent is the same however it is encoded' '
	printf "variant,metric,value\nbaseline,iops,1\ncaf\303\251,iops,2\ncafe\314\201,iops,4\n" >accents.csv &&
	exits 0 import accents.csv && holds "[row(\"iops\").value] == [3]"
'

test_expect_success 'bad CSV names the line, and stores nothing' '
	refused "bad.csv:1: there is no header" "a,b\n1,2\n" &&
	refused "bad.csv:3: the value" "variant,metric,value\na,iops,1\na,iops,35k\n" &&
	refused "bad.csv:2: the value" "variant,metric,value\na,iops,nan\n" &&
	refused "decimals or thousands" "variant,metric,value\na,iops,\"35,100\"\n" &&
	refused "bad.csv:3: the" "variant;metric;value\na;iops;998\nb;iops;1,020\n" &&
	refused "cannot be below 0" "variant,metric,value\na,lat_mean_us,-1\n" &&
	refused "bad.csv:2: 4 fields" "variant,metric,value\na,iops,35,100\n" &&
	refused "bad.csv:3: line 2 already has" "variant,round,metric,value\na,1,iops,1\na,1,iops,2\n" &&
	refused "spelt almost like" "variant,metric,value\nfix,iops,1\nFix,iops,2\n" &&
	refused "quote is not closed" "variant,metric,value\n\"a,iops,1\n" &&
	refused "marked as the baseline" "variant,is_baseline,metric,value\na,1,iops,1\nb,1,iops,2\n"
'

test_expect_success 'a database that is absent, foreign, damaged or newer is refused and left alone' '
	exits 2 report --db absent.db && ! test -e absent.db &&
	sqlite3 foreign.db "CREATE TABLE t (x)" && cp samples.csv text.db &&
	cp results.db newer.db && sqlite3 newer.db "PRAGMA user_version = 999" &&
	cksum foreign.db text.db newer.db >before &&
	exits 2 import samples.csv --db foreign.db && has err "not patchbench" &&
	exits 2 import samples.csv --db text.db && has err "not a database" &&
	exits 2 import samples.csv --db newer.db && has err "a newer patchbench" &&
	cksum foreign.db text.db newer.db | cmp before -
'

test_expect_success 'a database of each released format opens whole' '
	for dump in "$TOP"/tests/databases/*.sql; do
		rm -f old.db && sqlite3 old.db <"$dump" && exits 0 export --db old.db && cmp "${dump%.sql}.csv" out &&
		exits 0 report --db old.db && has out "nvme_tcp_wq" &&
		exits 0 show --db old.db --evidence fio.command && has out "fio --output-format" || return 1
	done
'

test_expect_success 'and gives the figures, CSV, JSON, view and gate statuses that its own release gave' '
	for answers in "$TOP"/tests/databases/*.answers; do
		rm -f old.db && sqlite3 old.db <"${answers%.answers}.dump" && "$TOP/tests/databases/answers.sh" old.db >actual &&
		test_cmp "$answers" actual || return 1
	done
'

test_expect_success 'gates of cd18599 keep every sample, and all the counts of their cells vote' '
	rm -f old.db && sqlite3 old.db <"$TOP/tests/databases/1-counts.dump" &&
	for run in 1 2; do patchbench export $run --db old.db || return 1; done >actual && test_cmp "$TOP/tests/databases/1-counts.csv" actual &&
	exits 3 gate 1 --db old.db && exits 0 gate 2 --db old.db && holds "row(\"line_moves_per_io\").gate == \"inconclusive\"" 1 --db old.db &&
	exits 0 pack 1 again.pack --db old.db && gzip -dc again.pack | jq -S .recipe >actual &&
	jq -S .recipe "$TOP/tests/databases/1-counts.pack.json" | test_cmp - actual
'

test_expect_success 'a command that stores a set-up again changes nothing else in it' '
	rm -f old.db && sqlite3 old.db <"$TOP/tests/databases/1-runs.dump" &&
	sqlite3 old.db "SELECT setup FROM runs" | jq -cS ".label = \"new\"" >expected &&
	for run in $(sqlite3 old.db "SELECT id FROM runs"); do exits 0 label $run new --db old.db || return 1; done &&
	sqlite3 old.db "SELECT setup FROM runs" | jq -cS . >actual && test_cmp expected actual
'

test_expect_success 'output that cannot be written is an error' '
	test_expect_code 4 patchbench export >/dev/full
'

test_done
