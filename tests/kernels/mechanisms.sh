# shellcheck shell=sh
# What each shipped variant has to show. The functions take further options for "patchbench run".

# changes METRIC CELL VARIANT LEAST MOST: in percent, with an interval of less than 3 points.
changes() {
	holds "row(\"$1\"; \"$2\") | select(.variant == \"$3\") | .change_pct > $4 and .change_pct < $5 and .ci_pct[1] - .change_pct < 3"
}

worker_affinity_shows() {
	exits 0 run nvme-tcp-worker-affinity "$@" && is_mail_ready out &&
		changes far_line_moves_per_io "" nvme-tcp-worker-affinity -100 -95 &&
		holds 'row("far_line_moves_per_io") | select(.variant | test("unset")) | .change_pct | fabs < 3'
}

poll_after_submit_shows() {
	exits 0 run nvme-pci-poll-after-submit "$@" && is_mail_ready out &&
		changes iops 'gap=0' nvme-pci-poll-after-submit -1 1 && changes iops 'gap=1ms' nvme-pci-poll-after-submit 50 200 &&
		changes ios_per_irq 'gap=1ms' nvme-pci-poll-after-submit 50 200 &&
		holds 'row("polled_completions_per_io") | .baseline_value == 0' &&
		holds '[row("polled_completions_per_io"; "gap=1ms").value, -row("user.reaped_in_task_pct"; "gap=1ms").value / 100] | add | fabs < 0.03'
}

queue_numa_shows() {
	exits 0 run nvme-pci-queue-numa --baseline nvme-pci-stats "$@" && is_mail_ready out &&
		holds 'row("far_ring_lines_per_io") | (.baseline_value - 1 | fabs < 0.02) and (.value | below(0.02))' &&
		holds 'row("drive_far_lines_per_io") | .baseline_value == 0 and (.value - 1 | fabs < 0.02)' &&
		holds 'row("user.cq_local_pct", "user.sq_local_pct") | .baseline_value == 50 and .value == 100'
}
