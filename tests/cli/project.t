#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Set-up, installation, help and the include rules'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

# A package database without fio and flex, and an apt-get that only takes notes.
mkdir fakes
cat >fakes/dpkg-query <<'END'
#!/bin/sh
case $4 in fio | flex) exit 1 ;; esac
echo installed
END
printf '#!/bin/sh\necho "$*" >>"%s/calls"\n' "$PWD" >fakes/apt-get
printf '#!/bin/sh\necho 1000\n' >fakes/id
printf '#!/bin/sh\necho sudo >>"%s/calls"\nexec "$@"\n' "$PWD" >fakes/sudo
chmod +x fakes/*

completes() {
	PATH=$PWD/root/usr/bin:$PATH bash -c '. root/usr/share/bash-completion/completions/patchbench
		COMP_WORDS=(patchbench "$@") COMP_CWORD=$#; _patchbench; echo "${COMPREPLY[@]}"' bash "$@"
}

test_expect_success 'NO_INSTALL only lists what is missing' '
	test_must_fail env PATH="$PWD/fakes:$PATH" NO_INSTALL=1 "$TOP/scripts/install-packages" build run 2>err &&
	has err ": flex fio" && ! test -e calls
'

test_expect_success 'a user installs just those, through sudo' '
	env PATH="$PWD/fakes:$PATH" NO_INSTALL= "$TOP/scripts/install-packages" build run 2>err &&
	has err "Installing Debian packages: flex fio" && has calls "sudo install -y -qq --no-install-recommends flex fio"
'

test_expect_success 'another distribution is told what is needed' '
	mkdir bare && ln -s "$(command -v tr)" bare &&
	env PATH="$PWD/bare" "$TOP/scripts/install-packages" build run 2>err && has err "not Debian" && has err qemu-system-x86
'

test_expect_success 'doctor says how to mend what is missing' '
	exits 0 doctor && has out KVM &&
	test_expect_code 4 env PATH="$PWD/bare" "$PATCHBENCH_BUILD/patchbench" doctor >out && has out "apt-get install fio"
'

test_expect_success 'an installed copy finds its agent and its files' '
	make -s -C "$TOP" -o all install BUILD="$PATCHBENCH_BUILD" DESTDIR="$PWD/root" PREFIX=/usr &&
	root/usr/bin/patchbench run nvme-tcp-direct-send --dry-run >out && has out root/usr/share/patchbench/patches &&
	root/usr/bin/patchbench doctor >out && has out root/usr/libexec/patchbench/patchbench-agent
'

test_expect_success 'it has a manual page for each command, and completes commands, flags and names' '
	for command in $(patchbench --help | sed -n "s/^  \([a-z]*\) .*/\1/p"); do
		MANWIDTH=300 man -l root/usr/share/man/man1/patchbench-$command.1 >page && patchbench $command --help >help || return 1
		for flag in $(sed -n "s/^  \(--[a-z-]*\).*/\1/p" help); do has page $flag || return 1; done
		has page "$(sed -n "s/^example: //p" help)" || return 1
	done && MANWIDTH=300 man -l root/usr/share/man/man1/patchbench.1 >page && has page "patchbench-bisect(1)" &&
	test "$(completes bis)" = bisect && test "$(completes report --lay)" = --layout &&
	test "$(completes run --machine counted-s)" = counted-smp && test "$(completes run nvme-tcp-dir)" = nvme-tcp-direct-send
'

test_expect_success 'every command has an example, and its flags are in the manual' '
	patchbench --help | sed -n "s/^  \([a-z]*\) .*/\1/p" >commands && test -s commands &&
	for command in $(cat commands); do
		exits 0 "$command" --help && has out "example: patchbench $command" || return 1
		for flag in $(sed -n "s/^  \(--[a-z-]*\).*/\1/p" out); do
			has "$TOP/docs/commands.md" "\`$flag" || return 1
		done
	done
'

test_expect_success 'every link of the manual leads to a page, and to a heading of that' '
	(cd "$TOP" && grep -oE "\]\([a-z/-]*(\.md)?(#[a-z0-9_-]+)?\)" README.md CHANGELOG.md docs/*.md) | tr -d "]()" | sort -u >links && test -s links &&
	while IFS=":#" read -r from page heading; do
		page=$TOP/$(dirname "$from")/${page:-$(basename "$from")} && test -e "$page" && { test -z "$heading" ||
			sed -n "s/^##* //p" "$page" | tr "A-Z " a-z- | tr -cd "a-z0-9_\n-" | grep -qx -- "$heading"; } || echo "$from: $page $heading"
	done <links >broken && test_must_be_empty broken
'

test_expect_success 'all that the list of shipped files names is there, and so is each machine and experiment of the manual' '
	sed 1d "$TOP/configs/shipped" >shipped && (cd "$TOP" && xargs ls -d) <shipped &&
	for name in $(cat "$TOP"/docs/*.md | grep -o "\`[a-z0-9-]*\`" | tr -d "\`" | sort -u); do
		for file in patches/$name configs/experiments/$name.ini configs/machines/$name.ini; do
			! test -e "$TOP/$file" || grep -x "$file" shipped || return 1
		done
	done
'

test_expect_success 'the include rules catch a breach' '
	mkdir tree && cp -R "$TOP/lib" "$TOP/model" "$TOP/collectors" "$TOP/db" "$TOP/report" "$TOP/runner" tree &&
	"$TOP/scripts/check-includes" tree &&
	echo "#include \"runner/bench/bench.h\"" >tree/runner/plan/x.c && test_must_fail "$TOP/scripts/check-includes" tree &&
	for line in "puts(x);" "#include \"runner/machine/box/box.h\"" "streq(spec->kind->name, \"brd\");" "GPtrArray *x;"; do
		echo "$line" >tree/runner/bench/x.c && rm -f tree/runner/plan/x.c && test_must_fail "$TOP/scripts/check-includes" tree || return 1
	done &&
	mkdir tree/runner/new && mv tree/runner/bench/x.c tree/runner/new && : >tree/runner/new/x.c &&
	test_must_fail "$TOP/scripts/check-includes" tree 2>err && has err "runner/new has no place"
'

test_expect_success 'the files for CI are YAML, keep the cache and the baseline, let the patch choose, and forgive no verdict' '
	for recipe in "$TOP"/configs/ci/*.yml; do
		/usr/bin/python3 -c "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)))" <"$recipe" >out &&
		has out configs/ci/gate.sh && has out .patchbench-cache && has out patchbench-results/results.db &&
		has out '\''!= 1'\'' && has out '\''!= 3'\'' && ! grep -e --experiment -e --cell -e allow_failure -e vars.PATCHBENCH out || return 1
	done
'

test_done
