#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='A scan of 60 commits over five subsystems'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/kernels.sh
. "$TOP/tests/kernels/kernels.sh"
# shellcheck source=tests/kernels/edits.sh
. "$TOP/tests/kernels/edits.sh"

use_linux 7.3

# functions FILE NAME...
functions() {
	file=$1
	shift
	for name in "$@"; do echo "$file $name"; done
}

{ functions fs/ext4/namei.c ext4_create ext4_rename ext4_link ext4_unlink ext4_symlink ext4_rmdir ext4_add_entry ext4_add_nondir ext4_delete_entry &&
	functions fs/ext4/file.c ext4_file_read_iter ext4_file_write_iter ext4_file_open ext4_release_file; } >ext4
{ functions fs/xfs/xfs_iops.c xfs_vn_unlink xfs_vn_lookup xfs_vn_link xfs_vn_rename xfs_vn_getattr xfs_vn_symlink xfs_generic_create xfs_vn_mkdir &&
	functions fs/xfs/xfs_file.c xfs_file_read_iter xfs_file_write_iter xfs_file_fsync xfs_file_open xfs_file_fallocate; } >xfs
{ functions fs/btrfs/inode.c btrfs_unlink btrfs_create btrfs_link btrfs_getattr btrfs_symlink btrfs_rmdir btrfs_setattr btrfs_real_readdir btrfs_rename2 &&
	functions fs/btrfs/file.c btrfs_file_read_iter btrfs_sync_file btrfs_file_open btrfs_fallocate; } >btrfs
functions drivers/scsi/scsi_lib.c scsi_complete scsi_end_request scsi_io_completion scsi_prepare_cmd scsi_init_command scsi_queue_rq scsi_alloc_sgtables \
	scsi_dispatch_cmd scsi_mq_get_budget scsi_device_unbusy scsi_dev_queue_ready scsi_host_queue_ready scsi_dec_host_busy >scsi
functions drivers/md/raid1.c raid1_write_request raid1_make_request raid1_end_read_request raid1_end_write_request read_balance raid_end_bio_io \
	r1_bio_write_done close_write raid1_read_request flush_bio_list raid1_unplug free_r1bio call_bio_endio >raid1
paste -d '\n' ext4 xfs btrfs scsi raid1 >functions

# Most commits add one instruction, and every seventh a comment. Three are slow, and the 45th undoes one of those.
add_commits() {
	for number in $(seq "$1" "$2"); do
		read -r file function <<-END
			$(sed -n "${number}p" functions)
		END
		case $number in
		16) with_nops "$file" "$function" 3000 ;;
		29) with_nops "$file" "$function" 600 ;;
		45) git -C linux show -R --format= HEAD~15 ;;
		52) with_nops "$file" "$function" 800 ;;
		7 | 14 | 21 | 28 | 35 | 42 | 49 | 56) with_last_line "$file" "/* remark $number */" ;;
		*) with_nops "$file" "$function" 1 ;;
		esac >edit.patch && git -C linux apply ../edit.patch && git -C linux commit -qam "change $number" || return
	done
}

scans() {
	(cd linux && exec patchbench scan good..main --kernel "$source" --db ../results.db --mail ../outbox --format json >../out 2>../err)
}

samples() {
	sqlite3 results.db "SELECT count(*), total(value) FROM samples_v1 WHERE run <= $1"
}

test_expect_success 'the history is made' '
	unpack $(cut -d " " -f 1 functions) && git init -q -b main linux && git -C linux add . && git -C linux commit -qm base &&
	git -C linux tag good && add_commits 1 60
'

test_expect_success 'a scan that is killed in its third step keeps what it has measured' '
	{ scans & } && scanning=$! &&
	timeout 7200 sh -c "until test \"\$(sqlite3 results.db \"SELECT max(run) FROM samples_v1\" 2>/dev/null)\" = 3; do sleep 1; done" &&
	pkill -KILL -P $scanning && test_expect_code 137 wait $scanning && samples 2 >before && cp err first.err
'

test_expect_success 'it goes on, and names the three and no other' '
	test_expect_code 1 scans && cat err out && samples 2 | cmp before - && ! grep "60 commits together" err &&
	jq -e "[.commits[] | select(.verdict == \"failed\").subject] == [\"change 16\", \"change 29\", \"change 52\"] and .together == []" out &&
	has out "from ext4_unlink()" && has out "from scsi_queue_rq()" && has out "from xfs_file_fsync()" && test "$(ls outbox | wc -l)" = 3
'

test_expect_success 'a step of fewer cells takes the kernels that are there' '
	for run in $(sqlite3 results.db "SELECT id FROM runs"); do
		patchbench report $run --db results.db --format json | jq -r ".setup.variants[] | [.name, .kernel.identity] | @tsv"
	done | sort -u >kernels && test -s kernels && cut -f 1 kernels | uniq -d >twice && test_must_be_empty twice
'

test_expect_success 'with five more commits, it measures only those' '
	add_commits 61 65 && test_expect_code 1 scans && cat err && grep measuring err >steps && grep "5 commits together" steps &&
	! git -C linux log --format=%H good..HEAD~5 | cut -c 1-12 | grep -f - steps
'

test_done
