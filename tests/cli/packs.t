#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Packs from a stranger, and commands that name things by content'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

PATCHBENCH_CACHE=$PWD/cache
QUICK=$TOP/tests/quick.ini

# repeats STATUS FILTER [OPTIONS]: a dry run of the pack that the jq filter makes of a real one.
repeats() {
	status=$1
	jq ".recipe.variants[1].patches[0].text = \"--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-6.1\n+new\n\" | $2" "$TOP/tests/pack.json" |
		gzip >their.pack && shift 2 && exits "$status" run --from their.pack --kernel linux-6.1 --dry-run "$@"
}

adds() {
	printf '.recipe.experiment += "%s\\n"' "$1"
}

test_expect_success 'a pack says what it will build and run' '
	tiny_kernel 6.1 && repeats 0 . && has err "runs its Makefiles on this host" && has err "which changes a.c" &&
	has err "then runs fio in 1 cell" && has err "is another; --kernel chooses" && has out "counted clock" && has out "time estimate"
'

test_expect_success 'nothing is unpacked outside its own folder, and bytes stay as they are' '
	touch before && find . -path ./cache -prune -o -print | sort >before &&
	repeats 0 ".recipe.variants[1] |= (.name = \"..\" | .patches[0] |= {name: \"../../../../escaped.patch\", base64: (.text + \"\" | @base64)})" &&
	find . -path ./cache -prune -o -print | sort | diff before - && grep -rq "^+new" cache/recipes/*/1-patch/0001-escaped.diff &&
	repeats 0 ".recipe.variants[1].name = \"Größe\"" && repeats 2 ".recipe.variants[1].name = \"../x\"" && repeats 2 ".recipe.variants[1].base = \"HEAD\nparent = /etc\"" &&
	repeats 2 ".recipe.variants[1].settings = \"[variant]\nparent = /etc\n\""
'

test_expect_success 'it can name no disk, host or path' '
	for lines in "[device]\npath = /dev/x" "[matrix]\ndevice.path = /dev/x" "[full]\nfio.job = /etc/x" "[fio]\njob = /etc/x" \
		"[experiment]\nmachine = local" "[target]\nhost = x"; do
		repeats 2 "$(adds "$lines")" && has err "would name a file, a disk or a host" || return 1
	done &&
	for flag in device.disposable=yes machine.type=local fio.job=/etc/x; do
		repeats 2 ".recipe.overrides = [\"$flag\"]" && has err "would name" || return 1
	done &&
	repeats 2 ".recipe.guest = \"[machine]\ntype = local\n\"" && has err "is no guest" &&
	repeats 2 ".recipe.guest = \"[machine]\nhost = x\n\"" && has err "is no guest" &&
	repeats 2 ".recipe.guest += \"[device]\npath = /dev/x\n\"" &&
	repeats 2 ".recipe.guest = \"[machine]\n; x\rtype = local\n\"" && has err "carriage return" &&
	repeats 2 "$(adds "[fio]\nbs = 4k\rjob = /etc/x")" && repeats 2 ".recipe.variants[1].settings = \"; x\r[variant]\rparent = /etc\"" &&
	repeats 2 ".recipe.job = \"[a]\n include /etc/x\n\"" && has err "includes another" &&
	repeats 2 "$(adds "[hooks]\nbefore = /bin/true")" && has err "would run" &&
	repeats 2 "del(.recipe.guest)" && has err "with --machine" && repeats 0 "del(.recipe.guest)" --machine counted
'

test_expect_success 'a damaged, foreign, newer or oversized file is refused' '
	repeats 0 . && head -c 200 their.pack >cut.pack && exits 2 run --from cut.pack && has err "cut off" &&
	exits 2 run --from "$QUICK" && has err "quick.ini:1: it is no pack" && repeats 2 ".patchbench_pack = 2" && has err "newer patchbench" &&
	head -c 17M /dev/zero | gzip >large.pack && exits 2 run --from large.pack && has err "limit of 16 MiB" &&
	repeats 2 "del(.setup.cells[0].name)" && has err "has no '\''name'\''" &&
	exits 2 run --from their.pack baseline && has err "leave those out"
'

test_expect_success 'pack replaces no other file, and an imported run has no recipe' '
	exits 0 import "$TOP/tests/threads/io-cpu.csv" && exits 2 pack new.pack && has err "does not hold what it measured" &&
	echo mine >notes && exits 2 pack notes && has err "is no pack" && test "$(cat notes)" = mine &&
	exits 2 run baseline --baseline run:1 --dry-run && has err "run:1: run 1 does not hold"
'

test_expect_success 'a commit chooses its experiment as its patch would; bisect and explain give their time' '
	mkdir -p linux-6.1/drivers/md && for number in $(seq 16); do
		echo $number >linux-6.1/drivers/md/raid0.c && git -C linux-6.1 add . && git -C linux-6.1 commit -qm $number || return 1
	done &&
	exits 0 run git:HEAD --kernel linux-6.1 --print-experiment && has out "device.stack = raid0" &&
	exits 0 bisect HEAD~16 HEAD --kernel linux-6.1 --experiment "$QUICK" --db new.db --dry-run && has out "about 6 comparisons" &&
	exits 0 explain git:HEAD --kernel linux-6.1 --experiment "$QUICK" --db new.db --dry-run && has out "for 3 boots" &&
	! test -e new.db && ! test -e profiles
'

test_expect_success '--cell takes several values, and a key in the wrong section gets the right one' '
	plan() {
		status=$1 && shift && exits $status run baseline --kernel linux-6.1 --experiment "$QUICK" --dry-run "$@"
	} &&
	plan 0 --set "matrix.qd=1 2 4" --cell qd=1,4 && test "$(grep ^cell out | xargs)" = "cell qd=1 cell qd=4" &&
	plan 2 --set "matrix.qd=1 2 4" --cell qd=1,3 && has err "no cell has qd=3" &&
	plan 0 --set "matrix.bs=4k 8k 4k,8k" --cell bs=4k,8k && test "$(grep ^cell out | xargs)" = "cell bs=4k,8k" &&
	plan 2 --set fio.poll_queues=1 && has err "it belongs in [device]" && plan 2 --set device.runtime=1s && has err "it belongs in [fio]" &&
	plan 2 --set experiment.threshold=2 && has err "it belongs in [gate]" && plan 2 --set gate.rounds=2 && has err "it belongs in [experiment]" &&
	plan 2 --set device.bitmap=none && has err "it belongs in [layer raid1]"
'

test_expect_success 'on a real machine it gets only what is known to be harmless' '
	reserve_this_host && head -c 64M /dev/zero >disk && printf "[machine]\ntype = local\n[device]\npath = %s/disk\ndisposable = yes\n" "$PWD" >real.ini &&
	on_real() {
		jq ".recipe.variants[1].patches = [] | .recipe.experiment = \"[fio]\nioengine = psync\ndirect = 0\n$2\n\"" "$TOP/tests/pack.json" |
			gzip >their.pack && exits "$1" run --from their.pack --machine ./real.ini --print-experiment
	} && on_real 0 "buffer_pattern = 0xab" &&
	for lines in "buffer_pattern = '\''/etc/hostname'\''" "[module]\nprintk.time = N" "[sysctl]\nkernel.panic = 1" "[counters]\nperf_events = x.c" \
		"[precondition]\nverify_pattern = '\''/etc/hostname'\''" "hugepage-size = 2m"; do
		on_real 2 "$lines" && has err "not known to be harmless" || return 1
	done
'

test_expect_success 'its config names no file and runs no command' '
	for line in "INITRAMFS_SOURCE = \\\"/etc\\\"" "DEFAULT_HOSTNAME = \\\"\$(shell true)\\\""; do
		repeats 2 "$(adds "[kconfig]\n$line")" && has err "would put files of yours into the kernel" || return 1
	done
'

test_expect_success 'a commit that --kernel cannot give is not dropped' '
	jq ".recipe.variants[0].base = \"1\" * 40 | .recipe.variants[1] |= (.patches = [] | .base = \"2\" * 40)" "$TOP/tests/pack.json" | gzip >their.pack &&
	exits 2 run --from their.pack --kernel linux-6.1@HEAD --dry-run && has err "lies on another commit than the baseline"
'

test_expect_success 'a small pack that is past a limit is refused by that limit' '
	repeats 2 ".recipe.job = (\"\n\" * 200000) + \"[a]\n\"" && has err "limit of 10000 lines" &&
	repeats 2 ".recipe.overrides = [range(5000) | \"fio.k\(.)=1\"]" && has err "limit of 2000 times" &&
	repeats 2 ".recipe.overrides = [range(1000) | \"fio.k\(.)=1\"]" && has err "limit of 256 keys" &&
	repeats 2 ".recipe.variants += [range(300000) | {}]" && has err "limit of 400000 values"
'

test_done
