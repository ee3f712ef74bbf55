#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Job files of fio, as people have them'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

printf '[device]\ntype = null_blk\n' >null.ini

# plans STATUS LINES [OPTIONS]: a dry run of that job file.
plans() {
	printf '%b\n' "$2" >job.fio && status=$1 && shift 2 &&
		exits "$status" run baseline --dry-run --machine qemu --experiment ./null.ini --set fio.job=job.fio "$@"
}

test_expect_success 'options of files and logs are left out, each with a note' '
	plans 0 "[a]\nwrite_lat_log=x\nlog_avg_msec=5\nnrfiles=4\ndirectory=\${UNSET}\nunlink ; at the end\nfilename_format=f.\$jobnum" &&
	has err "job.fio:2: write_lat_log is left out" && has err "job.fio:6: unlink is left out" && ! grep -e _log -e nrfiles -e unlink out &&
	plans 2 "[a]\nrw=read\nexec_prerun=true" && has err "job.fio:3: fio'\''s '\''exec_prerun'\'' cannot be set"
'

test_expect_success 'variables are those of the machine under test, and arithmetic is done here' '
	plans 0 "[a]\nnumjobs=\$ncpus*2\nsize=1024*1024*\$mb_memory/8\nbs=\$pagesize\noffset=(2+1)*\$pagesize" --set machine.cpus=3 &&
	has out "--bs=4096" && has out "--numjobs=6 --size=134217728 --offset=12288" &&
	plans 2 "[a]\nsize=\$ncpus*2m" && has err "job.fio:2: size = \$ncpus*2m: this cannot be worked out" &&
	plans 2 "[a]\nsize=\$other" && has err "job.fio:2: size: of fio" && plans 2 "[a]\nbs=\${UNSET}" && has err "job.fio:2: the variable UNSET is not set"
'

test_expect_success 'jobs that overlap are measured together, and the others apart' '
	plans 0 "[a]\nruntime=10\n[b]\nstartdelay=4\nruntime=6\n[c]\nstartdelay=10\nruntime=2\n[d]\nwait_for=c" && has err "job.fio:4: startdelay is left out" &&
	test "$(grep ^cell out | xargs)" = "cell job=a cell job=c cell job=d" && test "$(grep -o runtime=6s out | wc -l)" = 2 && ! grep startdelay out &&
	plans 2 "[a]\nwait_for=nobody" && has err "job.fio:2: wait_for = nobody"
'

test_expect_success 'a job in the background is measured with each job that it overlaps' '
	for late in startdelay=30 startdelay=20-30 wait_for=first; do
		plans 0 "[global]\nruntime=10\n[back]\nruntime=60\n[first]\nrw=write\n[second]\nrw=randwrite\n$late" &&
		test "$(grep -o -e "^cell .*" -e "--rw=[a-z]*" out | xargs)" = "cell job=back --rw=read --rw=write cell job=second --rw=randwrite --rw=read" ||
		return 1
	done
'

test_expect_success 'other spellings that fio takes' '
	plans 0 "[global]\ntime_based\n[a]\ntime_based=0\nruntime=0\nioengine=aio\nbs=0x2000\nverify_state_load=0\n[b]\nrw=rw\nbs=4k:8k" &&
	has err "made time_based" && has out "--ioengine=libaio" && has out --bs=8192 && has out --bs=4k:8k &&
	plans 2 "[a]\ncreate_only=1" && has err "job.fio:2: fio" && plans 2 "[a]\nbssplit=4k/90:1g/10" && has err "job.fio:2: with bssplit"
'

test_expect_success 'of two options for one thing, the one with the last word holds' '
	plans 0 "[global]\nrw=randrw\nrwmixread=50\nrwmixwrite=50\n[a]\nrwmixread=90" && has out rwmixread=90 && ! grep rwmixwrite out &&
	plans 0 "[a]\nbuffered=1\nbssplit=8k/50:32k/50" --set fio.direct=1 --set "matrix.bs=4k 128k" && has out bs=128k && ! grep -e bssplit -e buffered out
'

test_expect_success 'what fio would quietly do otherwise is restated, pointed out or refused' '
	plans 0 "[a]\nbs=4KiB\niodepth=8\nioscheduler=none\ncpumask=2" && has out "--bs=4k" && ! grep iodepth out && has err "job.fio:3: iodepth is left out" &&
	has out "scheduler = none" && has out "--cpus_allowed=1" &&
	plans 0 "[a]\nioengine=libaio\niodepth=32" && has err "warning: buffered libaio" &&
	plans 0 "[a]\nrw=write\nverify=md5" && has err "read-back never starts" &&
	plans 2 "[a]\nrw=read\noffset=2g" && has err "job.fio:3: with offset = 2g" && plans 0 "[a]\noffset=2g" --set device.size=4G &&
	plans 2 "[a]\npool=\${UNSET}\nioengine=rbd" && has err "job.fio:3: ioengine = rbd"
'

test_done
