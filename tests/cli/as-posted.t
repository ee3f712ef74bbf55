#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Output, folders and configs as mails and distributions have them'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

compares() {
	exits 0 compare before=before.txt after=after.txt --format json
}

# iops_are FILTER: of the rows, each as [samples before, mean before, mean after].
iops_are() {
	jq -e "[.rows[] | select(.metric == \"iops\") | [.baseline_n, .baseline_value, .value]] | sort | $1" out
}

# both FUNCTION BEFORE AFTER
both() {
	$1 "$2" >before.txt && $1 "$3" >after.txt && compares
}

# fio_run SECOND KIOPS KIB
fio_run() {
	echo "mine: (groupid=0, jobs=1): err= 0: pid=7$1: Tue Mar  3 08:00:$1 2026"
	echo "  write: IOPS=$2k, BW=$(($2 * $3 * 1000 / 1024))MiB/s ($(($2 * $3 * 1024 / 1000))MB/s)($(($2 * $3 * 10000 / 1024))MiB/10000msec)"
}

# uring_lines KIOPS KIB
uring_lines() {
	for second in 1 2 3; do echo "IOPS=$1.00K, BW=$(($1 * $2 * 1000 / 1024))MiB/s, IOS/call=${3:-32}/${3:-32}"; done
}

uring_head() {
	echo "polled=1, fixedbufs=1/0, register_files=1, buffered=0, QD=64" && echo "Engine=io_uring, sq_ring=64, cq_ring=64"
}

test_expect_success 'trimmed runs of fio are repeats, and are not added up' '
	trimmed() { fio_run 10 $1 4 && fio_run 30 $1 4; } && both trimmed 150 165 && iops_are ". == [[2, 150000, 165000]]" &&
	figures() { trimmed $1 | grep IOPS | sed "1s/ /\xc2\xa0/g"; } && both figures 150 165 && iops_are ". == [[2, 150000, 165000]]"
'

test_expect_success 'a header that the mailer has wrapped keeps its options' '
	wrapped() {
		for size in 8 32; do
			printf "mine: (g=0): rw=write, bs=(R) $size.0KiB-$size.0KiB, (W)\n$size.0KiB-$size.0KiB, (T) $size.0KiB-$size.0KiB, ioengine=libaio, iodepth=4\n"
			echo "fio-3.36" && fio_run $((size + 10)) $(($1 / size)) $size
		done
	} && both wrapped 640 960 && iops_are ". == [[1, 20000, 30000], [1, 80000, 120000]]"
'

test_expect_success 'a run of t/io_uring with I/O errors is no result' '
	{ uring_head && uring_lines 200 4; } >before.txt && { uring_head && uring_lines 210 4 && uring_head && uring_lines 900 4 && echo "0: 17 IO errors"; } >after.txt &&
	compares && iops_are ". == [[1, 200000, 210000]]" && exits 0 import before=before.txt after=after.txt && exits 4 gate
'

test_expect_success 'a cut in its lines starts no new sample, and a header may be trimmed' '
	elided() { uring_head && uring_lines $1 4 && echo "[...]" && uring_lines $1 4; } && both elided 200 220 && iops_are ". == [[1, 200000, 220000]]" &&
	uring_lines 220 4 >after.txt && compares && iops_are ". == [[1, 200000, 220000]]"
'

test_expect_success 'its runs with other batches or sizes are other cells' '
	batches() { for batch in 2 16; do echo "# t/io_uring -d64 -s$batch -c$batch /dev/nullb0" && uring_head && uring_lines $(($1 * batch)) 4 $batch; done; } &&
	both batches 10 11 && iops_are ". == [[1, 20000, 22000], [1, 160000, 176000]]" &&
	sizes() { uring_head && uring_lines $1 24 && uring_head && uring_lines $(($1 / 2)) 32; } && both sizes 60 80 &&
	iops_are ". == [[1, 30000, 40000], [1, 60000, 80000]]"
'

