#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Planning stacks'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

PATCHBENCH_CACHE=$(mktemp -d)
cleanup rm -rf "$PATCHBENCH_CACHE"
printf '[experiment]\nmachine = counted\n[device]\ntype = null_blk\n' >plain.ini

# plans STATUS STACK [OPTIONS]
plans() {
	status=$1 stack=$2
	shift 2
	exits "$status" run baseline --dry-run --kernel linux-6.1 --experiment ./plain.ini --set "device.stack=$stack" "$@"
}

test_expect_success 'a stack gives fio what lies on top, and sets the number of disks' '
	tiny_kernel 6.1 && plans 0 raid10+ext4 && has out "null_blk (4 disks) under raid10+ext4" && has out "--filename=/run/patchbench-ext4-0/data" &&
	plans 0 none --set device.count=3 && has out "--filename=/dev/nullb0:/dev/nullb1:/dev/nullb2"
'

test_expect_success 'a stack that cannot be is refused, with the remedy' '
	plans 2 raid11 && has err "did you mean" && plans 2 ext4+raid1 && has err "put loop between the two" &&
	plans 2 fuse && has err "put a filesystem under it" && plans 2 cgroup+ext4 && has err "move it to the end" &&
	plans 2 raid5 --set device.count=2 && has err "raid5 takes at least 3 disks, and gets 2; raise count" &&
	plans 2 ext4 --set device.zoned=yes && has err "not zoned" && plans 2 ext4 --set device.size=8M && has err "raise size" &&
	plans 2 raid1 --set device.poll_queues=1 --set fio.hipri=1 && has err "no I/O is polled through raid1" &&
	plans 2 raid0 --set layer.raid0.bitmap=internal && has err "unknown key"
'

test_expect_success 'options of mkfs and mount cannot name another disk' '
	plans 2 ext4 --set "layer.ext4.mkfs=-J device=/dev/sda" && has err "could reach another file or disk" &&
	plans 2 ext4 --set "layer.ext4.mkfs=-q -b 4096 sda" && has err "mkfs takes only options" &&
	plans 2 btrfs --set "layer.btrfs.mkfs=-f vdb" && has err "mkfs takes only options" &&
	for option in ext4.mount=bind ext4.mount=journal_dev=2064 "ext4.mkfs=-J device=LABEL=x" "xfs.mkfs=-l logdev=sdb"; do
		plans 2 "${option%%.*}" --set "layer.$option" && has err "could reach another file or disk" || return 1
	done && plans 0 ext4 --set "layer.ext4.mkfs=-O ^has_journal" --set layer.ext4.mount=noatime
'

test_expect_success 'what would not fit its file is refused' '
	plans 2 ext4 --set fio.size=64M && has err file_size
'

test_expect_success 'all programs that are missing are named at once, by a dry run and by doctor' '
	mkdir few && for program in make gcc git fio dd sync mount umount; do ln -s "$(command -v $program)" few; done &&
	test_expect_code 4 env PATH="$PWD/few" "$PATCHBENCH_BUILD/patchbench" run baseline --dry-run --kernel linux-6.1 \
		--experiment ./plain.ini --set device.stack=ext4+fuse 2>err && has err "apt-get install" && has err bindfs &&
	test_expect_code 4 env PATH="$PWD/few" "$PATCHBENCH_BUILD/patchbench" doctor >out && has out "experiments with fuse take bindfs"
'

test_done
