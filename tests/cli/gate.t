#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Verdicts and the gate, over imported samples'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# samples METRIC "BASELINE VALUES" "VARIANT VALUES" [IMPORT OPTIONS]
samples() {
	{
		echo variant,metric,value
		for value in $2; do echo "baseline,$1,$value"; done
		for value in $3; do echo "fix,$1,$value"; done
	} >s.csv
	shift 3
	patchbench import s.csv "$@"
}

steady='1000 1002 998 1001 999 1000'

test_expect_success 'pass, regression and inconclusive' '
	samples iops "$steady" "999 1001 1000 1000 1002 998" && exits 0 gate && has out "Gate: PASS" &&
	holds "row(\"iops\") | .verdict == \"same\" and .gate == \"pass\" and .method == \"welch\"" &&
	samples iops "$steady" "940 942 938 941 939 940" --paired && exits 1 gate && is_mail_ready out &&
	holds "row(\"iops\") | .verdict == \"worse\" and .gate == \"fail\" and .method == \"paired\"" &&
	exits 0 gate --threshold 7 &&
	samples iops "$steady" "900 1100 950 1050 980 1020" && exits 3 gate && grep "About [0-9]* more rounds" out
'

test_expect_success 'for latency, more is worse; a small sure loss passes' '
	samples lat_mean_us "$steady" "1060 1062 1058 1061 1059 1060" && exits 1 gate &&
	samples lat_mean_us "$steady" "1010 1012 1008 1011 1009 1010" && exits 0 gate &&
	holds "row(\"lat_mean_us\").verdict == \"worse\""
'

test_expect_success 'the counted clock has a threshold of 1%' '
	samples iops "$steady" "980 982 978 981 979 980" && exits 0 gate &&
	sed "1s/^/machine,/; 2,\$s/^/counted,/" s.csv >counted.csv && patchbench import counted.csv &&
	exits 1 gate && has out "no hardware figures"
'

test_expect_success 'one sample a side gives a change and nothing more' '
	samples iops 1000 500 && exits 3 gate &&
	holds "row(\"iops\") | .change_pct == -50 and .ci_pct == null and .verdict == null"
'

test_expect_success 'zero variance and a zero baseline' '
	samples iops "5 5 5" "5 5 5" && holds "row(\"iops\") | .ci_pct == [0, 0] and .verdict == \"same\"" &&
	samples fio_ctx_per_io "0 0 0" "2 2.1 1.9" && exits 1 gate --metrics fio_ctx_per_io &&
	holds "row(\"fio_ctx_per_io\") | .change_pct == null and .ci_pct == null and .change_abs == 2 and .verdict == \"worse\"" &&
	samples fio_ctx_per_io "0 0 0" "0 0 0" && exits 0 gate --metrics fio_ctx_per_io
'

test_expect_success 'a percentile that moves by one bucket has not been shown to move' '
	samples clat_p99_us "100 100 100" "101 101 101" && holds "row(\"clat_p99_us\").verdict == \"same\""
'

test_expect_success 'weak percentiles are marked' '
	samples clat_p9999_us "9 9" "9 9" && holds "row(\"clat_p9999_us\").reason == null" &&
	printf "%s,ios,5000\n" baseline baseline fix fix >>s.csv && patchbench import s.csv &&
	exits 0 report && has out "clat [us]*" && has out "fewer than 10 I/Os" &&
	samples clat_p99_us "9 9" "17112760.32 17112760.32" && exits 0 report && has out "top of fio"
'

test_expect_success 'a missing gated figure exits 4, even beside a regression' '
	samples iops "$steady" "500 501 502" && echo fix,iops, >>s.csv && patchbench import s.csv &&
	exits 4 gate && has err "iops is missing" &&
	samples iops "$steady" "$steady" && exits 4 gate --metrics lat_mean_us &&
	echo baseline,lat_mean_us,3 >>s.csv && patchbench import s.csv && exits 4 gate &&
	samples user.x "1 2" "1 2" && exits 4 gate
'

test_expect_success 'IOPS that are missing everywhere do not leave the vote to latency' '
	samples lat_mean_us "$steady" "$steady" && printf "%s,iops,\n" baseline fix >>s.csv && patchbench import s.csv &&
	exits 4 gate && has err "iops is missing"
'

test_expect_success 'a direction votes in the cells that have it' '
	printf "cell,variant,metric,value\n" >s.csv && printf "r,%s,read_iops,5\nw,%s,write_iops,5\n" a a a a b b b b >>s.csv &&
	patchbench import s.csv && exits 0 gate --metrics read_iops && has out "1 of 1" &&
	exits 2 gate --metrics clat_p99_us --threshold 1 && has err "could never pass"
'

test_expect_success 'a few pairs do not stand for many samples' '
	{ echo variant,round,metric,value && seq -f baseline,%g,iops,1000 1 10 && seq -f fix,%g,iops,1000 9 10 &&
	seq -f fix,%g,iops,500 11 18; } >s.csv && patchbench import s.csv --paired && exits 1 gate &&
	samples iops "$steady" "1000 1001 999 1000 1000" --paired && holds "row(\"iops\") | .n == 5 and (.reason | test(\"left out\"))"
'

test_expect_success 'an unfinished run exits 4' '
	samples iops "$steady" "$steady" && sqlite3 results.db "UPDATE runs SET state = '"'unfinished'"'" &&
	exits 4 gate && has err unfinished && exits 0 report && has out "This run is unfinished"
'

test_expect_success 'samples of different runs do not pair, and machines are not pooled' '
	printf "run,variant,round,paired,metric,value\n1,a,1,1,iops,10\n1,a,2,1,iops,11\n2,b,1,1,iops,10\n2,b,2,1,iops,12\n" >s.csv &&
	patchbench import s.csv && holds "row(\"iops\").method == \"welch\"" &&
	printf "machine,variant,metric,value\nx,a,iops,10\nx,b,iops,20\ny,a,iops,100\ny,b,iops,100\n" >s.csv &&
	patchbench import s.csv && holds "[row(\"iops\").change_pct] == [100, 0]"
'

test_expect_success 'JUnit and Markdown keep names as text' '
	samples iops "$steady" "900 901 902" && sed "s/^fix/<b>|\&x/" s.csv >odd.csv && patchbench import odd.csv &&
	exits 1 gate --junit gate.xml --format markdown && has out "&lt;b&gt;\|&amp;x" &&
	test "$(xmllint --xpath "string(//testcase[failure]/@classname)" gate.xml)" = "<b>|&x"
'

test_expect_success 'the arithmetic agrees with SciPy' '
	/usr/bin/python3 "$TOP/tests/check-against-scipy.py"
'

test_expect_success 'samples of the counted clock get its threshold, whatever their machine is called' '
	sed "s/,counted,/,mine,/" "$TOP/tests/databases/1-counts.csv" >mine.csv && exits 0 import mine.csv && holds ".setup.clock == \"counted\""
'

test_done
