# shellcheck shell=sh
# Sourced by tests that need boxes: guests that boot Debian from a disk and run sshd on 127.0.0.1.

free_port() {
	python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# The boxes' own kernel is the plain guest kernel, which a short run builds and names.
make_box_disk() {
	patchbench run baseline --experiment "$TOP/tests/quick.ini" --db kernel.db --format json >kernel.json || return
	own_kernel=$PATCHBENCH_CACHE/kernels/$(jq -r '.setup.variants[0].kernel.identity' kernel.json)
	ssh-keygen -q -t ed25519 -N '' -f key &&
		"$TOP/tests/box/make-disk" "$own_kernel" key.pub fresh.disk
}

prepare_boxes() {
	set_up "making the test boxes' disk" make_box_disk
}

# start_box NAME [QEMU OPTIONS]: writes NAME.ini, the start of its machine file, and NAME.console.
start_box() {
	name=$1
	shift
	port=$(free_port)
	cp --sparse=always fresh.disk "$name.disk" && mkfifo "$name.monitor.in" && : >"$name.monitor.out" || return
	cat >>ssh_config <<-END
		Host $name
		HostName 127.0.0.1
		Port $port
		User tester
		IdentityFile "$PWD/key"
		UserKnownHostsFile /dev/null
		StrictHostKeyChecking no
		LogLevel ERROR
	END
	cat >"$name.ini" <<-END
		[machine]
		type = ssh
		host = $name
		ssh_config = ssh_config
		config = guest
		console = $name.console
	END
	setpriv --pdeathsig KILL qemu-system-x86_64 -nodefaults -no-user-config -display none \
		-machine q35,sata=off,smbus=off,vmport=off -accel tcg -cpu Nehalem -smp 2 -m 1G \
		-serial "file:$name.console" -monitor "pipe:$name.monitor" \
		-drive "file=$name.disk,format=raw,if=none,id=root,cache=unsafe" -device virtio-blk-pci,drive=root,bootindex=1 \
		-netdev "user,id=ssh,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" -device virtio-net-pci,netdev=ssh,romfile= \
		"$@" >"$name.qemu" 2>&1 &
	echo $! >"$name.pid"
}

stop_box() {
	kill -9 "$(cat "$1.pid")"
}

# on NAME SCRIPT: runs it there as root.
on() {
	printf '%s\n' "$2" | timeout 300 ssh -F ssh_config -oConnectTimeout="${CONNECT_TIMEOUT:-20}" "$1" sudo sh -e
}

await_box() {
	for _ in $(seq 100); do
		CONNECT_TIMEOUT=2 on "$1" true 2>/dev/null && return
		sleep 0.5
	done
	{ echo "the box $1 does not answer:" && tail -n 15 "$1.qemu" "$1.console"; } | sed 's/^/# /' >&9
	return 1
}

# All that a run has to leave as it was.
state_of() {
	on "$1" 'uname -r; cat /proc/cmdline; sha256sum /sys/kernel/notes /boot/grub/*.cfg
		cut -d" " -f1 /proc/modules | sort; find /sys/kernel/config /boot /lib/modules -maxdepth 3 | sort
		grep . /proc/sys/net/core/busy_* /proc/sys/vm/dirty_*ratio /sys/class/net/lo/queues/rx-0/rps_cpus /sys/block/*/queue/nomerges /sys/block/*/queue/scheduler
		grep -s . /sys/module/nvme*/parameters/* /sys/module/printk/parameters/time || true'
}

is_as_before() {
	state_of "$1" >"$1.now" && diff "$1.before" "$1.now" >&9
}

# switches_fall PERCENT SECONDS: in the cell qd=1, the variant has that much fewer context switches
# per I/O. On the real clock, timers add some each second however few I/Os a busy host allows, and
# there the baseline has fewer than its usual two.
switches_fall() {
	holds "def one(\$metric): row(\$metric; \"^qd=1;\");
		one(\"fio_ctx_per_io\").baseline_value as \$before |
		\$before > 0.5 and one(\"fio_ctx\").value < (1 - $1 / 100) * \$before * one(\"ios\").value + 300 * $2"
}

# write_experiments: short.ini, and long.ini for a run that is to be stopped.
write_experiments() {
	printf '[experiment]\nrounds = 1\n[device]\ntype = null_blk\n[fio]\nruntime = 200ms\n[counters]\ncollect = fio\n[sysctl]\nnet.core.busy_poll = 7\n' >short.ini &&
		sed 's/^type = null_blk/type = nvme-tcp/; s/200ms/100s/' short.ini >long.ini
}

# Starts a long measurement, and waits until its fio runs on the box. The survey and the data check
# run fio too, but with no runtime. A run that a failed test left would lock all later tests out.
start_long_run() {
	patchbench run "$@" --experiment ./long.ini --machine ./a.ini >long.out 2>long.err &
	controller=$!
	test_when_finished "kill -9 $controller 2>/dev/null || true"
	for _ in $(seq 400); do
		CONNECT_TIMEOUT=2 on a 'grep -qs -e "--runtime=10[0]s" /proc/[0-9]*/cmdline' 2>/dev/null && return
		kill -0 $controller || break
		sleep 1
	done
	{ echo "the long run never measured:" && tail -n 30 long.err; } | sed 's/^/# /' >&9
	return 1
}
