#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='An arm64 box, which runs Debian and is reached through a real sshd'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/box/boxes.sh
. "$TOP/tests/box/boxes.sh"

# The agent has to lie beside patchbench, so both go into a folder of this test.
make_box() {
	system=$("$TOP/tests/nested/unpack" arm64 linux-image-cloud-arm64 busybox-static dash coreutils grep libc-bin mount kmod \
		openssh-server fio libjansson-dev) && release=$(ls "$system/lib/modules") &&
		mkdir -p own/build libraries && cp "$PATCHBENCH_BUILD"/patchbench* own/build && cp -R "$TOP/configs" "$TOP/patches" own &&
		cp "$system"/usr/include/jansson*.h "$system/usr/lib/aarch64-linux-gnu/libjansson.a" libraries &&
		ln -s "$PWD" "$short" && make -C "$TOP" agent CROSS=aarch64-linux-gnu BUILD="$short/own/build" \
		CPPFLAGS="-I$short/libraries" LDFLAGS="-L$short/libraries" && PATH=$PWD/own/build:$PATH || return
	mkdir -p more/root more/etc && cp "$TOP/tests/nested/arm64-init" more/init &&
		printf 'root:*:0:0::/root:/bin/sh\nsshd:*:100:100::/run/sshd:/bin/false\n' >more/etc/passwd &&
		ssh-keygen -q -t ed25519 -N '' -f key && ssh-keygen -q -t ed25519 -N '' -f more/root/host_key && cp key.pub more/root &&
		for part in "$system" more; do (cd "$part" && find . ! -path './usr/share/*' | busybox cpio -o -H newc -R 0:0); done >initrd
}

# make takes no blank in a path.
short=$(mktemp -u)
cleanup rm -f "$short"
set_up "making the box" make_box
port=$(free_port)
printf 'Host arm\nHostName 127.0.0.1\nPort %s\nUser root\nIdentityFile "%s/key"\nUserKnownHostsFile /dev/null\nStrictHostKeyChecking no\nLogLevel ERROR\n' \
	"$port" "$PWD" >ssh_config
printf '[machine]\ntype = ssh\nhost = arm\nssh_config = ssh_config\nboot = modules\n' >arm.ini
setpriv --pdeathsig KILL qemu-system-aarch64 -nodefaults -no-user-config -display none -serial file:arm.console \
	-machine virt,gic-version=3 -cpu neoverse-n1 -smp 1 -m 2G -kernel "$system/boot/vmlinuz-$release" -initrd initrd \
	-append 'console=ttyAMA0 cryptomgr.notests' -device virtio-rng-pci \
	-netdev "user,id=ssh,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" -device virtio-net-pci,netdev=ssh,romfile= >arm.qemu 2>&1 &
echo $! >arm.pid
cleanup stop_box arm
set_up "starting the box" await "ssh -F ssh_config -oConnectTimeout=10 arm true"

test_expect_success 'a setting is measured there, and put back' '
	write_experiments && mkdir unmerged && printf "[queue]\nnomerges = 2\n" >unmerged/variant.ini &&
	exits 0 run ./unmerged --machine ./arm.ini --experiment ./short.ini --set fio.runtime=2s &&
	holds "(.setup.environment | .arch == \"arm64\" and .virtual and (.cpu | test(\"0xd0c\"))), (row(\"iops\") | .value > 0 and .baseline_value > 0)" &&
	test "$(ssh -F ssh_config arm "cat /proc/sys/net/core/busy_poll; grep -c null_blk /proc/modules" | xargs)" = "0 0"
'

test_expect_success 'a patch and the config of the box are tried with the cross compiler' '
	exits 0 run "$VARIANTS/one-line.patch" --machine ./arm.ini --experiment ./short.ini --dry-run && has err "trying the patches and the config"
'

test_done
