#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='All that can be checked is checked before anything is built'

# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# An empty cache, but for which configs were tried: each trial reads the whole tarball. versions.t makes them anew.
mkdir -p cache "$PATCHBENCH_CACHE/hashes" && ln -s "$PATCHBENCH_CACHE/hashes" cache && PATCHBENCH_CACHE=$PWD/cache

refused() {
	reason=$1
	shift
	exits 2 run "$@" && has err "$reason" && ! test -e cache/sources && ! test -e results.db
}

test_expect_success 'a dry run prints the plan, the fio commands and an estimate' '
	exits 0 run nvme-tcp-direct-send --dry-run &&
	has out "baseline: nvme-tcp-worker-send" &&
	has out "--iodepth=32 --iodepth_batch_submit=8 --iodepth_batch_complete_min=8" &&
	has out "--readonly" &&
	has out "round 2: nvme-tcp-direct-send nvme-tcp-worker-send" &&
	has out "time estimate" &&
	! test -e cache/sources && ! test -e results.db
'

test_expect_success 'every shipped experiment and variant plans' '
	set -- && for variant in "$TOP"/patches/*/; do
		case $variant in
		*/without-*) continue ;;
		*-io-cpu-*) default_source | grep -qF linux-source-6.1.tar || continue ;;
		esac
		set -- "$@" "$variant"
	done && exits 0 run "$@" --baseline baseline --dry-run && tiny_kernel 6.1 &&
	mkdir tools && ln -s /bin/true tools/t-io_uring &&
	for file in "$TOP"/configs/experiments/*.ini "$TOP"/patches/*/experiment.ini; do
		set -- && case $file in */micro.ini) set -- --set device.type=null_blk ;; esac &&
		(PATH=$PATH:$PWD/tools && exits 0 run baseline --experiment "$file" "$@" --dry-run --kernel linux-6.1 \
			--set kconfig.MQ_IOSCHED_DEADLINE=y --set kconfig.MQ_IOSCHED_KYBER=y) || return 1
	done
'

test_expect_success 'the default kernel keeps every line that the stacks ask for' '
	exits 0 run "$VARIANTS/one-line.patch" --gate --dry-run && ! grep "did not keep" err
'

test_expect_success 'a misspelt key gets its file, its line and the nearest name' '
	printf "[device]\ntype = null_blk\npol_queues = 1\n" >e.ini &&
	refused "e.ini:3: unknown key '"'pol_queues'"' in [device]; did you mean '"'poll_queues'"'?" baseline --experiment e.ini &&
	refused "unknown section [devise]" baseline --set devise.type=x
'

test_expect_success 'unknown names' '
	refused "did you mean '"'nvme-tcp-direct-send'"'" nvme-tcp-direct-sned &&
	refused "unknown experiment" baseline --experiment nope &&
	refused "unknown machine" baseline --machine nope &&
	refused "unknown metric" baseline --metrics ipos &&
	refused "unknown collector" baseline --set counters.collect=shed &&
	refused "no such tarball" baseline --kernel nope.tar &&
	refused "cannot read" baseline --config nope.config
'

test_expect_success 'bad fio options' '
	printf "[device]\ntype = null_blk\n[fio]\nnorandommap\niodepht = 4\nsize = 1m\n" >e.ini &&
	refused "e.ini:5: fio refuses" baseline --experiment e.ini &&
	refused "fio refuses" baseline --set fio.rw=randreed &&
	refused "fio refuses" baseline --set fio.norandomm=1 &&
	refused "fio refuses" baseline --set fio.trigger=id &&
	refused "unknown unit" baseline --set fio.rate_iops=4q &&
	refused "multiple of 512" baseline --set fio.bs=1000 &&
	refused "larger than the depth" baseline --set matrix.qd/batch=4/8
'

