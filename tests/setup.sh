# shellcheck shell=sh
# Sourced by every .t file: sharness, the programs under test, and a few helpers.

TOP=$(cd "$(dirname "$0")/../.." && pwd)
PATCHBENCH_BUILD=${PATCHBENCH_BUILD:-$TOP/build/sanitized}
# The kernels are kept from one test run to the next, so find them before sharness changes HOME.
PATCHBENCH_CACHE=${PATCHBENCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/patchbench}
VARIANTS=$TOP/tests/variants
PATH=$PATCHBENCH_BUILD:$PATH
# Apart from the product's own statuses.
ASAN_OPTIONS=exitcode=99
UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
G_SLICE=always-malloc
export TOP PATCHBENCH_BUILD PATCHBENCH_CACHE VARIANTS PATH ASAN_OPTIONS UBSAN_OPTIONS G_SLICE
GIT_AUTHOR_NAME=Tester GIT_AUTHOR_EMAIL=tester@example.org GIT_COMMITTER_NAME=Tester GIT_COMMITTER_EMAIL=tester@example.org
export GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
unset PATCHBENCH_DB MAKEFLAGS MAKELEVEL VARIANT EXPERIMENT MACHINE KERNEL KERNEL_CC ROUNDS LAYOUT FULL

# Sharness hides what a test prints; the helpers explain a failure here.
exec 9>&2
cd "$(dirname "$0")" || exit 1
export SHARNESS_TEST_SRCDIR="$PWD"
# shellcheck source=/dev/null
. /usr/share/sharness/sharness.sh

# exits STATUS ARGUMENTS: runs patchbench into the files out and err.
exits() {
	wanted=$1
	shift
	patchbench "$@" >out 2>err
	got=$?
	cat out err
	[ "$got" = "$wanted" ] && return
	{ echo "patchbench $*: exit $got, not $wanted" && tail -n 30 out err; } | sed 's/^/# /' >&9
	return 1
}

# set_up WHAT COMMAND: what all later tests need. If it fails, the script ends with its last output.
set_up() {
	what=$1
	shift
	"$@" >set-up.log 2>&1 && return
	{ echo "$what failed:" && tail -n 30 set-up.log; } | sed 's/^/# /' >&9
	exit 1
}

# has FILE TEXT: lines are joined first, since reports wrap them.
has() {
	tr -s ' \n' '  ' <"$1" | grep -qF -- "$2" && return
	{ echo "$1 lacks: $2" && tail -n 40 "$1"; } | sed 's/^/# /' >&9
	return 1
}

# holds FILTER [OPTIONS]: the jq filter is true of the latest run's JSON report.
# In jq, null is less than any number, so a figure that must be small is tested with below().
holds() {
	filter=$1
	shift
	patchbench report --format json "$@" >report.json &&
		jq -e "def below(\$most): type == \"number\" and . < \$most;
			def row(\$metric): .rows[] | select(.metric == \$metric);
			def row(\$metric; \$cell): row(\$metric) | select(.cell | test(\$cell));
			def seen(\$subject; \$cell): [.observations[] | select(.subject == \$subject and (.cell | test(\$cell))) | .observed] | unique;
			[$filter] | length > 0 and all" report.json && return
	echo "not true of the report: $filter" | sed 's/^/# /' >&9
	return 1
}

# instructions_change LEAST MOST: in percent, in each cell of the latest run. In some boots the buffers of
# each nvme-tcp I/O straddle the end of a slab, which adds 1.3%. So it takes each side's cheapest boot.
instructions_change() {
	sqlite3 results.db "SELECT 100 * (min(value) FILTER (WHERE variant != 'baseline') / min(value) FILTER (WHERE variant = 'baseline') - 1)
		FROM samples_v1 WHERE metric = 'insns_per_io' AND run = (SELECT max(run) FROM samples_v1) GROUP BY cell" >changes &&
		jq -es "length > 0 and all(. > $1 and . < $2)" changes && return
	sed 's/^/# the instructions changed by /' changes >&9
	return 1
}

# await COMMAND: until it succeeds. The limit is only there so that a broken test ends.
await() {
	timeout 300 sh -c "until $1; do sleep 0.1; done" >/dev/null
}

# hold_in_round N: a run that has --set "$HOLDING_HOOK" notes each round that it begins. In that one
# it makes the file "held", and waits for as long as there is a file "hold".
hold_in_round() {
	cat >holding-hook <<-END
		#!/bin/sh
		cd "$PWD" && echo "\$1" >>rounds-begun
		while test "\$1" = $1 && test -e hold; do touch held && sleep 0.1; done
	END
	chmod +x holding-hook && touch hold && rm -f held rounds-begun
	# shellcheck disable=SC2034
	HOLDING_HOOK="hooks.before=\"$PWD/holding-hook\" \${round}"
}

