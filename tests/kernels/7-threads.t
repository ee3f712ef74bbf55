#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The mechanisms of the shipped variants'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/kernels/mechanisms.sh
. "$TOP/tests/kernels/mechanisms.sh"

default_source | grep -qF linux-source-6.1.tar && test_set_prereq LINUX_6_1

test_expect_success 'direct send spares the context switches at 1/1, and instructions at both depths' '
	exits 0 run nvme-tcp-direct-send && changes fio_ctx_per_io "qd=1;" nvme-tcp-direct-send -100 -90 &&
	changes initiator_insns_per_io "qd=1;" nvme-tcp-direct-send -30 -10 && changes kernel_insns_per_io "" nvme-tcp-direct-send -20 -2
'

test_expect_success LINUX_6_1 'io-cpu-align spares IPIs and line moves' '
	exits 0 run nvme-tcp-io-cpu-align && is_mail_ready out &&
	changes ipis_per_io "" nvme-tcp-io-cpu-align -80 -20 && changes line_moves_per_io "" nvme-tcp-io-cpu-align -60 -10
'

test_expect_success 'worker-affinity moves the worker to the NIC'\''s node, but only with its knob set' '
	worker_affinity_shows
'

test_expect_success 'poll-after-submit reaps completions at submission' '
	poll_after_submit_shows
'

test_expect_success 'queue-numa puts both rings on the node of their CPUs' '
	queue_numa_shows --rounds 1
'

test_expect_success 'the variant that a reviewer asks for is added to that run, with a fresh baseline' '
	exits 0 run --extend latest nvme-pci-cq-numa && has out "patchbench run --extend latest nvme-pci-cq-numa" &&
	holds "[row(\"user.cq_local_pct\", \"user.sq_local_pct\") | select(.variant == \"nvme-pci-cq-numa\").value] == [100, 50]" &&
	exits 0 show && test "$(grep ^round out | cut -d" " -f2,4 | sort | xargs)" = "1 nvme-pci-queue-numa 1 nvme-pci-stats 2 nvme-pci-cq-numa 2 nvme-pci-stats" &&
	exits 2 run --extend latest other=nvme-pci-cq-numa --set fio.runtime=3s && has err "not what it was"
'

test_expect_success 'each shipped experiment has a full-length setting' '
	for experiment in nvme-tcp-poll nvme-tcp-io-cpu nvme-tcp-affinity nvme-pci-shared-queue nvme-pci-numa near-far regression; do
		exits 0 run baseline --experiment $experiment --machine qemu-4node --full --dry-run && grep -qE -e "--runtime=[2-9]0s" out || return 1
	done
'

test_done
