#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The program of microbenchmarks, and the plans that name it'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# plans STATUS NAME [OPTIONS]
plans() {
	status=$1 name=$2
	shift 2
	exits "$status" run baseline --experiment micro --print-experiment --set device.type=null_blk --set "workload.name=$name" "$@"
}

test_expect_success 'a name that is unknown, or does not fit the stack, is refused' '
	plans 0 direct-read-4k && plans 2 no-such && has err "workload.name" && plans 2 rename && has err "takes a filesystem" &&
	plans 2 discard-4k --set device.stack=ext4 && has err "takes a disk" && plans 2 nvme-command && has err "takes an NVMe device" &&
	plans 2 mount --set device.stack=ext4 --set workload.jobs=2 && has err "takes one job"
'

test_expect_success 'no name is there twice, and the catalogue tries each' '
	patchbench-micro --list | cut -d " " -f 1 | sort >names && test -z "$(uniq -d names)" &&
	exits 0 run "$VARIANTS/one-line.patch" --gate --print-experiment && sed -n "s/^name = //p" out | tr " " "\n" | sort -u | test_cmp names -
'

test_expect_success 'it works in a folder of its own, and leaves nothing' '
	mkdir top && echo mine >top/file && patchbench-micro --beside create-unlink top/file >out && jq -e ".operations > 0 and .elapsed_ns > 0" out &&
	test "$(ls top)" = file && test "$(cat top/file)" = mine
'

test_expect_success 'it takes no file for a disk, and no folder that is there already' '
	test_expect_code 2 patchbench-micro write-fsync top/file && test "$(ls top)" = file &&
	mkdir top/patchbench-micro && touch top/patchbench-micro/mine && test_expect_code 1 patchbench-micro --beside create top/file &&
	test -e top/patchbench-micro/mine
'

test_done
