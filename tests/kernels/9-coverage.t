#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The default gate finds the workload that runs a changed line'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/kernels.sh
. "$TOP/tests/kernels/kernels.sh"
# shellcheck source=tests/kernels/edits.sh
. "$TOP/tests/kernels/edits.sh"

use_linux 7.3

# A file, a function that 4k random I/O never calls, and the workloads that do.
cat >edits <<'END'
block/genhd.c diskstats_show proc-diskstats
fs/xfs/xfs_symlink.c xfs_symlink symlink
fs/overlayfs/copy_up.c ovl_do_copy_up overlay-copy-up
END

test_expect_success 'the files are unpacked' '
	unpack $(cut -d " " -f 1 edits) drivers/scsi/sg.c
'

for line in $(tr " " : <edits); do
	IFS=: read -r file function workload <<-END
		$line
	END
	test_expect_success "5000 instructions in $function fail under $workload" '
		with_nops $file $function 5000 >edit.patch && runs 1 --gate edit.patch &&
		holds "any(row(\"kernel_insns_per_io\"; \"name=$workload\"); .gate == \"fail\")" && holds ".coverage.edit[].state == \"ran\""
	'
done

# The first patch is to the kernel's image, so all workloads have run on the baseline.
test_expect_success 'the microbenchmarks run their share of the functions' '
	python3 "$TOP/tests/kernels/share-of-functions.py" "$(built_kernel)" fs/iomap fs/ext4 fs/btrfs block fs/xfs >shares &&
	sed "s/^/# /" shares >&9 && for least in fs/iomap=75 fs/ext4=55 fs/btrfs=45 block=40 fs/xfs=35; do
		test "$(sed -n "s|^${least%=*}: .* without tracepoints \([0-9]*\)%.*|\1|p" shares)" -ge "${least#*=}" || return 1
	done
'

test_expect_success 'a driver that is not built is turned on for both sides, and its line is then not run' '
	with_nops drivers/scsi/sg.c sg_open 1 >edit.patch && runs 3 --gate edit.patch && has err "both sides get CHR_DEV_SG=m" &&
	holds ".coverage.edit[].state == \"not run\""
'

test_done
