#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Real drives on a box: what is refused, tuning, hooks; and two boxes'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/box/boxes.sh
. "$TOP/tests/box/boxes.sh"

cat >read.ini <<'END'
[experiment]
rounds = 1
[fio]
runtime = 300ms
[counters]
collect = irq
END
sed 's/^runtime/rw = randwrite\n&/' read.ini >write.ini

# give PATH [MORE]: the machine file m.ini, with that device.
give() {
	{ cat a.ini && printf 'boot = modules\n[device]\npath = %s\n%b\n' "$1" "${2-}"; } >m.ini
}

drive_sum() {
	on a sync && sha256sum <drive
}

# refused PATH REASON: even though it is disposable, and nothing is written.
refused() {
	give "$1" "disposable = yes" && drive_sum >sum &&
		exits 2 run running --experiment ./write.ini --machine ./m.ini && has err "refusing the device" && has err "$2" &&
		drive_sum | cmp sum -
}

wipe() {
	on a "wipefs -aq /dev/nvme0n1p1 2>/dev/null || true; wipefs -aq /dev/nvme0n1; udevadm settle"
}

test_expect_success 'two boxes come up, one with an NVMe drive' '
	prepare_boxes && head -c 32M /dev/urandom >drive && first=$(free_port) && second=$(free_port) &&
	start_box a -drive file=drive,format=raw,if=none,id=drive -device nvme,drive=drive,serial=ours \
		-netdev socket,id=link,udp=127.0.0.1:$first,localaddr=127.0.0.1:$second \
		-device virtio-net-pci,netdev=link,mac=52:54:00:00:07:01,romfile= &&
	start_box b -netdev socket,id=link,udp=127.0.0.1:$second,localaddr=127.0.0.1:$first \
		-device virtio-net-pci,netdev=link,mac=52:54:00:00:07:02,romfile= &&
	await_box a && await_box b && on a "udevadm settle" && state_of a >a.before && state_of b >b.before
'

test_expect_success 'a drive is only read unless its machine file gives it up' '
	give /dev/nvme0n1 && drive_sum >sum &&
	exits 0 run running --experiment ./read.ini --machine ./m.ini && exits 0 show --evidence fio.command && has out --readonly &&
	exits 2 run running --experiment ./write.ini --machine ./m.ini && has err "disposable = yes" &&
	exits 2 run running --experiment ./read.ini --machine ./m.ini --set fio.rw=trim && has err "disposable = yes" &&
	exits 2 run running --experiment ./read.ini --machine ./m.ini --set precondition.bs=1M && has err "[precondition] writes" &&
	exits 2 run running --experiment ./read.ini --machine ./m.ini --set device.type=nvme-tcp --set device.backend=path && has err nvmet &&
	exits 2 run running --experiment ./write.ini --machine ./m.ini --set device.disposable=yes && has err "only the machine file" &&
	give /dev/other "disposable = yes" &&
	exits 2 run running --experiment ./write.ini --machine ./m.ini --set device.path=/dev/nvme0n1 && has err "disposable = yes" &&
	drive_sum | cmp sum -
'

test_expect_success 'an nvme-pci experiment gets its poll queues; tuning and hooks work, and are undone' '
	give /dev/nvme0n1 "[queue]\nscheduler = kyber\nnomerges = 2\n[sysctl]\nnet.core.busy_read = 5\nvm.dirty_bytes = 1048576\n[sysfs]\n/sys/module/printk/parameters/time = 0" &&
	exits 0 run baseline --experiment ./read.ini --machine ./m.ini --set device.type=nvme-pci --set device.poll_queues=1 --set fio.hipri=1 \
		--set "hooks.before=touch /run/\${variant}" --set "hooks.user.merges=cat /sys/block/nvme0n1/queue/nomerges" &&
	has out "drive QEMU NVMe Ctrl" && has out user.merges && on a "test -e /run/baseline-again" &&
	holds "row(\"user.merges\").value == 2 and seen(\"scheduler\"; \"\") == [\"kyber\"] and seen(\"queues\"; \"\") == [\"2/0/1\"]" &&
	holds "row(\"device_irqs_per_io\").value | below(0.05)" && on a "sleep 1; udevadm settle" && is_as_before a && on a "grep -x 0 /sys/block/nvme0n1/queue/io_poll" &&
	drive_sum | cmp sum -
'

test_expect_success 'a controller is not probed again while a program has its namespace open' '
	on a "setsid sleep 600 </dev/nvme0n1 >/dev/null 2>&1 & echo \$! >/run/opener" && test_when_finished "on a \"kill \\\$(cat /run/opener)\"" &&
	give /dev/nvme0n1 && exits 2 run running --experiment ./read.ini --machine ./m.ini --set device.type=nvme-pci --set device.poll_queues=1 &&
	has err "(sleep) has it open"
'

test_expect_success 'a disposable drive is preconditioned once, and written' '
	give /dev/nvme0n1 "disposable = yes" &&
	exits 0 run baseline --experiment ./write.ini --machine ./m.ini --set precondition.bs=1M && ! drive_sum | cmp -s sum - &&
	exits 0 show --evidence precondition.json && jq -es "map(.jobs[0].write.io_bytes) == [33554432]" out
