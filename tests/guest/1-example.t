#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The shipped example, and variants of a user, on real kernels'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success 'direct send removes the context switches at 1/1' '
	exits 0 run nvme-tcp-direct-send --rounds 2 && is_mail_ready out &&
	has out "emulated" && has out "2 boots a side, interleaved" && has out 1/1 && has out 32/8 && has out "99.99% clat" &&
	holds "row(\"fio_ctx_per_io\").method == \"paired\"" && direct_send_shows 2
'

test_expect_success 'the database alone gives the same table, and the evidence' '
	mv out table && env PATCHBENCH_CACHE=/nonexistent patchbench report >out && cmp table out &&
	exits 0 show --evidence fio.json --round 1 --variant nvme-tcp-direct-send --cell "qd=1;batch=1" &&
	jq -e ".jobs[0].read.iops > 0" out &&
	! grep -wF -e "$(uname -n)" -e 127.0.0.1 table
'

test_expect_success 'a real run goes through CSV unchanged' '
	patchbench export >first.csv && patchbench import first.csv --db copy.db && patchbench export --db copy.db | cmp first.csv -
'

test_expect_success 'counters agree with each other, and one that the machine lacks says so' '
	holds "row(\"sys_ctx_per_io\", \"target_cpu_us_per_io\", \"runq_wait_us_per_io\", \"cpu1_net_rx_per_io\").value > 0" &&
	holds "row(\"ios_per_irq\") | .value == null and .verdict == \"missing\" and (.reason | test(\"no interrupts\"))" &&
	holds "row(\"perf.cycles_per_io\") | .value == null and .reason == \"the machine has no such counter\"" &&
	holds "seen(\"fio\"; \"\") == [\"CPU 0\"] and seen(\"queues\"; \"\") == [\"1/0/1\"]"
'

test_expect_success 'a second run builds nothing' '
	exits 0 run nvme-tcp-direct-send --dry-run && ! grep "to be built" out
'

test_expect_success 'a patch dropped into a new folder is measured, even one saved with CRLF' '
	mkdir -p patches/mine && sed "s/\$/\r/" "$VARIANTS/one-line.patch" >patches/mine/x.patch &&
	exits 0 run mine --experiment "$TOP/tests/quick.ini" &&
	holds "row(\"insns_per_io\").change_pct > 5"
'

test_expect_success 'Kconfig lines, command line, parameters and sysctls all take effect' '
	mkdir patches/knobs && cat >patches/knobs/variant.ini <<-\END &&
	[kconfig]
	BLK_DEV_RAM_COUNT = 3
	[cmdline]
	our_own_word
	null_blk.bs = 4096
	[module]
	null_blk.no_sched = 1
	printk.time = 0
	[sysctl]
	kernel.sched_schedstats = 1
	END
	exits 0 run knobs --experiment "$TOP/tests/quick.ini" &&
	holds "seen(\"null_blk.no_sched\"; \"\") == [\"1\"] and seen(\"printk.time\"; \"\") == [\"N\"]" &&
	holds "seen(\"kernel.sched_schedstats\"; \"\") == [\"1\"] and seen(\"null_blk.bs\"; \"\") == [\"4096\"]" &&
	grep -x CONFIG_BLK_DEV_RAM_COUNT=3 "$PATCHBENCH_CACHE/kernels/$(jq -r ".setup.variants[1].kernel.identity" report.json)/config" &&
	exits 0 show --variant knobs --evidence boot.log && has out our_own_word
'

test_done
