#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The changed lines choose among the microbenchmarks'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# searches STATUS PATCH: in one case, which the plain guest kernel can run.
searches() {
	exits "$1" run --gate "$VARIANTS/$2.patch" --cell case=micro-disk-cache
}

test_expect_success 'a delay in discards fails under that workload, and its line and its loop are named' '
	searches 1 slow-discard && is_mail_ready out && grep -E "null_blk/main.c:[0-9]+ ran 128 times: udelay\(20\);" out &&
	grep "^  delay_" out && has out "--set workload.name=discard-4k" &&
	holds "row(\"ops_per_s\"; \"name=discard-4k\$\") | .gate == \"fail\" and (1e6 / .value - 1e6 / .baseline_value | . > 19 and . < 22)" &&
	holds "row(\"disk_requests_per_io\"; \"name=discard-4k\$\") | .value == 1 and .gate == \"pass\"" &&
	holds "[.coverage[\"slow-discard\"][].state] == [\"same code\", \"ran\", \"ran\"]"
'

test_expect_success 'coverage and the HTML report have the diff, from the database alone' '
	env PATCHBENCH_CACHE=/nonexistent patchbench coverage >out && grep -E "^ *ran +[0-9]+ +[0-9]+ +\+ +udelay\(20\); .*discard-4k" out &&
	exits 0 report --format html && has out "udelay(20);" && has out "; the changed lines ran in "
'

test_expect_success 'the line is marked for a pull request, and for a merge request' '
	exits 1 gate --format github && grep -E "^::error file=drivers/block/null_blk/main.c,line=[0-9]+,title=Regression::.*discard-4k" out &&
	exits 1 gate --format gitlab && jq -e "any(.severity == \"critical\" and .location.path == \"drivers/block/null_blk/main.c\")" out
'

test_expect_success 'its pack measures the same cells, with no search' '
	patchbench report --format json | jq -c "[.setup.cells[].name]" >cells && exits 0 pack slow.pack &&
	exits 1 run --from slow.pack && ! grep "looking for" err && holds "[.setup.cells[].name] == $(cat cells)"
'

test_expect_success 'a delay behind a condition that nothing meets is inconclusive, and the baseline is remembered' '
	searches 3 never-met && ! grep "once on the baseline" err && has out "1 changed line of never-met did not run" &&
	has err "no workload runs these lines of never-met: drivers/block/null_blk/main.c:" && test "$(wc -l <err)" -lt 15 &&
	patchbench gate --format github | grep "^::warning file=.*,title=Lines not seen::No workload ran" &&
	has out "gets past \"if (blk_rq_bytes(bd->rq) == 77 * 512)\" in null_queue_rq()" &&
	holds "[.coverage[\"never-met\"][].state] == [\"same code\", \"ran\", \"not run\"]"
'

test_expect_success 'a patch that compiles to the same code passes with no boot' '
	searches 0 comment-only && holds ".rows == [] and .coverage[\"comment-only\"][0].state == \"same code\""
'

# The heap is another after fio, which once made a baseline that had skipped it look 1.5% dearer.
test_expect_success 'a microbenchmark is reused only where the same cells came before it' '
	reused_with() {
		exits 0 run "$VARIANTS/one-line.patch" --experiment micro --set device.type=null_blk --set "matrix.name=$1" --rounds 2 --db course.db &&
		sqlite3 course.db "SELECT DISTINCT cell FROM measurements m JOIN observations o ON o.measurement = m.id
			WHERE subject = \"reused from\" AND run = (SELECT max(id) FROM runs)" | xargs >reused
	} &&
	reused_with "direct-read-4k uring-read-batch" && reused_with "direct-write-4k uring-read-batch" && ! grep name reused &&
	reused_with "direct-read-4k direct-write-4k" && test "$(cat reused)" = name=direct-read-4k &&
	test "$(sqlite3 course.db "SELECT count(*) FROM measurements WHERE run = 3")" = 8 &&
	reused_with "direct-read-4k direct-write-4k" && test "$(cat reused)" = "name=direct-read-4k name=direct-write-4k"
'

test_expect_success 'the disk gets what the operations ask, on files and on two CPUs' '
	exits 0 run baseline --experiment micro --machine counted-smp --rounds 1 --set device.type=null_blk --set device.stack=ext4 \
		--set "matrix.name=direct-read-64k read-warm-512" &&
	holds "row(\"disk_bytes_per_io\"; \"direct\").value / 65536 | . >= 1 and . < 1.05" &&
	holds "row(\"disk_requests_per_io\"; \"warm\").value | below(0.01)"
'

test_done