'

test_expect_success 'a mounted device is refused, by any name' '
	on a "mke2fs -qF /dev/nvme0n1 && mount -o ro /dev/nvme0n1 /mnt && ln -s /dev/nvme0n1 /run/link && cp -a /dev/nvme0n1 /dev/twin &&
		modprobe loop && losetup /dev/loop1 /dev/nvme0n1" &&
	refused /dev/nvme0n1 mounted && refused /run/link mounted && refused /dev/twin mounted && refused /dev/loop1 mounted &&
	refused /dev/vda mounted && refused /dev/nvme0 "neither a block device nor a file" &&
	give /dev/nvme0n1 && exits 2 run running --experiment ./read.ini --machine ./m.ini && has err mounted &&
	on a "losetup -d /dev/loop1 && umount /mnt" && wipe
'

test_expect_success 'so is one with a mounted partition' '
	on a "echo , | sfdisk -q /dev/nvme0n1 && udevadm settle && mke2fs -qF /dev/nvme0n1p1 && mount -o ro /dev/nvme0n1p1 /mnt" &&
	refused /dev/nvme0n1 "a partition of it is mounted" && on a "umount /mnt"
'

test_expect_success 'swap, in use or not, whole or a partition' '
	on a "mkswap -q /dev/nvme0n1p1 2>&1" && refused /dev/nvme0n1 "nvme0n1p1 is swap" &&
	on a "swapon /dev/nvme0n1p1" && refused /dev/nvme0n1p1 "is swap" && on a "swapoff /dev/nvme0n1p1" && wipe
'

test_expect_success 'an LVM member, and an md member, running or stopped' '
	on a "pvcreate -qy /dev/nvme0n1" && refused /dev/nvme0n1 "an LVM member" && wipe &&
	on a "modprobe raid1 && mdadm --create --run --quiet /dev/md0 --level 1 --raid-devices 2 /dev/nvme0n1 missing && udevadm settle" &&
	refused /dev/nvme0n1 "an md member" && on a "mdadm --stop --quiet /dev/md0" && refused /dev/nvme0n1 "an md member" &&
	on a "mdadm --stop --scan" && wipe
'

test_expect_success 'a file that is mounted through a loop device' '
	on a "truncate -s 8M /image && mke2fs -q /image && mount -o loop,ro /image /mnt && sha256sum /image >/image.sum" &&
	refused /image mounted && on a "sha256sum -c /image.sum && umount /mnt"
'

test_expect_success 'also under a name that is not ASCII, or that the loop device no longer has' '
	on a "mv /image /ïmage && mount -o loop,ro /ïmage /mnt" && refused /ïmage mounted &&
	on a "ln /ïmage /image && rm /ïmage" && refused /image mounted && on a "sha256sum -c /image.sum && umount /mnt"
'

test_expect_success 'no pattern leads a setting out of /sys' '
	on a "echo theirs >/knob && touch -d 2001-01-01 /knob" && give /dev/nvme0n1 "[sysfs]\n/sys/{..,x}/knob = ours" &&
	exits 2 run running --experiment ./read.ini --machine ./m.ini && has err "outside /sys" &&
	on a "grep -x theirs /knob && date -r /knob +%Y | grep -x 2001"
'

test_expect_success 'a box that takes only signed modules is refused before anything is built' '
	on a "mount -t tmpfs none /sys/module/module/parameters && echo Y >/sys/module/module/parameters/sig_enforce" && give /dev/nvme0n1 &&
	test_when_finished "on a \"umount /sys/module/module/parameters\"" &&
	exits 4 run nvme-tcp-direct-send --machine ./m.ini && has err "takes only signed modules" && ! grep -e building -e cached err
'

# The check of the data would rightly write before the hook has mounted anything.
test_expect_success 'a device that is mounted in the middle of a run' '
	on a "mke2fs -qF /dev/nvme0n1" && give /dev/nvme0n1 "disposable = yes" && drive_sum >sum &&
	exits 2 run running --experiment ./write.ini --machine ./m.ini --no-verify --set "hooks.before=mount -o ro \${device} /mnt" &&
	has err "refusing the device" && drive_sum | cmp sum - && on a "umount /mnt" &&
	exits 2 run running --experiment ./write.ini --machine ./m.ini --set device.type=nvme-tcp --set device.backend=path \
		--no-verify --set "hooks.before=mount -o ro /dev/nvme0n1 /mnt" &&
	has err "refusing the device" && drive_sum | cmp sum - && on a "umount /mnt" && wipe
'

