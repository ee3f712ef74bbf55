#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Placements on real and made-up topologies, against hwloc-calc'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

SAMPLES=$TOP/../shared/samples/topologies
test -d "$SAMPLES" && test_set_prereq SAMPLES

# The CPUs of a placement, and of an hwloc location, one to a line.
ours() {
	patchbench topo "$@" | sed -n '$s/.*CPUs //p' | tr , '\n' | awk -F- '{ for (i = $1; i <= $NF; i++) print i }'
}

hwlocs() {
	file=$1
	shift
	hwloc-calc -i "$file" --physical "$@" | tr , '\n' | sort -n
}

same_cpus() {
	ours "$1" --placement "$2" ${4:+--device "$4"} >got && hwlocs "$1" -I pu "$3" >expected && test -s got && cmp expected got
}

test_expect_success 'SMT, caches and sparse nodes' '
	lstopo-no-graphics -i "pack:2 [numa(indexes=0,8)] l3:2 core:2 pu:2(indexes=core:l3:pack)" --of xml >t.xml &&
	same_cpus t.xml node:8 numa:8 &&
	test "$(ours t.xml --placement worker-sibling)" = 8 &&
	test "$(ours t.xml --placement worker-cache | xargs)" = "1 9" &&
	exits 2 topo t.xml --placement node:1 && has err "only 0,8"
'

test_expect_success 'a node of memory alone has no CPUs' '
	lstopo-no-graphics -i "pack:2 [numa] [numa] core:2 pu:1" --of xml >t.xml &&
	exits 0 topo t.xml && has out "node 1: no CPUs"
'

test_expect_success 'the shipped guests, and this host' '
	exits 0 topo --machine qemu-4node && has out "node 2: CPUs 4-5, no memory; distances 20 22 10 12" &&
	has out "near CPUs 4-5 far CPUs 2-3" &&
	exits 0 topo && has out "node 0: CPU"
'

test_expect_success 'files that hwloc cannot load' '
	echo "<html/>" >bad.xml && exits 2 topo bad.xml && has err "bad.xml: hwloc cannot load it" &&
	sed "s/<topology version=\"2.0\"/<topology version=\"9.0\"/" t.xml >new.xml && exits 2 topo new.xml && has err "format 9.0"
'

test_expect_success SAMPLES 'near and far for every drive and NIC of real machines' '
	for file in "$SAMPLES"/*.xml; do
		if ! hwlocs "$file" -I numa all >nodes 2>/dev/null || ! test -s nodes; then
			exits 2 topo "$file" && has err "cannot load" || return 1
			continue
		fi
		patchbench topo "$file" | sed -n "s/^\([^ ]*\): node [0-9]*\$/\1/p" >devices && test -s devices || return 1
		for device in $(cat devices); do
			other=$(grep -vx "$(hwlocs "$file" -I numa "os=$device")" nodes) &&
			same_cpus "$file" near "os=$device" "$device" && same_cpus "$file" far "numa:$other" "$device" || return 1
		done
	done
'

test_done
