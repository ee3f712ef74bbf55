#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='This host as the machine, on a file; and machine files'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
reserve_this_host

cat >read.ini <<'END'
[experiment]
machine = local
rounds = 2
[fio]
ioengine = psync
direct = 0
runtime = 100ms
END

# The lock is the user's; one of our own keeps this test apart from any real run.
XDG_RUNTIME_DIR=$(mktemp -d)
export XDG_RUNTIME_DIR
cleanup rm -rf "$XDG_RUNTIME_DIR"
head -c 1M /dev/urandom >"my:file" && sha256sum "my:file" >sum

reads() {
	status=$1
	shift
	exits "$status" run --experiment ./read.ini --set "device.path=$PWD/my:file" "$@"
}

bad_machine() {
	printf '%b\n' "$2" >bad.ini && exits 2 run baseline --machine ./bad.ini --dry-run && has err "$1"
}

test_expect_success 'kernels that are booted by hand are compared, marked as not interleaved' '
	reads 0 before=running && exits 0 run after=running --extend 1 && is_mail_ready out &&
	has out "2 rounds a side, not interleaved" && has out "as the machine ran it" && ! grep my:file out &&
	holds "row(\"iops\") | .method == \"welch\" and .value > 0" && sha256sum -c sum &&
	exits 2 run after=running --extend 1 && has err already
'

test_expect_success 'without root it runs on a file, and says which counters it cannot have' '
	open=$(mktemp -d) && test_when_finished "rm -rf $open" && chmod 777 "$open" &&
	make -s -C "$TOP" -o all install BUILD="$PATCHBENCH_BUILD" DESTDIR="$open" PREFIX=/usr && cp read.ini "my:file" "$open" &&
	if test "$(id -u)" = 0; then set -- setpriv --reuid 65534 --regid 65534 --clear-groups; fi &&
	set -- "$@" env -C "$open" HOME="$open" XDG_RUNTIME_DIR="$open/run" PATCHBENCH_CACHE="$open/cache" usr/bin/patchbench &&
	"$@" run baseline --experiment ./read.ini --set "device.path=$open/my:file" --format json >report.json &&
	jq -e "any(.rows[]; .metric == \"iops\" and .value > 0) and all(.rows[]; .value != null or .reason != null)" report.json &&
	test_expect_code 2 "$@" run baseline --machine local 2>err && has err "takes root"
'

test_expect_success 'a read job never creates a file, or grows one' '
	exits 2 run running --experiment ./read.ini --set "device.path=$PWD/absent" --set fio.size=1M && ! test -e absent &&
	reads 4 running --set fio.size=8M && sha256sum -c sum
'

test_expect_success 'a job file runs on the machine file'\''s device, whatever it names' '
	echo precious >other && printf "bs=\${BLOCK}\n" >more.fio &&
	printf "[global]\r\ninclude more.fio\r\nfilename=%s/other ; comment\r\n[mine]\r\nrw=randread\r\nsize=512k\r\n" "$PWD" >job.fio &&
	(BLOCK=8k && export BLOCK && reads 0 running --set fio.job=job.fio) && has out bs=8k && test "$(cat other)" = precious &&
	reads 2 running --set fio.job=job.fio && has err "more.fio:1: the variable BLOCK is not set"
'

test_expect_success 'and it gets round no refusal' '
	for line in rw=write readwrite=randrw rw=trim exec_prerun=touch ioengine=exec ioengine=external:x mem=mmap:other \
		iomem=mmapshared:other read_iolog=other filen=other "include job.fio"; do
		printf "[job]\n%s\n" "$line" >job.fio && printf "[experiment]\nmachine = local\n[fio]\njob = job.fio\n" >own.ini &&
		exits 2 run running --experiment ./own.ini --set "device.path=$PWD/my:file" || return 1
	done && for line in write_bw_log=other allow_file_create=1 opendir=.; do
		printf "[job]\n%s\nruntime=100ms\n" "$line" >job.fio &&
		exits 0 run running --experiment ./own.ini --set "device.path=$PWD/my:file" --rounds 1 && has err "${line%=*} is left out" &&
		! grep -F -e "--$line" out || return 1
	done &&
	test "$(echo other*)" = other && sha256sum -c sum && test "$(cat other)" = precious
'

test_expect_success 'hooks get their words as they are; one that fails is never a number' '
	reads 0 baseline --rounds 1 --set "hooks.after=touch \"\${variant} \$HOME;x\"" --set "hooks.user.good=echo 4.5" \
		--set "hooks.user.words=echo 4 or 5" --set "hooks.user.fails=sh -c \"echo 3; exit 1\"" &&
	test -e "baseline \$HOME;x" && holds "row(\"user.good\").value == 4.5" &&
	holds "row(\"user.words\", \"user.fails\") | .value == null and .reason != null" &&
	reads 4 baseline --set hooks.before=false && has err "the before hook failed" &&
	reads 4 baseline --set hooks.before=no-such-program && has err "has no no-such-program"