test_expect_success 'a stack of three is measured, and a kill at any layer of its set-up leaves nothing' '
	give /dev/nvme0n1 && on a "modprobe -r loop raid1 md_mod dm_mod || true" && state_of a >a.before &&
	set -- run running --machine ./m.ini --experiment "$TOP/tests/stacks.ini" --set device.stack=raid1+dm-linear+ext4 --no-verify &&
	exits 0 "$@" --set fio.runtime=300ms --set fio.iodepth=1 && has out "under raid1+dm-linear+ext4" && is_as_before a &&
	for sign in /sys/block/md64 /sys/block/dm-0 /run/patchbench-ext4-0; do
		{ patchbench "$@" --set fio.runtime=300s >killed.out 2>&1 & } && controller=$! &&
		{ on a "until test -e $sign; do sleep 0.05; done"; seen=$?; } && kill -9 $controller && test $seen = 0 &&
		on a "while grep -qs ^agent- /proc/[0-9]*/comm; do sleep 0.5; done; ! ls -d /run/patchbench-*" && is_as_before a || return 1
	done
'

test_expect_success 'a stack that writes needs a disposable drive' '
	give /dev/nvme0n1 && drive_sum >sum &&
	exits 2 run running --machine ./m.ini --experiment ./read.ini --set device.stack=ext4 && has err "its stack writes" &&
	exits 0 run running --machine ./m.ini --experiment ./read.ini --set device.stack=dm-linear+loop && drive_sum | cmp sum - &&
	give /dev/nvme0n1 "disposable = yes" &&
	exits 0 run running --machine ./m.ini --experiment ./read.ini --set device.stack=ext4 --set layer.ext4.file_size=4M && drive_sum >sum &&
	exits 2 run running --machine ./m.ini --experiment ./write.ini --set device.stack=loop --no-verify --set "hooks.before=mount -o ro /dev/nvme0n1 /mnt" &&
	has err "has been mounted" && drive_sum | cmp sum - && on a "umount /mnt" && wipe && is_as_before a
'

test_expect_success 'a RAM disk of the user is not taken for ours' '
	on a "modprobe brd rd_nr=1" && exits 4 run baseline --machine ./m.ini && has err "/dev/ram0 that is not ours" &&
	on a "test -e /dev/ram0 && modprobe -r brd" && state_of a >a.before
'

test_expect_success 'the example across two boxes shows the CPU time of each' '
	{ cat b.ini && echo "boot = modules" && sed "s/^.machine./[target]/" a.ini && echo "address = 192.168.7.1"; } >two.ini &&
	exits 0 run nvme-tcp-direct-send --machine ./two.ini --rounds 1 --set matrix.qd/batch=1/1 && is_mail_ready out &&
	has out "host CPU/IO" && has out "target CPU/IO" && has out "not rebooted" && ! grep 192.168 out &&
	holds "row(\"host_cpu_us_per_io\", \"target_cpu_us_per_io\", \"target_irqs_per_io\").value > 0" &&
	switches_fall 80 2 && is_as_before a && is_as_before b
'

test_expect_success 'a variant that applies to the target changes only that' '
	mkdir polls && printf "[variant]\napplies_to = target\n[module]\nnvmet_tcp.so_priority = 4\n[sysctl]\nnet.core.busy_poll = 9\n" >polls/variant.ini &&
	printf "boot = modules\n[device]\npath = /dev/nvme0n1\ndisposable = yes\n" >>two.ini &&
	exits 0 run ./polls --machine ./two.ini --experiment ./write.ini && has out "nvme-tcp to a drive on a second box" &&
	holds "seen(\"target nvmet_tcp.so_priority\"; \"\") == [\"4\"] and seen(\"net.core.busy_poll\"; \"\") == []" &&
	is_as_before a && is_as_before b
'

test_expect_success 'an external array is only connected to' '
	on a "modprobe nvmet-tcp && cd /sys/kernel/config/nvmet && mkdir subsystems/array subsystems/array/namespaces/7 ports/1 &&
		echo 1 >subsystems/array/attr_allow_any_host && echo -n /dev/nvme0n1 >subsystems/array/namespaces/7/device_path &&
		echo 1 >subsystems/array/namespaces/7/enable && cd ports/1 && echo tcp >addr_trtype && echo ipv4 >addr_adrfam &&
		echo 192.168.7.1 >addr_traddr && echo 4421 >addr_trsvcid && ln -s ../../subsystems/array subsystems/" &&
	{ cat b.ini && printf "boot = modules\n[target]\naddress = 192.168.7.1\nport = 4421\nnqn = array\nnsid = 7\n"; } >array.ini &&
	drive_sum >sum && exits 2 run running --machine ./array.ini --experiment ./write.ini && has err "disposable = yes" &&
	exits 0 run baseline --machine ./array.ini --experiment ./read.ini && has out "an external array" &&
	holds "row(\"target_cpu_us_per_io\").reason | test(\"external array\")" && drive_sum | cmp sum - && is_as_before b
'

test_expect_success 'another namespace behind the same name is not written by --extend' '
	printf "[device]\ndisposable = yes\n" >>array.ini && exits 0 run running --machine ./array.ini --experiment ./write.ini && drive_sum >sum &&
	on a "cd /sys/kernel/config/nvmet/subsystems/array/namespaces/7 && echo 0 >enable && cat /proc/sys/kernel/random/uuid >device_uuid && echo 1 >enable" &&
	exits 2 run more=running --extend latest && has err "not the one that this run began with" && drive_sum | cmp sum -
'

test_done