test_expect_success 'fio options that choose files or run code' '
	refused "cannot be set" baseline --set fio.filename=other &&
	refused "cannot be set" baseline --set "fio.exec_prerun=touch ran" &&
	refused "unknown value" baseline --set fio.ioengine=external:./x.so &&
	refused "variables" baseline --set "fio.size=\$other*2"
'

test_expect_success 'hipri that would not poll' '
	refused "hipri with pvsync2 does not poll" baseline --set fio.ioengine=pvsync2 --set matrix.qd/batch=1/1 &&
	refused "hipri needs poll_queues" baseline --set device.poll_queues=0 &&
	refused "leaves none for subsystem 1" baseline --set device.queue_limits=1 &&
	refused "cannot be shown to poll" baseline --set fio.bsrange=4k-4m &&
	refused "direct = 1" baseline --set fio.direct=0
'

test_expect_success 'impossible placements' '
	refused "the machine has no CPU 2" baseline --set placement.fio=cpu:1-2 &&
	refused "the machine has no CPU 9" baseline --set fio.cpus_allowed=9 &&
	refused "the machine has no CPU 5" baseline --set fio.sqthread_poll_cpu=5 &&
	refused "is far from the device" baseline --set placement.fio=far &&
	refused "node 2 has no memory" baseline --machine qemu-4node --set placement.mem=node:2 &&
	refused "no SMT sibling" baseline --set placement.fio=worker-sibling &&
	refused "no one worker" baseline --set placement.fio=worker --set device.io_queues=2 &&
	refused "at most one per CPU" baseline --set device.io_queues=3
'

test_expect_success 'fio follows the worker only where there is one' '
	exits 0 run baseline --dry-run && has out "fio on the worker'\''s CPU" &&
	exits 0 run baseline --dry-run --set device.io_queues=2 && has out "fio on CPU 0, target on CPU 1"
'

test_expect_success 'many CPUs leave room for the poll queue' '
	exits 0 run baseline --experiment regression --set machine.cpus=128 --dry-run && has out "127/0/1 default/read/poll"
'

test_expect_success '[kernel log] takes a pattern that does not allow everything' '
	refused "regular expression" baseline --set "kernel log.allow=(" &&
	refused "would allow every warning" baseline --set "kernel log.allow=a|" &&
	refused "did you mean '"'allow'"'" baseline --set "kernel log.alow=rcu"
'

test_expect_success 'only the counted clock gives the drive its pace' '
	exits 0 run baseline --gate --set matrix.device.type=nvme-pci --dry-run && has out "nvme-pci drive that takes 10 us" &&
	refused "nvme-pci on the real clock has no such thing" baseline --machine qemu --experiment nvme-pci-shared-queue --set device.irq_gap=1ms &&
	refused "at most 24" baseline --experiment "$TOP/tests/quick.ini" --set device.type=nvme-pci --set device.count=8 --set "matrix.device.latency=1us 2us" &&
	refused "null_blk has no such thing" baseline --experiment "$TOP/tests/quick.ini" --set device.max_iops=1000
'

test_expect_success '[counted] is in force on that clock alone, and --full does not undo it' '
	exits 0 run nvme-tcp-direct-send --dry-run && has out "machine: counted-smp" && has out --runtime=60ms &&
	exits 0 run nvme-tcp-direct-send --dry-run --full && has out --runtime=500ms && has out --ramp_time=10ms &&
	exits 0 run nvme-tcp-direct-send --dry-run --full --machine qemu && has out --runtime=60s &&
	exits 0 run baseline --experiment nvme-pci-shared-queue --print-experiment && mv out printed.ini &&
	exits 0 run baseline --experiment printed.ini --dry-run --machine qemu && has out --runtime=2s && ! grep irq_gap out &&
	exits 0 run baseline --experiment nvme-pci-numa --dry-run --set machine.cpus=4 && has out "CPUs: 4" && ! grep machine.cpus out &&
	printf "[counted]\nruntime = 1ms\n" >e.ini && refused "e.ini:2: expected SECTION.KEY" baseline --experiment e.ini
