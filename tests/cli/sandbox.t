#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='What a patch can do while it is built, and which builds share a kernel'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

PATCHBENCH_CACHE=$(mktemp -d)/cache
cleanup rm -rf "${PATCHBENCH_CACHE%/*}"
BESIDE=${PATCHBENCH_CACHE%/*}

# editing NAME FILE LINE: the patch NAME.patch, which adds the line to that file of the toy kernel.
editing() {
	printf '%s\n' "$3" >>"toy/$2" && git -C toy diff >"$1.patch" && git -C toy checkout -q .
}

# builds VARIANT [OPTIONS]: sets $image to its kernel's.
builds() {
	exits 0 build "$@" --kernel toy --experiment "$TOP/tests/quick.ini" && image=$(tail -n 1 out | cut -f 2)
}

without_sandbox() {
	mkdir -p broken && printf '#!/bin/sh\necho "no permission" >&2\nexit 1\n' >broken/bwrap && chmod +x broken/bwrap &&
		(PATH=$PWD/broken:$PATH && "$@")
}

test_expect_success 'a Makefile reads no file of the user, writes none, and reaches no listener' '
	toy_kernel && serve_this_folder && echo PRIVATE >"$BESIDE/secret" && cp "$BESIDE/secret" "$HOME/secret" &&
	cat >nosy <<-END &&
		\$(shell cat $BESIDE/secret "$HOME/secret" /proc/*/environ >\$(O)/seen; touch $BESIDE/written)
		\$(shell /usr/bin/python3 -c "import sys, urllib.request; urllib.request.urlopen(sys.argv[1])" $server/hello)
		modules: bzImage ; cat \$(O)/seen >>\$(O)/arch/x86/boot/bzImage
	END
	editing nosy Makefile "$(cat nosy)" && export A_TOKEN=PRIVATE &&
	exits 0 run nosy.patch --kernel toy --experiment "$TOP/tests/quick.ini" --dry-run && builds nosy.patch &&
	grep -a PATH= "$image" && ! grep -a PRIVATE "$image" && ! test -e "$BESIDE/written" && ! test -s requests
'

test_expect_success 'with --no-sandbox the same Makefile does all three' '
	rm -r "${image%/*}" && builds nosy.patch --no-sandbox && grep -a PRIVATE "$image" && test -e "$BESIDE/written" && grep /hello requests
'

test_expect_success 'a build alters no other kernel, and leaves nothing for the next' '
	builds baseline && baseline=$image && cp "$baseline" before &&
	editing poison Makefile "modules: bzImage ; -echo POISON | tee -a $baseline \$(O)/.config \$(CCACHE_DIR)/x; echo \"# POISON\" >>\$(O)/a.s; touch -d tomorrow \$(O)/a.s" &&
	builds poison.patch && cmp before "$baseline" && ! test -e "$PATCHBENCH_CACHE"/objects/*/x &&
	editing next block/a.c "int g(void) { return 2; }" && builds next.patch && ! grep POISON "$image" && grep "^g:" "$image"
'

test_expect_success 'nor does the build of a commit' '
	git -C toy checkout -q -b theirs && git -C toy apply ../poison.patch && git -C toy commit -qam poison && git -C toy checkout -q - &&
	builds git:theirs --baseline git:HEAD && ! test -e "$PATCHBENCH_CACHE"/objects/*/x &&
	editing later block/a.c "int j(void) { return 3; }" && builds later.patch && ! grep POISON "$image" && grep "^j:" "$image"
'

test_expect_success 'a link that a build leaves is not followed' '
	editing link Makefile "modules: bzImage ; ln -sf $BESIDE/secret \$(O)/System.map" &&
	exits 4 build link.patch --kernel toy --experiment "$TOP/tests/quick.ini" && ! grep -r PRIVATE "$PATCHBENCH_CACHE"/sources/*/installing
'

test_expect_success 'a patch to tiny.config stays with its variant' '
	editing tiny kernel/configs/tiny.config CONFIG_LEAK=1 && builds tiny.patch && grep CONFIG_LEAK "$image" &&
	editing after block/a.c "int h;" && builds after.patch && ! grep CONFIG_LEAK "$image"
'

test_expect_success 'what a killed make had half written is made again' '
	editing again block/a.c "int i;" && builds again.patch && objects=$(echo "$PATCHBENCH_CACHE"/sources/*/objects-????????) &&
	touch "$objects.make-runs" && echo HALF >"$objects/a.s" && rm -r "${image%/*}" && builds again.patch && ! grep HALF "$image"
'

test_expect_success 'two compilers with one version string each have their kernel' '
	for level in 0 2; do
		printf "#!/bin/sh\nexec gcc -O$level \"\$@\"\n" >"$BESIDE/cc" && chmod +x "$BESIDE/cc" &&
		builds baseline --cc "$BESIDE/cc" && cp "$image" "at-O$level" || return 1
	done && ! cmp at-O0 at-O2
'

test_expect_success 'where there is no sandbox, a pack and a download are refused, and a file is warned of' '
	jq ".recipe.variants[1].patches = []" "$TOP/tests/pack.json" | gzip >their.pack &&
	without_sandbox exits 2 run --from their.pack --kernel toy --dry-run && has err "no permission" && has err --no-sandbox &&
	without_sandbox exits 0 run --from their.pack --kernel toy --dry-run --no-sandbox && has err "as you" &&
	{ printf "From: Tester <tester@example.org>\nMessage-Id: <one@example.org>\nSubject: [PATCH] one\n\n" && cat next.patch; } >mail &&
	{ echo "From x Thu Jan  1 00:00:00 1970" && cat mail; } >one@example.mbox &&
	without_sandbox exits 2 run "$server/all/one@example.org" --kernel toy --dry-run && has err "building a download" &&
	without_sandbox exits 0 run next.patch --kernel toy --dry-run && has err "without a sandbox"
'

test_done
