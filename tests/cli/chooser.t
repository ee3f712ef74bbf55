#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The experiment that a patch chooses, and what flags do to it'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

PATCHBENCH_CACHE=$(mktemp -d)
cleanup rm -rf "$PATCHBENCH_CACHE"

# touching FILE...: the patch p.patch, which adds a line to each.
touching() {
	for file; do printf -- '--- a/%s\n+++ b/%s\n@@ -1 +1,2 @@\n x\n+y\n' "$file" "$file"; done >p.patch
}

# chooses CASES FILE...
chooses() {
	cases=$1
	shift
	touching "$@" && exits 0 run p.patch --gate --print-experiment && grep -qx "case = $cases" out
}

# cells FILES [OPTIONS]: lists those of a patch to the files in "cells".
cells() {
	files=$1
	shift
	for file in $files; do mkdir -p "linux-6.1/${file%/*}" && echo x >"linux-6.1/$file" || return; done
	# shellcheck disable=SC2086
	git -C linux-6.1 add . && git -C linux-6.1 commit -qm files --allow-empty && touching $files &&
		exits 0 run p.patch --kernel linux-6.1 --dry-run "$@" && sed -n 's/^cell //p' out | sort >cells
}

test_expect_success 'a patch chooses by its files, also by those that the map does not name' '
	chooses raid1 drivers/md/raid1.c && has err "for drivers/md/raid1.c" && chooses raid10 drivers/md/raid10.c &&
	chooses dm-linear drivers/md/dm-table.c && chooses "xfs xfs-buffered" fs/xfs/libxfs/xfs_bmap.c &&
	chooses scsi drivers/scsi/scsi_lib.c && chooses bfq block/bfq-wf2q.c && chooses io-max block/blk-throttle.c &&
	chooses zram mm/zsmalloc.c
'

test_expect_success 'a flag beats the line of a case' '
	tiny_kernel 6.1 && mkdir linux-6.1/block && echo x >linux-6.1/block/bfq.c && git -C linux-6.1 add . && git -C linux-6.1 commit -qm bfq && touching block/bfq.c &&
	exits 0 run p.patch --gate --dry-run --kernel linux-6.1 --set queue.scheduler=bfq && has out "cell case=bfq;"
'

test_expect_success 'a case can leave cells out' '
	printf "[matrix]\ncase = deep\nqd = 1 32\n[case deep]\nexcept = qd=1\ndevice.type = null_blk\n" >deep.ini &&
	exits 2 run baseline --experiment deep.ini --print-experiment --cell qd=1 && has err "named like '\''case=deep;qd=32" &&
	exits 2 run baseline --experiment deep.ini --print-experiment --set matrix.qd=1 && has err "leave no cell"
'

test_expect_success 'the printed experiment plans the same cells, for every case of the map' '
	sed -n "/^\[files\]/,/^\[case/s/ = .*//p" "$TOP/configs/auto.ini" | sed "s/\*/x.c/" >files &&
	while read -r file; do mkdir -p "linux-6.1/${file%/*}" && echo x >"linux-6.1/$file" || return 1; done <files &&
	git -C linux-6.1 add . && git -C linux-6.1 commit -qm files && touching $(cat files) &&
	set -- run p.patch --kernel linux-6.1 --dry-run --set kconfig.MQ_IOSCHED_DEADLINE=y &&
	exits 2 "$@" && has err "kyber is not built; add --set kconfig.MQ_IOSCHED_KYBER=m" &&
	set -- "$@" --set kconfig.MQ_IOSCHED_KYBER=m && exits 0 "$@" && grep -A 3 ^cell out >chosen &&
	exits 0 run p.patch --print-experiment && mv out mine.ini &&
	exits 0 "$@" --experiment ./mine.ini && grep -A 3 ^cell out | cmp chosen - &&
	for name in $(sed -n "s/^\[case \(.*\)\]/\1/p" "$TOP/configs/auto.ini"); do has chosen "case=$name;" || return 1; done
'

test_expect_success 'with --gate, a variant keeps the gate that it names, and else its patch chooses' '
	mkdir own && cp "$VARIANTS/raid1-slower.patch" own && printf "[variant]\nexperiment = near-far\n" >own/variant.ini &&
	exits 0 run --gate ./own --print-experiment && has out "case = raid1-smp" &&
	echo "gate = many-disks" >>own/variant.ini && exits 0 run --gate ./own --print-experiment && has out "over four disks"
