#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Lines of fio and modprobe as they are posted, and the jobs of the robot'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

tiny_kernel 6.1
mkdir -p linux-6.1/fs/xfs && echo x >linux-6.1/fs/xfs/a.c && git -C linux-6.1 add . && git -C linux-6.1 commit -qm xfs
printf -- '--- a/fs/xfs/a.c\n+++ b/fs/xfs/a.c\n@@ -1 +1 @@\n-x\n+y\n' >xfs.patch

plans() {
	status=$1 && shift && exits "$status" run --dry-run --kernel linux-6.1 "$@"
}

# pastes STATUS LINE [OPTIONS]
pastes() {
	status=$1 && line=$(printf '%b' "$2") && shift 2 && plans "$status" baseline --fio "$line" "$@"
}

commands() {
	grep '^  fio --' out
}

test_expect_success 'a line and its modprobe make the job and the device, and the runtime is shortened' '
	pastes 0 "fio --name=t --filename=/dev/nullb0 --rw=randwrite --bs=64k --ioengine=libaio --iodepth=16 --numjobs=2 --direct=1 --runtime=30 --time_based" \
		--modprobe "# modprobe null-blk submit_queues=48 irqmode=0 nr_devices=1 gb=250" && has out "--cpus_allowed_policy=split" &&
	commands | sed "s/ --cpus_allowed[^ ]*//g" >plain && test "$(wc -l <plain)" = 1 &&
	has out "--ioengine=libaio --direct=1 --rw=randwrite --bs=64k --runtime=100ms --time_based=1 --iodepth=16 --numjobs=2" &&
	has out "null_blk; 2/0/0" && has out "null_blk.irqmode = 0" && has err "runtime = 30 is shortened" && has err "io_queues=48 is lowered to 2"
'

test_expect_success 'it is the same however it was posted' '
	for line in "> > \$ sudo /usr/bin/fio -name=t -filename=/dev/\$DEV -rw=randwrite -bs=64k \\\\\r\n> >\t-ioengine=libaio -iodepth=16 -numjobs=2 -direct=1 | grep IOPS" \
		"[root@box ~]# perf stat -o fio.txt fio --nam t --filename \"/dev/nullb0\" --readw randwrite --blocksize=64k\n--ioeng=libaio --iodepth 16 --numj=2 --direct=1 --output=x 2>&1 &" \
		"--filename=/dev/nullb0\302\240--rw=randwrite \342\200\223bs=64k --ioengine=\342\200\234libaio\342\200\235 --iodepth=16 --numjobs=2 --direct=1 --runtime=\$T;"; do
		pastes 0 "$line" && commands | cmp plain - || return 1
	done
'

test_expect_success 'a file name only says what kind of device was meant' '
	for pair in /dev/sda:scsi_debug /dev/nvme3n1p2:NVMe /dev/md127:raid1 /dev/zram1:zram /dev/vdb:null_blk /home/me/disk.img:ext4; do
		pastes 0 "fio --name=a --filename=${pair%:*} --size=1g" && grep -i "^  [^-]*${pair#*:}" out && ! grep -F "=${pair%:*}" out || return 1
	done &&
	plans 0 xfs.patch --fio "fio --name=a --directory=/mnt --size=1m" && test "$(commands | wc -l)" = 1 && has out --directory=/run/patchbench-xfs-0 &&
	pastes 0 "fio --name=/dev/nullb0 --hipri --ioengine=io_uring --direct=1" && has out "null_blk; 1/0/1"
'

test_expect_success 'each line has its own cells, on its own device' '
	pastes 0 "fio --name=a --filename=/dev/ram0 --rw=write" --fio "fio --name=a --filename=/dev/nullb0 --name=b --stonewall --filename=/dev/nullb0" &&
	test "$(grep ^cell out | xargs)" = "cell job=a;case=brd cell job=a-2;case=null_blk cell job=b;case=null_blk"
'

test_expect_success 'what the guest lacks is lowered or left out, and what it has is kept' '
	pastes 0 "taskset -c 1 fio --name=a --filename=/dev/nullb0" --machine counted-smp && has out --cpus_allowed=1 &&
	pastes 0 "numactl -N 1 --membind=1 fio --name=a --filename=/dev/nullb0" --machine qemu-2node && has out --numa_mem_policy=bind:1 &&
	pastes 0 "taskset ff00 fio --name=a --filename=/dev/nullb0 --numjobs=72 --bs=1m --iodepth=256 --ioengine=libaio --direct=1" &&
	has err "cpumask=0xff00 is left out" && has out "--numjobs=8 --iodepth=16"
'

test_expect_success 'a line of t/io_uring has the defaults of that program' '
	exits 0 run baseline --print-experiment --fio "taskset -c 0 t/io_uring -d16 -b 512 -X1 /dev/nullb0 /dev/nullb1" &&
	has out "type = t-io_uring" && has out "device.poll_queues = 1 device.count = 2" && has err "-X1 is left out" &&
	pastes 2 "t/io_uring -u1 /dev/ng0n1" && has err "-u1 cannot be measured"
'

