#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The tally on a known program, cells with several CPUs, and how their counts vote'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# qemu_with OLD NEW: the real QEMU, with that change to each of its arguments.
qemu_with() {
	mkdir -p bin && cat >bin/qemu-system-x86_64 <<-END && chmod +x bin/*
		#!/bin/bash
		exec $(command -v qemu-system-x86_64) "\${@/$1/$2}"
	END
}

# counts METRIC:BASELINE:VARIANT...: four rounds of a cell on several CPUs. A side is a figure, or one for each round.
counts() {
	{
		echo machine,variant,round,metric,value,missing
		for round in 1 2 3 4; do
			for variant in baseline fix; do echo "counted,$variant,$round,iops,,\"the CPUs take turns on one clock, so only counts are given\""; done
			printf '%s\n' "$@" | awk -F : -v round=$round 'function now(side) { return split(side, each, ",") > 1 ? each[round] : side } {
				print "counted,baseline," round "," $1 "," now($2) * (1 + round / 5000) ","
				print "counted,fix," round "," $1 "," now($3) * (1 + (5 - round) / 5000) "," }'
		done
	} >counts.csv && patchbench import counts.csv --paired
}

test_expect_success 'this QEMU counts the known program rightly, even where freed memory is overwritten' '
	(export MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 && exits 0 doctor) && has out "the tally counts a known program rightly" &&
	has out "the NVMe drive keeps the counted clock"
'

test_expect_success 'a drive that takes another time is refused, and the tally stays' '
	qemu_with known:0:1000: known:0:1200: && (PATH=$PWD/bin:$PATH &&
	exits 0 doctor && has out "nvme-pci cannot be counted" && has out "ns of latency where there are" && has out "counts a known program rightly" &&
	exits 4 run baseline --experiment "$TOP/tests/drive.ini" && has err "nvme-pci cannot be counted")
'

test_expect_success 'one that counts wrongly is not believed' '
	qemu_with nodes=2 nodes=1 && (PATH=$PWD/bin:$PATH &&
	exits 0 doctor && has out "the tally counts only one CPU" && has out "it counted 0 moves between nodes where there are 4" &&
	exits 4 run baseline --machine counted-smp --experiment "$TOP/tests/quick.ini" && has err "several counted CPUs cannot be measured" &&
	exits 4 run --gate baseline --kernel "$(tiny_kernel 6.1 && echo linux-6.1)" && has err "the cells on several CPUs were not measured") &&
	qemu_with cpus= none= && (PATH=$PWD/bin:$PATH && exits 0 doctor && has out "there is no tally")
'

test_expect_success 'only the CPUs and nodes of a guest can vary, up to the limit' '
	exits 2 run baseline --machine counted --dry-run --set "matrix.machine.memory=1G 2G" && has err "machine.memory cannot vary" &&
	exits 2 run baseline --machine counted --dry-run --set "matrix.machine.cpus=1 9" && has err "at most 8 CPUs" &&
	exits 2 run baseline --machine counted-smp --experiment zero-out --dry-run && has err "give no times"
'

test_expect_success 'all moves vote, and so do those in the changed functions, whether or not a line was added' '
	counts line_moves_per_io:170:172 changed_line_moves_per_io:3:5 && exits 1 gate &&
	counts line_moves_per_io:170:170 changed_line_moves_per_io:3:3.9 added_line_moves_per_io:0:0 && exits 1 gate &&
	counts line_moves_per_io:170:190 changed_line_moves_per_io:5:3 && exits 1 gate &&
	counts line_moves_per_io:170:170 changed_line_moves_per_io:3:3.1 && exits 0 gate
'

test_expect_success 'ten times the moves fail, however far the boots of the baseline stray' '
	counts line_moves_per_io:5,12,6,11:80,90,85,88 changed_line_moves_per_io:0:0 && exits 1 gate &&
	counts line_moves_per_io:5,12,6,11:5.5,12.5,6.5,11.5 && exits 0 gate
'

test_expect_success 'a loss that is shown fails, though it is less than the boots stray' '
	counts kernel_insns_per_io:4600,5400,4600,5400:5100,5910,5105,5900 && exits 1 gate &&
	counts kernel_insns_per_io:4600,5400,4600,5400:4700,5300,4550,5450 && exits 0 gate
'

test_expect_success 'what is unclear does not pass' '
	counts line_moves_per_io:10:10 changed_line_moves_per_io:3:3,33,3,3 added_line_moves_per_io:0:0 && exits 3 gate &&
	holds "row(\"changed_line_moves_per_io\") | .verdict == \"unclear\" and .gate == \"inconclusive\""
'

test_expect_success 'a variant has the same votes whichever others are in the run' '
	counts line_moves_per_io:10:11,13.2,12,12.8 && exits 0 report --format json --metrics line_moves_per_io && cp out alone.json &&
	for other in $(seq 20); do sed -n "s/^counted,fix,/counted,other$other,/p" counts.csv; done | cat counts.csv - >many.csv &&
	patchbench import many.csv --paired && holds "row(\"line_moves_per_io\").gate == $(jq ".rows[0].gate" alone.json)" &&
	holds "row(\"line_moves_per_io\").gate == \"fail\""
'

test_expect_success 'a run that lacks some of its cells does not pass' '
	counts line_moves_per_io:1:1 && exits 0 gate &&
	sqlite3 results.db "UPDATE runs SET setup = json_set(setup, char(36) || '\''.lacks'\'', json_array('\''no tally here'\''))" &&
	exits 3 gate && has out "INCONCLUSIVE: no tally here"
'

test_expect_success 'a count near 0 has an absolute threshold, and a large one a relative one' '
	counts line_moves_per_io:0.1:0.4 ipis_per_io:0:0.01 locked_ops_per_io:15:16 && exits 0 gate &&
	counts line_moves_per_io:0.1:0.7 && exits 1 gate && exits 1 gate --metrics iops &&
	counts line_moves_per_io:5.7:6.6 && exits 0 gate && counts line_moves_per_io:5.7:7.6 && exits 1 gate &&
	counts line_moves_per_io:170:174 && exits 0 gate && counts line_moves_per_io:170:177 && exits 1 gate &&
	counts line_moves_per_io:1:1 kernel_insns_per_io:5000:5100 && exits 1 gate
'

test_expect_success 'more IPIs for fewer line moves are a trade, but only if they are of like size' '
	counts line_moves_per_io:40:20 ipis_per_io:0:1 && exits 3 gate && has out "a trade, more IPIs/IO for fewer line moves/IO" &&
	counts line_moves_per_io:40:39.5 ipis_per_io:0:1 && exits 1 gate &&
	counts line_moves_per_io:0.4:40 kernel_insns_per_io:5000:4940 && exits 1 gate
'

test_expect_success 'without a tally nothing is explained, and nothing is shown to have run' '
	counts line_moves_per_io:1:1 && exits 2 explain && has err "has no tally" &&
	exits 3 gate --require-reached && has out "needs a tally"
'

test_done
