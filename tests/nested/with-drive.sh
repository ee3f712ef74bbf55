#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs on the workstation. It only records what happens; 1-workstation.t judges that.
PATH=$PATH:/usr/sbin
DRIVE=/sys/bus/pci/devices/0000:01:00.0

# tries NAME ARGUMENTS: leaves NAME.out and NAME.status.
tries() {
	name=$1
	shift
	PATCHBENCH_DB=/run/$name.db patchbench "$@" >"$name.out" 2>&1
	echo $? >"$name.status"
}

looks() {
	patchbench doctor --machine "./$2.ini" >"$1.out" 2>&1
	echo $? >"$1.status"
}

driver() {
	basename "$(readlink $DRIVE/driver)"
}

await() {
	for _ in $(seq 600); do
		"$@" && return
		sleep 1
	done
}

has_disk() {
	test "$(driver)" = nvme && ls -d $DRIVE/nvme/nvme*/nvme*n1 >/dev/null 2>&1
}

# The CPUs of this host that the guest's first may run on.
guest_is_pinned() {
	for comm in /proc/[0-9]*/task/*/comm; do
		read -r name 2>/dev/null <"$comm" && test "$name" = "CPU 0/KVM" &&
			grep -x 'Cpus_allowed_list:.[0-9]' "${comm%/*}/status" >pinned && return
	done
	return 1
}

await has_disk
controller=/dev/$(basename $DRIVE/nvme/nvme*)
disk=/dev/$(basename $DRIVE/nvme/nvme*/nvme*n1)

looks grouped grouped
looks mistaken mistaken
mount -o ro,noload "$disk" /mnt && looks mounted kept && umount /mnt
looks commanded kept 7<"$controller"
tries write run baseline --machine ./kept.ini --experiment ./read.ini --set fio.rw=randwrite

tries read run baseline --machine ./kept.ini --experiment ./read.ini --format json
driver >read.driver

patchbench run baseline --machine ./kept.ini --experiment ./read.ini --db /run/killed.db >killed.out 2>&1 &
await guest_is_pinned
driver >killed.driver
kill -9 $!
await has_disk
driver >>killed.driver
cp spare.img after-reading.img

# shellcheck disable=SC2016
tries disposable shell --machine ./disposable.ini --experiment ./read.ini -- sh -c 'echo overwritten | dd of="$1" conv=fsync' sh '${device}'
driver >disposable.driver