# direct_send_shows [OPTIONS]: the README's example, on the clock that no other program can disturb.
direct_send_shows() {
	exits 0 run nvme-tcp-direct-send --machine counted-smp --rounds 2 --cell qd=1 --set fio.ramp_time=10ms --set fio.runtime=20ms "$@" &&
		holds 'row("fio_ctx_per_io") | .baseline_value > 1.5 and (.change_pct | below(-90))'
}

# holds_unless_busy FILTER: after a run on the real clock. Where the host was busy, there is no figure to test.
holds_unless_busy() {
	if has out "since other programs used the host" 9>/dev/null; then
		holds 'any(row("iops"); .reason | test("other programs")?)'
	else
		holds "$@"
	fi
}

# The tarball that patchbench takes when no --kernel is given.
default_source() {
	patchbench doctor | sed -n 's|^ok  *\(/usr/src/linux-source-[^ ]*\) .*|\1|p'
}

# kernel_file PATH: where the cache has that file of the default source. Unpacking is slow, so all come at once.
kernel_file() {
	tarball=$(default_source)
	folder=$PATCHBENCH_CACHE/test-files/$(stat -Lc %s-%Y "$tarball")
	if ! test -e "$folder/$1"; then
		mkdir -p "$folder" && tar -xf "$tarball" -C "$folder" --strip-components 1 --wildcards \
			'*/scripts/spelling.txt' '*/scripts/const_structs.checkpatch' '*/scripts/checkpatch.pl' '*/drivers/nvme/host/tcp.c' \
			'*/drivers/block/null_blk/main.c'
	fi
	echo "$folder/$1"
}

# tiny_kernel VERSION: a git tree whose make only keeps the config as it is given.
tiny_kernel() {
	git init -q "linux-$1" && echo "$1" >"linux-$1/a.c" && touch "linux-$1/Kconfig" &&
		printf 'VERSION = %s\nPATCHLEVEL = %s\nSUBLEVEL = 3\ntinyconfig olddefconfig localmodconfig:\n' "${1%.*}" "${1#*.}" >"linux-$1/Makefile" &&
		git -C "linux-$1" add . && git -C "linux-$1" commit -qm "$1"
}

# toy_kernel: the git tree "toy", which builds at once. Its image is its config and the assembly of block/a.c.
toy_kernel() {
	git init -q toy && mkdir -p toy/kernel/configs toy/block && echo 'int f(void) { return 1; }' >toy/block/a.c && touch toy/Kconfig &&
		echo CONFIG_TINY=1 >toy/kernel/configs/tiny.config && sed 's/^>/\t/' >toy/Makefile <<-\END &&
			VERSION = 6
			PATCHLEVEL = 1
			SUBLEVEL = 3
			tinyconfig:
			>cp kernel/configs/tiny.config $(O)/.config
			olddefconfig localmodconfig modules modules_install:
			>@:
			$(O)/a.s: block/a.c
			>$(CC) -S -o $@ $<
			bzImage: $(O)/a.s
			>mkdir -p $(O)/arch/x86/boot $(O)/include/config && echo 6.1.3 >$(O)/include/config/kernel.release
			>$(CC) -shared -nostdlib -Wl,--build-id -o $(O)/vmlinux $(O)/a.s && : >$(O)/System.map
			>cat $(O)/.config $(O)/a.s >$(O)/arch/x86/boot/bzImage
			# the end
		END
		git -C toy add . && git -C toy commit -qm toy
}

# A run locks the machine "local", so scripts that run side by side take turns at it.
reserve_this_host() {
	exec 8<"$TOP/tests/setup.sh" && flock 8
}

# serve_this_folder: as lore and Patchwork, at $server. Each request is a line in the file "requests".
serve_this_folder() {
	: >requests
	setpriv --pdeathsig KILL python3 "$TOP/tests/servers.py" . >port 2>server.log &
	await "test -s port" && server=http://127.0.0.1:$(cat port) &&
		export PATCHBENCH_LORE="$server/all" PATCHBENCH_PATCHWORK="$server" PATCHBENCH_HTTP_TIMEOUT=1 no_proxy=127.0.0.1
}

is_mail_ready() {
	! LC_ALL=C grep -nvE '^(  [ -~]{0,69}[!-~])?$' "$1"
}