'

patchbench doctor | grep -q "no KVM" && test_set_prereq NO_KVM

test_expect_success NO_KVM 'a guest that nobody named is counted, with the CPUs that the experiment takes' '
	printf "[device]\ntype = null_blk\n[fio]\nruntime = 30s\n" >e.ini && set -- run baseline --experiment e.ini --dry-run &&
	exits 0 "$@" && has out "machine: counted (" && has out --runtime=100ms && has err "runtime is 100ms" &&
	exits 0 "$@" --set fio.sqthread_poll=1 && has out "machine: counted-smp" &&
	exits 0 "$@" --set placement.fio=cpu:1 --set fio.runtime=2s && has out "machine: counted-smp" && has out --runtime=2s &&
	for flag in --machine=qemu --set=machine.cpus=16 --set=machine.clock=real; do
		exits 0 "$@" "$flag" && has out "real clock" && has out --runtime=30s || return 1
	done
'

test_expect_success 'a bare --gate plans the stock experiment on the counted clock' '
	exits 0 run nvme-tcp-direct-send --gate --dry-run &&
	has out "machine: counted" && test "$(grep -c ^cell out)" = 20
'

test_expect_success 'a flag beats the variant, which beats the experiment' '
	mkdir -p patches/knob &&
	printf "[module]\nnvme-tcp.so_priority = 2\nx.cpus = \${cpus:near:1}\n" >patches/knob/variant.ini &&
	printf "[device]\ntype = null_blk\n[module]\nnvme_tcp.so_priority = 1\n" >e.ini &&
	exits 0 run knob --experiment e.ini --machine qemu-2node --dry-run &&
	sed -n "/^variant/,/^cell/p" out >variant && has variant "so_priority = 2" && has variant "x.cpus = 3" &&
	exits 0 run knob --experiment e.ini --set module.nvme_tcp.so_priority=3 --dry-run &&
	! grep "so_priority = [12]" out
'

test_expect_success 'a flag on an axis renames the cell, or is refused' '
	exits 0 run baseline --gate --set fio.rw=read --dry-run &&
	test "$(grep -c "^cell.*rw=read;" out)" = 8 && ! grep randread out &&
	refused "the matrix sets that" baseline --set fio.iodepth=4 &&
	refused "a variant cannot set it too" knob --set "matrix.module.nvme_tcp.so_priority=1 2"
'

test_expect_success 'broken variants' '
	mkdir patches/empty patches/loop && printf "[variant]\nparent = loop\n" >patches/loop/variant.ini &&
	echo words >letter.patch &&
	refused "needs *.patch files" empty &&
	touch patches/empty/v2.mbox && refused "v2.mbox: there is no diff" empty &&
	refused "round in a circle" loop &&
	refused "letter.patch: there is no diff" letter.patch &&
	refused "two variants are called" a=knob a=baseline
'

test_expect_success 'files as Windows saves them give the same plan' '
	cp "$TOP/configs/experiments/gate.ini" e.ini && exits 0 run baseline --experiment e.ini --dry-run && mv out clean &&
	sed "s/\$/\r/" "$TOP/configs/experiments/gate.ini" | iconv -t UTF-16 >e.ini &&
	exits 0 run baseline --experiment e.ini --dry-run && cmp clean out
'

test_expect_success 'input past a limit' '
	refused "limit of 4096 cells" baseline --set "matrix.size=$(seq -s " " 99)" --set "matrix.offset=$(seq -s " " 99)" &&
	truncate -s 1G big.ini && refused "larger than the limit" baseline --experiment big.ini
'

test_expect_success 'wrong calls' '
	exits 2 && exits 2 rnu && has err "did you mean" && exits 2 run && exits 2 run baseline --nope &&
	refused "whole number" baseline --rounds 0 &&
	refused "no threshold" baseline --gate --threshold x &&
	refused "cannot be gated" baseline --set gate.metrics=ios
'

test_done
