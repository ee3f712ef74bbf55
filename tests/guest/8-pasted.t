#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Pasted lines, and files of their own, in a guest'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

test_expect_success 'a line and its modprobe give a table, and its pack repeats them' '
	exits 0 run baseline --rounds 1 --modprobe "null_blk irqmode=0" \
		--fio "fio --name=t --filename=/dev/nullb0 --rw=randwrite --bs=64k --ioengine=libaio --iodepth=16 --numjobs=2 --direct=1 --runtime=30" &&
	holds "row(\"iops\").value > 1000" && holds "seen(\"irqmode\"; \"\") == [\"0\"]" && exits 0 show --evidence fio.json --variant baseline &&
	test "$(grep -c "\"jobname\"" out)" = 2 && exits 0 pack pasted.pack && exits 0 run --from pasted.pack --dry-run &&
	has out "null_blk.irqmode = 0" && has out "--bs=64k --runtime=100ms"
'

test_expect_success 'each job writes a file of its own, names are made, and nothing is left' '
	exits 0 run baseline --rounds 1 --set fio.runtime=30ms --set "hooks.after=sh -c \"set -- \$0/job*; test ! -e \$1\" \${mount}" \
		--fio "fio --name=w --directory=/mnt --rw=write --size=10g --numjobs=2" --fio "fio --name=c --ioengine=filecreate --nrfiles=3000" &&
	holds "row(\"iops\") | .value > 5000" && exits 0 show --evidence "fio.*" --variant baseline --cell job=w &&
	has out "--filesize=67108864" && has out "--directory=/run/patchbench-ext4-0"
'

test_done