# posted TAGS TITLE FILE
posted() {
	printf 'From 0 Mon Sep 17 00:00:00 2001\nFrom: Tester <tester@example.org>\nSubject: [PATCH%s] %s\n\nText.\n' "$1" "$2"
	test -z "$3" || printf -- '---\ndiff --git a/%s b/%s\nnew file mode 100644\n--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+x\n' "$3" "$3" "$3"
}

# takes SOURCE FILES: the patches make those files, in that order.
takes() {
	rm -rf fetched && exits 0 fetch "$1" fetched && test "$(cat fetched/0* | sed -n 's|^+++ b/||p' | xargs)" = "$2"
}

test_expect_success 'a folder gives its highest revision, and the cover of b4 is passed over' '
	mkdir two b4 && posted "" change old >two/0001-change.patch && posted " v3" change new >two/v3-0001-change.patch &&
	tiny_kernel 6.1 && tries() { exits 0 run "$1" --kernel linux-6.1 --experiment "$TOP/tests/quick.ini" --dry-run; } &&
	tries ./two && has out v3-0001 && ! grep two/0001 out && has err v3 &&
	posted " 0/2" cover >b4/0000-my-series.eml && posted " 1/2" first one >b4/0001-first.eml && posted " 2/2" second two >b4/0002-second.eml &&
	tries ./b4 && test "$(grep -o -e first -e second out | uniq | xargs)" = "first second"
'

test_expect_success 'a file keeps its order, and parts may have revisions of their own' '
	{ posted " 1/2" first one && posted "" between two && posted " 2/2" last three; } >order.patch && takes order.patch "one two three" &&
	{ posted " v2 1/2" first one && posted " v4 2/2" second two; } >mixed.mbox && takes mixed.mbox "one two"
'

test_expect_success 'a patch may only copy a file' '
	printf "Subject: [PATCH] copy\nFrom: Tester <tester@example.org>\n\n---\ndiff --git a/x.c b/y.c\nsimilarity index 100%%\ncopy from x.c\ncopy to y.c\n" >copy.patch &&
	exits 0 fetch copy.patch copied && grep "copy to y.c" copied/0*
'

test_expect_success 'a key that would do nothing, or that its tool would refuse, is refused before any build' '
	printf "[device]\ntype = null_blk\nstack = raid0\n" >raid.ini && try() { exits 2 run baseline --experiment ./raid.ini --print-experiment "$@"; } &&
	try --set layer.raid6.chunk=128k && has err "no cell has the layer raid6" && try --set device.stack=raid5 --set layer.raid5.layout=f2 &&
	has err "raid5 has no layout f2" && try --set device.stack=ext4 --set "layer.ext4.mount=-o sync" && has err "only what follows"
'

test_expect_success 'the configs of distributions build without their compressors and their files' '
	printf "CONFIG_MODULE_COMPRESS_XZ=y\nCONFIG_INITRAMFS_SOURCE=\"/build/rootfs.cpio\"\n" >theirs.config &&
	exits 0 run baseline --experiment "$TOP/tests/quick.ini" --config theirs.config --dry-run
'

# runs STATUS COMMAND
runs() {
	printf '[workload]\ntype = command\ncommand = %s\nuser.count = "count ([\\d,]+)"\n' "$2" >command.ini &&
		exits "$1" run a=running --machine ./local.ini --experiment ./command.ini --rounds 1
}

counted() {
	test "$(sqlite3 results.db "SELECT DISTINCT CAST(value AS INTEGER) FROM samples_v1 WHERE metric = 'user.count' AND run = (SELECT max(run) FROM samples_v1)")" = "$1"
}

test_expect_success 'a command gives the last number that it prints, however long its output, and no shell reads it' '
	reserve_this_host && truncate -s 16M disk && printf "[machine]\ntype = local\n[device]\npath = $PWD/disk\ndisposable = yes\n" >local.ini &&
	runs 0 "sh -c \"echo count 3 >&2; echo count 4,500,000\"" && counted 4500000 && runs 0 "seq -f \"count %.0f\" 90000" && counted 90000 &&
	runs 2 "echo count 1 | tr 1 2" && has err "sh -c"
'

test_done