'

test_expect_success 'no flag swaps the choice for another, or drops the cells on two CPUs' '
	cells drivers/md/raid1.c --gate && mv cells chosen && grep -x "machine.cpus=2;case=raid1-smp" chosen &&
	for flag in --no-verify --full --set=machine.memory=2G --set=device.size=64M --experiment=auto --set=fio.bs=8k; do
		cells drivers/md/raid1.c "$flag" && cmp chosen cells || return 1
	done && cells drivers/md/raid1.c --machine qemu && has out "case=raid1;" && has out --runtime=2s &&
	cells drivers/md/raid1.c --machine qemu --full && has out --runtime=60s
'

test_expect_success 'one more file only adds cells' '
	cells block/blk-mq.c && test "$(wc -l <cells)" = 20 && test "$(grep -c "^machine.cpus=2;" cells)" = 4 && cat cells chosen | sort >both &&
	cells "block/blk-mq.c drivers/md/raid1.c" && cmp both cells && cells "drivers/md/raid1.c Documentation/md.rst" && cmp chosen cells &&
	cells "block/blk-mq.c drivers/md/raid1.c" --set matrix.rw=read && ! grep rand cells && test "$(grep -c "^machine.cpus=2;" cells)" = 5
'

test_expect_success '--cell narrows the choice, also by what is no axis of it' '
	cells block/blk-mq.c --cell "device.type=null_blk;rw=randread;hipri=0" && test "$(wc -l <cells)" = 2 &&
	cells drivers/md/raid1.c --cell "device.type=null_blk;rw=randread;hipri=0" && test "$(grep -c "^case=raid1;rw=randread" cells)" = 2 &&
	exits 2 run p.patch --print-experiment --cell device.type=nvme-tcp && has err "case=raid1" &&
	cells drivers/md/raid1.c --experiment gate --cell device.type=nvme-tcp && test "$(wc -l <cells)" = 8
'

test_expect_success 'a Makefile chooses for the objects that it names' '
	printf -- "--- a/drivers/block/Makefile\n+++ b/drivers/block/Makefile\n@@ -1 +1,2 @@\n x\n+CFLAGS_brd.o += -O1\n" >p.patch &&
	exits 0 run p.patch --gate --print-experiment && grep -x "case = brd" out && ! grep -F "[matrix core]" out &&
	sed -i "s/+1,2/+1,3/; \$a+ccflags-y += -O1" p.patch && exits 0 run p.patch --gate --print-experiment && grep -x "case = brd" out && has out "[matrix core]"
'

test_expect_success 'only zram is preconditioned for a patch that touches zones too' '
	touching drivers/block/zram/zram_drv.c block/blk-zoned.c && exits 0 run p.patch --print-experiment && grep -x "cases = zram zram-smp" out
'

test_expect_success 'a job file of the user beats all defaults' '
	printf "[t]\nrw=randwrite\nbs=64k\nioengine=libaio\niodepth=16\nnumjobs=2\ndirect=1\nruntime=30\ntime_based\n" >mail.fio &&
	for files in block/blk-mq.c fs/ext4/file.c; do
		cells $files --set fio.job=mail.fio && has err "runtime = 30 is shortened" && ! grep -e hipri -e io_uring -e bs=4k -e direct=0 out &&
		for option in rw=randwrite bs=64k ioengine=libaio iodepth=16 numjobs=2; do
			test "$(tr -d "\n" <out | grep -o -e "--$option" | wc -l)" = "$(wc -l <cells)" || return 1
		done
	done && exits 0 run baseline --kernel linux-6.1 --dry-run --machine qemu --set fio.job=mail.fio && has out --runtime=30s && has out --bs=64k && ! grep hipri out
'

test_expect_success 'jobs that run together have one scheduler' '
	printf "[global]\nioengine=io_uring\ndirect=1\n[a]\nrw=randread\n[b]\nrw=randread\nioscheduler=kyber\n" >two.fio &&
	exits 2 run baseline --print-experiment --set fio.job=two.fio && has err "two.fio:8: jobs that run together have one scheduler"
'

test_expect_success 'an error about a key that is in its right section stays as it is' '
	exits 2 run baseline --print-experiment --set device.type=zram --set device.latency=10us && ! grep "belongs in" err
'

test_done
