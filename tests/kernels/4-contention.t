#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The default gate, with no flag but --gate, on patches that share a line and on those that are harmless'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/kernels.sh
. "$TOP/tests/kernels/kernels.sh"
# shellcheck source=tests/kernels/edits.sh
. "$TOP/tests/kernels/edits.sh"

use_linux 7.3

# The gate's status, a file, a function, and what is done there. After the first six, none costs 0.5%.
# New code or data that nothing uses has not run, so it is inconclusive. So is btrfs_submit_bio(), which was inlined only for repairs.
cat >edits <<'END'
1 fs/xfs/xfs_file.c xfs_file_read_iter atomic
1 drivers/scsi/scsi_lib.c scsi_queue_rq atomic
1 block/bfq-iosched.c bfq_insert_requests atomic
1 fs/xfs/xfs_file.c xfs_file_read_iter helper
1 drivers/scsi/scsi_lib.c scsi_queue_rq helper
1 block/bfq-iosched.c bfq_insert_requests helper
0 fs/btrfs/file.c btrfs_file_read_iter goto
0 fs/btrfs/file.c btrfs_do_write_iter nop
0 fs/btrfs/direct-io.c btrfs_direct_write nop
0 fs/btrfs/inode.c btrfs_finish_one_ordered nop
0 fs/xfs/xfs_file.c xfs_file_read_iter nop
0 fs/ext4/file.c ext4_file_write_iter nop
0 drivers/scsi/scsi_lib.c scsi_queue_rq nop
0 block/bfq-iosched.c bfq_insert_requests nop
0 drivers/block/loop.c loop_queue_rq nop
0 drivers/nvme/host/tcp.c nvme_tcp_queue_rq nop
3 fs/btrfs/bio.c btrfs_submit_bio noinline
0 fs/btrfs/direct-io.c lock_extent_direct noinline
3 fs/xfs/xfs_file.c xfs_ilock_iocb code
0 fs/ext4/file.c ext4_dio_read_iter noinline
0 drivers/scsi/scsi_lib.c scsi_dev_queue_ready noinline
0 drivers/scsi/scsi_lib.c scsi_host_queue_ready noinline
0 drivers/scsi/scsi_lib.c scsi_dec_host_busy __always_inline
3 drivers/scsi/scsi_lib.c scsi_dispatch_cmd data
0 block/bfq-iosched.c bfq_add_request noinline
0 block/bfq-iosched.c bfq_update_peak_rate noinline
0 block/bfq-iosched.c bfq_completed_request __always_inline
0 drivers/md/raid1.c wait_read_barrier noinline
0 drivers/md/raid1.c _wait_barrier __always_inline
3 drivers/md/raid1.c raid1_read_request data
0 drivers/md/dm.c alloc_io noinline
0 drivers/md/dm.c dm_io_acct __always_inline
0 drivers/block/loop.c loop_queue_work noinline
0 drivers/block/null_blk/main.c nullb_complete_cmd noinline
0 drivers/nvme/host/core.c nvme_setup_rw noinline
0 block/blk-mq.c blk_account_io_start noinline
END

# edit FILE FUNCTION KIND
edit() {
	case $3 in
	atomic) with_shared_atomic "$1" "$2" ;;
	helper) with_statement "$1" "$2" "extern void __module_get(struct module *), module_put(struct module *); __module_get(THIS_MODULE); module_put(THIS_MODULE)" ;;
	goto) changed "$1" -v name="$2" '$0 ~ name "\\(.*[^;]$" { found = 1 } found && sub(/return ret;/, "goto out;") { }
		found && sub(/return filemap/, "ret = filemap") { $0 = $0 "\nout:\n\treturn ret;"; found = 0 } { print }' ;;
	nop) with_nops "$1" "$2" 1 ;;
	code) with_last_line "$1" 'static __used void moves_code(void) { asm volatile(".rept 392; nop; .endr"); }' ;;
	data) with_last_line "$1" 'static __used char moves_bss[104], moves_data[104] = { 1 };' ;;
	*) with_attribute "$1" "$2" "$3" ;;
	esac
}

test_expect_success 'the files are unpacked' '
	unpack $(cut -d " " -f 2 edits)
'

for line in $(tr " " : <edits); do
	IFS=: read -r wanted_status file function kind <<-END
		$line
	END
	test_expect_success "$kind in $function gives status $wanted_status" '
		edit $file $function $kind >edit.patch && runs $wanted_status --gate edit.patch
	'
done

test_expect_success 'a shared atomic, a global lock and false sharing fail, each under its name' '
	runs 1 --gate "$VARIANTS/shared-atomic.patch" "$VARIANTS/global-lock.patch" "$VARIANTS/false-sharing.patch" &&
	has out "True sharing of all_requests in null_queue_rq" && has out "True sharing of request_lock in null_queue_rq" &&
	has out "False sharing of requests_of_cpu in null_queue_rq"
'

test_expect_success 'the same counters pass when they are padded' '
	runs 0 --gate "$VARIANTS/padded-counters.patch"
'

test_done
