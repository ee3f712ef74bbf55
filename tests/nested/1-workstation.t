#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='KVM, pinning and a drive that goes to the guest through VFIO'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/nested/workstation.sh
. "$TOP/tests/nested/workstation.sh"

# A guest in a guest is slow, and this host's load is none of its own.
printf '[machine]\ncpus = 1\nmemory = 512M\nboot_timeout = 30m\n[device]\npci = 0000:01:00.0\n' >kept.ini
{ cat kept.ini && printf 'serial = spare\ndisposable = yes\n'; } >disposable.ini
sed 's/= spare/= other/' disposable.ini >mistaken.ini
sed s/01:00.0/03:01.0/ kept.ini >grouped.ini
printf '[experiment]\nrounds = 1\n[fio]\nruntime = 5s\n[counters]\ncollect = fio\n' >read.ini

ended() {
	has "$1.status" "$2" && has "$1.out" "$3"
}

set_up "building the guest's kernel" patchbench build baseline --experiment "$TOP/tests/quick.ini"
set_up "making the drive" /sbin/mkfs.ext4 -q -d "$TOP/configs" spare.img 64M
cp spare.img before.img
set_up "making the workstation" make_workstation
set_up "running the workstation" on_workstation "$TOP/tests/nested/with-drive.sh"

test_expect_success 'a drive is refused if it is mounted, open, another than was meant, or in a group with one that has a driver' '
	ended mounted 2 "is mounted" && ended commanded 2 "has it open" && ended grouped 2 "0000:03:02.0 is in the same IOMMU group" &&
	ended mistaken 2 "has the serial number spare, and not other"
'

test_expect_success 'a job that writes is refused unless the drive is disposable' '
	ended write 2 "does not say \"disposable = yes\""
'

test_expect_success 'a guest under KVM reads the drive, which is then back with its driver' '
	has read.status 0 && sed -n "/^{/,\$p" read.out >read.json && has read.driver nvme &&
	jq -e "(.setup.environment | .emulated == false and .drive == \"QEMU NVMe Ctrl\") and
		(.rows[] | select(.metric == \"iops\") | .value > 0 and .baseline_value > 0)" read.json
'

test_expect_success 'its CPU is pinned, and after a SIGKILL the drive is back too' '
	has pinned 1 && test "$(xargs <killed.driver)" = "vfio-pci nvme"
'

test_expect_success 'the drive is byte for byte as it was, until it is called disposable' '
	cmp before.img after-reading.img && has disposable.status 0 && test "$(head -c 11 spare.img)" = overwritten && has disposable.driver nvme
'

test_done
