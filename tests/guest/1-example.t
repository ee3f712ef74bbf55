#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The shipped example, and variants of a user, on real kernels'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success 'direct send removes the context switches at 1/1' '
	direct_send_shows --set placement.fio=cpu:0 && is_mail_ready out && has out "2 boots a side, interleaved" && has out "ctx switches/IO" &&
	holds "row(\"fio_ctx_per_io\").method == \"paired\""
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

test_expect_success 'a second run builds nothing' '
	exits 0 run nvme-tcp-direct-send --machine counted-smp --dry-run && ! grep "to be built" out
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
