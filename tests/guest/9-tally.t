#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Contention between counted CPUs, and where it comes from'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success 'false sharing fails the gate, which names the variable and the function' '
	exits 1 run --gate "$VARIANTS/false-sharing.patch" "$VARIANTS/padded-counters.patch" --cell "machine.cpus=2;case=queue-each" &&
	is_mail_ready out && has out "False sharing of requests_of_cpu in null_queue_rq" && has out ": WRITE_ONCE(requests_of_cpu[" && ! grep IOPS out &&
	holds "row(\"line_moves_per_io\") | (.baseline_value | below(1.5)) and (.value - .baseline_value - if .variant == \"false-sharing\" then 2 else 0 end | fabs < 0.25)" &&
	holds "row(\"iops\") | .value == null and .gate == null"
'

test_expect_success 'the same counters pass when they are padded' '
	exits 0 gate --variants padded-counters --require-reached && has out "that padded-counters changes" && ! grep "did not run" out &&
	holds ".reached[\"padded-counters\"] == [{name: \"null_queue_rq\", file: \"drivers/block/null_blk/main.c\", ran: true}]"
'

test_expect_success 'explain ranks the functions from the stored run' '
	env PATCHBENCH_CACHE=/nonexistent patchbench explain >out && is_mail_ready out &&
	test "$(grep -A 2 "^  kernel insns/IO" out | grep -c "^  null_queue_rq .* +[1-9]")" = 2 && test "$(grep -c "sharing of" out)" = 1
'

test_expect_success 'a setting of one cell is not given as that of all' '
	exits 0 run baseline --experiment gate --cell "machine.cpus=2;case=queue-each,shared-queue" --rounds 1 --no-verify &&
	has out "size=256M, null_blk.hw_queue_depth=2 (only shared-queue)"
'

test_expect_success 'a completion on another CPU takes IPIs, and every address has its name' '
	exits 0 run baseline --experiment gate --cell "machine.cpus=2;case=remote-completion" --rounds 1 &&
	holds "row(\"ipis_per_io\").value > 0.9 and row(\"line_moves_per_io\").value > 20" &&
	exits 0 show --evidence tally.functions && grep "^nvme_tcp_io_work nvme_tcp " out && ! grep "^(unknown)" out
'

test_expect_success 'a pack of cd18599 is repeated: a shared field is found among the moves of a network stack, and its line is quoted' '
	gzip <"$TOP/tests/databases/1-counts.pack.json" >old.pack && exits 1 run --from old.pack --rounds 4 &&
	is_mail_ready out && has out "beside the packed one" &&
	has out "True sharing of allocated memory in nvme_tcp_queue_rq" && has out "atomic_long_inc(&queue->ctrl->requests);" &&
	holds "row(\"line_moves_per_io\").gate != null and row(\"changed_line_moves_per_io\").gate == \"fail\""
'

test_done
