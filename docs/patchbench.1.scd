patchbench(1)

# NAME

patchbench - measure what a kernel patch does to I/O performance

# SYNOPSIS

*patchbench* _COMMAND_ [_OPTIONS_]

# DESCRIPTION

patchbench builds a kernel with and without a patch, boots each several times in QEMU or on your machines, measures the
workloads that run the changed lines, and prints each change with its 95% interval, ready for a mail. It also compares existing output of fio.

To try it, in an empty folder:

	patchbench run nvme-tcp-direct-send

# COMMANDS

@COMMANDS@
# EXIT STATUS

*0*
	Done, or the gate passed.

*1*
	Regression.

*2*
	Wrong call or bad input.

*3*
	The gate or the bisection is inconclusive.

*4*
	The experiment broke.

# ENVIRONMENT

*PATCHBENCH_DB*
	The results database, in place of results.db in the current folder.

*PATCHBENCH_CACHE*
	Sources and kernels, in place of ~/.cache/patchbench.

# SEE ALSO

*fio*(1). The whole manual starts at share/doc/patchbench/README.md.