test_expect_success 'what cannot be run is refused with its cause, and no shell reads it' '
	pastes 2 "fio --name=a --rw=\$MODE" && has err "rw=\${MODE}: no shell reads this" && pastes 2 "fio --name=a --io=1" && has err "--io could be any of" &&
	pastes 2 "fio mine.fio" && has err "--set fio.job=FILE" && pastes 2 "fio --name=a --exec_prerun=\"touch made\"" && pastes 2 "fio --name=a --bs=\"\$(touch made)\"" &&
	pastes 2 "fio --name=a --bs=\"4k\ninclude /etc/passwd\"" && pastes 2 "fio --name=\"a" && pastes 2 "dd if=/dev/zero" && ! test -e made &&
	plans 2 baseline --modprobe "null_blk" --modprobe brd && has err "both null_blk and brd" &&
	echo "fio --name=a --rw=read" >line.txt && plans 2 baseline --set fio.job=line.txt && has err "line.txt:1: this is a command line"
'

test_expect_success 'no part of a line is dropped in silence' '
	pastes 0 "/usr/bin/taskset -c 0 ionice -c3 fio --name=a --filename=/dev/nullb0 2> /dev/null --rw=write # was: 8k" --modprobe "null_blk irqmode=2 # slow" &&
	has out --rw=write && has out --cpus_allowed=0 && has out "irqmode = 2" && has err "ionice is left out" &&
	pastes 2 "fio --name=a --rw=read & fio --name=b --rw=write" && has err "several commands" && pastes 2 "fio --readonly --name=a --rw=randrw" &&
	pastes 2 "fio --name=a --filename=/dev/nullb0 --name=b --filename=/dev/nullb1" && has err "different disks" &&
	pastes 0 "fio --name=a --directory=/mnt --size=10% --offset=1m" && has err "each job gets 1 file" && ! grep -F % out
'

test_expect_success 'the workload in a mail is offered as a flag that works' '
	{ printf "Subject: x\n\nTested with:\n\n  fio --name=m --directory=/mnt \\\\\n    --rw=write --bs=8k\n\nIt is faster.\n---\n" && cat xfs.patch; } >line.patch &&
	{ printf "Subject: x\n\n  [global]\n  bs=8k\n\n  [m]\n  directory=/mnt\n  rw=write\n\nIt is faster.\n---\n" && cat xfs.patch; } >file.patch &&
	for patch in line.patch file.patch; do
		exits 0 run $patch --print-experiment && line=$(sed -n "s/.*add --fio .\(.*\).$/\1/p" err) &&
		plans 0 $patch --fio "$line" && has out "--rw=write --bs=8k" && ! grep "has a workload" err || return 1
	done
'

test_expect_success 'jobs get files of their own on a filesystem, and never beside a file of the user' '
	printf "[global]\nsize=1g\nnr_files=2\nfallocate=none\n[w]\nrw=write\ndirectory=/data\nnumjobs=4\n" >own.fio &&
	plans 0 xfs.patch --set fio.job=own.fio --cell case=xfs && has out "--nrfiles=2 --fallocate=none" && has out "--filesize=16777216" &&
	has out "--directory=/run/patchbench-xfs-0 --allow_file_create=1 --unlink=1" && has err "each job gets 2 files of 16384k" &&
	reserve_this_host && truncate -s 64M disk && printf "[machine]\ntype = local\n[device]\npath = $PWD/disk\ndisposable = yes\n" >local.ini && : >none.ini &&
	exits 0 run running --dry-run --machine ./local.ini --experiment ./none.ini --set fio.job=own.fio && ! grep -e --directory -e create=1 out &&
	has err "meant for a filesystem" && exits 2 run running --dry-run --machine ./local.ini --experiment ./none.ini --set fio.engine=filecreate
'

test_expect_success 'a job of the robot is scaled, and what cannot be had is left out' '
	cat >job.yaml <<-\END &&
		---
		:#! jobs/a.yaml:
		suite: fio-basic
		fs: [xfs, ext2]
		nr_task: 200%
		runtime: 300s
		fio-setup-basic:
		  rw: randwrite
		  ioengine: [io_uring, sync, cpuio]
		  test_size: 128G
		commit: {deep: {deeper: 1}}
		---
		fs: ext4
		fs2: nfsv4
		fio-setup-basic: {direct: direct, bs: 1M}
	END
	plans 0 baseline --experiment job.yaml --cell device.stack=xfs && test "$(commands | wc -l)" = 2 && commands | grep "io_uring.*iodepth=32" &&
	has out "--numjobs=2" && has out "--filesize=67108864" && has err "job.yaml:4: fs: ext2 is left out" && has err "job.yaml:9: ioengine: cpuio is left out" &&
	exits 0 run baseline --experiment job.yaml --print-experiment && has out "device.stack = ext4+nfs" && has out "direct = 1" &&
	printf "suite: fxmark\nfs: btrfs\nfxmark:\n  test: MRDL\n" >other.yaml && plans 2 baseline --experiment other.yaml &&
	has err "case=micro-btrfs;name=readdir-large" && printf "a: 1\n b: [\n" >bad.yaml && plans 2 baseline --experiment bad.yaml && has err "bad.yaml:2: this is no YAML"
'

test_expect_success 'an experiment is printed with no tool installed' '
	env PATH=/nonexistent "$PATCHBENCH_BUILD/patchbench" run baseline --set device.stack=xfs --print-experiment >out && has out "[matrix]"
'

test_done
