# shellcheck shell=sh
# Sourced by the tests of "make test-kernels".

# use_linux VERSION: sets $source and $debian_config.
use_linux() {
	set_up "fetching Linux $1" "$TOP/tests/kernels/fetch.sh" "$1"
	source=$(tail -n 1 set-up.log)/source.tar.xz
	# shellcheck disable=SC2034
	debian_config=$(tail -n 1 set-up.log)/config
}

# example [OPTIONS]: the README's, cut down to the cell that shows its mechanism.
example() {
	exits 0 run nvme-tcp-direct-send --machine qemu --kernel "$source" --rounds 2 --cell qd=1 --set fio.runtime=1s "$@" &&
		is_mail_ready out && ! grep "did not keep" err && ! grep -e "kernel prints" -e "with warnings" out err &&
		holds_unless_busy '[.rows[] | select(.value == null).metric |
			select(test("^perf.(cycles|instructions)|^device_irqs|^ios_per_irq|^thread.*_wq_") | not)] == []' &&
		direct_send_shows --kernel "$source" "$@"
}

# The folder in the cache of the latest run's baseline.
built_kernel() {
	echo "$PATCHBENCH_CACHE/kernels/$(patchbench report --format json | jq -r '.setup.variants[0].kernel.identity')"
}

# What every I/O runs through, or is steered by. Drivers that a run does not load are not.
IO_PATH='BLK_(?!DEV_|DEBUG_FS)|BLK_DEV_(INTEGRITY|ZONED|THROTTLING|IO_TRACE)|NVME_(MULTIPATH|.*TLS|.*AUTH)|IO_URING|(MQ_)?IOSCHED'
IO_PATH="$IO_PATH|SL[AU]B|.*KMALLOC|BASE_SMALL|PREEMPT(_NONE|_VOLUNTARY|_LAZY|_DYNAMIC)?$|HZ_|NO_HZ|.*_ACCOUNTING$|TASK_DELAY|(TREE|TINY)_RCU"
IO_PATH="$IO_PATH|CPU_MITIGATIONS|JUMP_LABEL|CC_OPTIMIZE|NETFILTER$|NET_SCHED|NET_RX_BUSY|[RX]PS$|RFS_|IPV6$|BPF_SYSCALL|DEFAULT_TCP"
IO_PATH="$IO_PATH|CGROUP_(SCHED|BPF|NET|CPUACCT|WRITEBACK)|MEMCG$|PSI$|SCHED_(SMT|MC|HRTICK|AUTOGROUP)$|NUMA_BALANCING$|CPU_IDLE$|RSEQ$"
IO_PATH="$IO_PATH|SECURITY$|AUDIT$|HARDENED_USERCOPY$|FORTIFY|INIT_ON_|INIT_STACK|DEBUG_LIST|LIST_HARDENED|STACKPROTECTOR|KFENCE$|UBSAN$"
IO_PATH="$IO_PATH|RANDOMIZE_(BASE|KSTACK_OFFSET)$|VMAP_STACK|X86_KERNEL_IBT|TRANSPARENT_HUGEPAGE$|SPARSEMEM_VMEMMAP$|IOMMU_SUPPORT"
IO_PATH="$IO_PATH|FUNCTION_TRACER|UNWINDER|PARAVIRT_SPINLOCKS|CPUMASK_OFFSTACK"

symbols_on_io_path() {
	sed -n 's/^CONFIG_\([A-Za-z0-9_]*\)=[ym]$/\1/p' "$1" | grep -P "^($IO_PATH)" | sort
}

# The symbols that only one of two configs has, and that the manual names neither whole nor as NAME*.
unstated_differences() {
	symbols_on_io_path "$1" >first.symbols && symbols_on_io_path "$2" >second.symbols || return
	# shellcheck disable=SC2016
	grep -o '`[A-Z0-9_*]\{3,\}`' "$TOP/docs/kernels.md" | tr -d '`' | sed 's/\*/.*/' >stated
	comm -3 first.symbols second.symbols | tr -d '\t' | grep -vxf stated
	return 0
}
