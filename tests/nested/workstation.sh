# shellcheck shell=sh
# Sourced by tests that need a host with KVM, an IOMMU and a spare drive: an emulated guest stands in for it.
# It runs Debian's kernel and this host's programs, which it sees read-only.

MODULES='virtio_pci 9pnet_virtio 9p overlay kvm-amd vfio-pci nvme ext4 crc32c_generic'

make_workstation() {
	system=$("$TOP/tests/nested/unpack" amd64 linux-image-amd64) && release=$(ls "$system/lib/modules") &&
		mkdir -p initrd && cp "$(command -v busybox)" "$TOP/tests/nested/init" initrd || return
	# shellcheck disable=SC2086
	/sbin/modprobe --dirname "$system" --set-version "$release" --all --show-depends $MODULES |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		cp "$module" initrd && basename "$module"
	done >initrd/modules
	pwd >initrd/folder && export -p >environment &&
		(cd initrd && find . | busybox cpio -o -H newc) >workstation.initrd
}

# on_workstation SCRIPT: runs it there as root, in this folder. The drive 0000:01:00.0 is spare.img. Two more
# share an IOMMU group, as 0000:03:01.0 and 0000:03:02.0.
on_workstation() {
	cp "$1" workstation-script &&
		timeout 3600 qemu-system-x86_64 -nodefaults -no-user-config -no-reboot -display none -serial file:workstation.console \
			-machine q35,sata=off,kernel-irqchip=split -accel tcg -cpu EPYC,+svm,+npt,-xsave -smp 2 -m 3G \
			-device intel-iommu,intremap=on \
			-kernel "$system/boot/vmlinuz-$release" -initrd workstation.initrd \
			-append 'console=ttyS0 panic=-1 intel_iommu=on mitigations=off tsc=reliable nowatchdog' \
			-virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
			-virtfs local,path=.,mount_tag=here,security_model=none \
			-device pcie-root-port,id=own,chassis=1,addr=10 -device pcie-root-port,id=shared,chassis=2,addr=11 \
			-device pcie-pci-bridge,id=bridge,bus=shared \
			-drive if=none,id=spare,format=raw,file=spare.img -device nvme,bus=own,drive=spare,serial=spare \
			-drive if=none,id=left,driver=null-co,read-zeroes=on -device nvme,bus=bridge,addr=1,drive=left,serial=left \
			-drive if=none,id=right,driver=null-co,read-zeroes=on -device nvme,bus=bridge,addr=2,drive=right,serial=right &&
		test -e workstation.done && return
	tail -n 30 workstation.console
	return 1
}