'

test_expect_success 'Ctrl-C ends fio, and keeps no half of a measurement' '
	{ env --default-signal=INT patchbench run running --experiment ./read.ini --set "device.path=$PWD/my:file" \
		--set fio.runtime=1000s --set fio.randseed=$$ --db long.db 2>err & } && controller=$! &&
	await "pgrep -f \"^fio .*--randseed=$$ \"" && kill -INT $controller && test_expect_code 130 wait $controller &&
	! pgrep -f "^fio .*--randseed=$$ " &&
	test "$(sqlite3 long.db "SELECT state FROM runs; SELECT count(*) FROM measurements" | xargs)" = "unfinished 0"
'

test_expect_success '--resume takes only what is lacking' '
	hold_in_round 2 &&
	{ patchbench run baseline --experiment ./read.ini --set "device.path=$PWD/my:file" --rounds 3 --set "$HOLDING_HOOK" --db stopped.db 2>err & } &&
	controller=$! && await "test -e held" && kill -TERM $controller && test_expect_code 143 wait $controller &&
	patchbench export --db stopped.db >before 2>err && rm hold rounds-begun && exits 0 run --resume 1 --db stopped.db &&
	test "$(xargs <rounds-begun)" = "2 2 3 3" && exits 0 export --db stopped.db && head -n "$(wc -l <before)" out | cmp before - &&
	holds "row(\"iops\") | .n == 3 and .baseline_n == 3" --db stopped.db && exits 2 run --resume 1 --db stopped.db
'

test_expect_success 'the running kernel alone has no change to explain' '
	exits 2 explain running --machine local --experiment ./read.ini --set "device.path=$PWD/my:file" --rounds 2 &&
	has err "no change to explain"
'

test_expect_success 'a cell that --cell drops cannot refuse the run' '
	reads 2 running --set "matrix.qd=1 32" --dry-run && has err "one I/O in flight" &&
	reads 0 running --set "matrix.qd=1 32" --cell qd=1 --dry-run && has out "cell qd=1" && ! grep qd=32 out
'

test_expect_success 'a parent that ignores SIGCHLD does not turn a failure into a success' '
	test_expect_code 4 env --ignore-signal=CHLD patchbench run running --experiment ./read.ini \
		--set "device.path=$PWD/my:file" --set hooks.before=false 2>err && has err "false exited with status 1" &&
	test_expect_code 2 env --ignore-signal=CHLD patchbench run running --experiment ./read.ini \
		--set "device.path=$PWD/my:file" --set fio.no_such_option=1 2>err && has err "fio refuses"
'

test_expect_success 'a variant that needs a reboot is refused' '
	mkdir boots && printf "[cmdline]\nquiet\n" >boots/variant.ini && reads 2 ./boots && has err "is not rebooted" &&
	exits 2 run running && has err "type = local"
'

test_expect_success 'mistakes in a machine file are named' '
	bad_machine "needs host" "[machine]\ntype = ssh" &&
	bad_machine "bad.ini:3: [machine] needs host" "[machine]\ntype = ssh\nhost = -oProxyCommand=x" &&
	bad_machine "unknown key '\''cpus'\''" "[machine]\ntype = local\ncpus = 2" &&
	bad_machine "go together" "[machine]\ntype = ssh\nhost = x\nboot = command" &&
	bad_machine "needs address" "[machine]\ntype = local\n[target]\nnqn = x" &&
	bad_machine "without commas" "[machine]\ntype = local\n[target]\naddress = 127.0.0.1\nnqn = x,traddr=y" &&
	bad_machine "a guest has only" "[machine]\n[device]\npath = /dev/null" &&
	bad_machine "expected a name such as /sys" "[machine]\n[sysfs]\n/sys/../etc/passwd = x"
'

test_expect_success 'a drive for a guest is named by its address, and has to be there' '
	bad_machine "bad.ini:3: pci = nvme0: expected an address" "[machine]\n[device]\npci = nvme0" &&
	bad_machine "name it with path" "[machine]\ntype = local\n[device]\npci = 0000:03:00.0" &&
	bad_machine "cannot keep the counted clock" "[machine]\nclock = counted\n[device]\npci = 0000:03:00.0" &&
	bad_machine "bad.ini:3: pci = ffff:ff:1f.7: this host has no NVMe drive there" "[machine]\n[device]\npci = ffff:ff:1f.7"
'

test_expect_success 'a host of another architecture says at once what works there' '
	test_expect_code 2 setarch i686 patchbench run baseline 2>err && has err "this host is i686. What works here: a box over ssh"
'

test_expect_success 'a box that cannot be reached gets what ssh said' '
	printf "[machine]\ntype = ssh\nhost = ssh://127.0.0.1:1\nssh_config = /dev/null\n" >gone.ini &&
	exits 4 doctor --machine ./gone.ini && has err "Connection refused"
'

test_done
