#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# capture.sh VERSION SOURCE: saves what a guest's /proc and /sys say on that kernel, for
# tests/unit/captures.c. Each file is the evidence of one real measurement.
set -eu

here=$(dirname "$0")
version=$1
source=$2
db=$(mktemp -u)
trap 'rm -f "$db"*' EXIT
system=/sys/devices/system
facts="/proc/cpuinfo /proc/cmdline /proc/version $system/cpu/vulnerabilities/* $system/cpu/online
	$system/cpu/cpu[0-9]*/topology/*_id $system/cpu/cpu[0-9]*/topology/*_cpus $system/cpu/cpu[0-9]*/topology/*_siblings
	$system/cpu/cpu[0-9]*/cache/index[0-9]/level $system/cpu/cpu[0-9]*/cache/index[0-9]/type $system/cpu/cpu[0-9]*/cache/index[0-9]/shared_cpu_map
	$system/node/online $system/node/node[0-9]*/cpumap $system/node/node[0-9]*/distance $system/node/node[0-9]*/meminfo"

# save NAME OPTIONS: fio's histograms and the threads that no test looks at are left out for size.
save() {
	name=$1
	shift
	patchbench run baseline --kernel "$source" --db "$db" --rounds 1 "$@" >/dev/null
	for part in $(patchbench show --db "$db" --variant baseline | sed -n 's/^evidence, for --evidence NAME: //p'); do
		patchbench show --db "$db" --variant baseline --evidence "$part" 2>/dev/null | jq -Rs --arg name "$part" '{($name): .}'
	done | jq -s 'add | del(."boot.log", ."setup.log")' |
		jq '."fio.json" |= (fromjson | del(.. | .bins?, .percentile?) | tojson) |
			with_entries(if .key | startswith("threads.") then .value |=
				([match("==> \\S+/stat <==\n.*(fio|tcp_wq).*\n+==> \\S+/schedstat <==\n.*\n"; "g").string] | join("\n"))
			else . end)' >"$here/$version-$name.json"
}

save real --experiment nvme-tcp-poll --cell qd=1 --machine qemu-2node --set machine.cpus=2 --set fio.runtime=1s \
	--set "hooks.after=busybox sh -c \"busybox tail -n +1 $(echo "$facts" | xargs)\""
save counted --experiment gate --cell 'device.type=null_blk;rw=randread;hipri=0;qd=1'
save waiting --experiment gate --cell 'device.type=null_blk;rw=randread;hipri=0;qd=1' --set device.latency=100us
