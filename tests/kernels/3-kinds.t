#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Every device, layer and shipped experiment, and a slower patch for each subsystem'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/kernels.sh
. "$TOP/tests/kernels/kernels.sh"
# shellcheck source=tests/kernels/edits.sh
. "$TOP/tests/kernels/edits.sh"

# The case that a file chooses, and a function there that each read passes.
cat >subsystems <<'END'
raid10 drivers/md/raid10.c raid10_make_request
raid5 drivers/md/raid5.c raid5_make_request
dm-linear drivers/md/dm.c dm_submit_bio
dm-crypt drivers/md/dm-crypt.c crypt_map
ext4 fs/ext4/file.c ext4_file_read_iter
xfs fs/xfs/xfs_file.c xfs_file_read_iter
btrfs fs/btrfs/file.c btrfs_file_read_iter
bfq block/bfq-iosched.c bfq_insert_requests
io-max block/blk-throttle.c __blk_throtl_bio
scsi drivers/scsi/scsi_lib.c scsi_queue_rq
loop drivers/block/loop.c loop_queue_rq
zram drivers/block/zram/zram_drv.c zram_submit_bio
ublk drivers/block/ublk_drv.c ublk_queue_rq
nvme-pci drivers/nvme/host/pci.c nvme_queue_rq
END

with_dead_code() {
	with_last_line "$1" 'static noinline __used void never_called(void) { asm volatile(".rept 3000; nop; .endr"); }'
}

# All cases of the map, as an experiment.
every_case() {
	sed -n '/^\[files\]/,/^\[case/s/ = .*//p' "$TOP/configs/auto.ini" | sed 's/\*/x.c/' |
		while read -r file; do printf -- '--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+x\n' "$file"; done >all.patch &&
		patchbench run all.patch --print-experiment
}

for version in ${LINUX_VERSIONS:-6.1 7.3}; do
	use_linux "$version"

	test_expect_success "$version: every case of the map keeps its data, and is measured" '
		every_case >all.ini && runs 0 baseline --experiment ./all.ini --rounds 1 --set matrix.rw=randrw --set matrix.qd/batch=4/1 --set fio.runtime=50ms &&
		test "$(grep -c "^\[case " all.ini)" -gt 35 && holds "row(\"ios\").value > 10" && holds ".gate.covered | test(\"read back intact\")"
	'

	test_expect_success "$version: the shipped experiments of the counted clock run" '
		for file in $(grep -l "^machine = counted" "$TOP"/configs/experiments/*.ini | grep -v /gate.ini) sqpoll; do
			runs 0 baseline --experiment "$file" --rounds 1 && is_mail_ready out || return 1
		done
	'

	test_expect_success "$version: dead code in all these subsystems moves no figure" '
		unpack $(cut -d " " -f 2 subsystems) &&
		while read -r _ file _; do with_dead_code "$file" || return 1; done <subsystems >dead.patch &&
		runs 0 --gate dead.patch --set gate.least_coverage=0 --cell "rw=randread;qd=32" && patchbench report --format json >dead.json
	'

	test_expect_success "$version: a shared atomic in each of them fails the gate, and shows in its cell on two CPUs" '
		while read -r _ file function; do with_shared_atomic "$file" "$function" || return 1; done <subsystems >atomics.patch &&
		runs 1 --gate atomics.patch --cell machine.cpus=2 &&
		for name in $(cut -d " " -f 1 subsystems); do
			holds "row(\"changed_line_moves_per_io\"; \"case=$name-smp\") | .value - .baseline_value > 0.25" || return 1
		done
	'

	for line in $(tr " " : <subsystems); do
		IFS=: read -r name file function <<-END
			$line
		END
		test_expect_success "$version: 5% more in $function fails the gate" '
			nops=$(jq "first(.rows[] | select(.metric == \"insns_per_io\" and (.cell | startswith(\"case=$name;\")))).baseline_value / 20 | round" dead.json) &&
			with_nops "$file" "$function" "$nops" >slower.patch && runs 1 --gate slower.patch --cell "rw=randread;qd=32" &&
			holds "row(\"insns_per_io\"; \"^case=$name;\").change_pct | . > 3 and . < 7"
		'
	done
done

# The page docs/threads.md has the figures.
use_linux 7.3
for name in bio-cache plug-by-queue ublk-batches; do
	test_expect_success "7.3: a posted change is measured again: $name" '
		runs 0 baseline --baseline "without-$name" --rounds 3 &&
		sed "s/^/# /" out >&9 && holds "any(row(\"iops\"); .verdict == \"better\" and .change_pct > 2) and all(row(\"iops\"); .verdict != \"worse\")"
	'
done

test_done
