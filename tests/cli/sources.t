#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Patches from files, mail, git, lore and Patchwork'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

THREADS=$TOP/../shared/threads
test -d "$THREADS" && test_set_prereq THREADS
# A kernel cannot be built in a path with a blank.
PATCHBENCH_CACHE=$(mktemp -d)
cleanup rm -rf "$PATCHBENCH_CACHE"

commit() {
	git -C linux add -A && git -C linux commit -qm "$1" -m "From the top, with ünïcode."
}

# gives TAG SOURCE [OPTIONS]: what fetch saves of it turns the base into that tag's tree.
gives() {
	tag=$1
	shift
	rm -rf saved && exits 0 fetch --kernel linux "$@" saved && git -C check checkout -qf base && git -C check clean -qfd &&
		cat saved/*.patch | git -C check apply --index &&
		test "$(git -C check write-tree)" = "$(git -C linux rev-parse "$tag^{tree}")" && return
	echo "# $* does not give the tree of $tag" >&9
	return 1
}

refuses() {
	exits "$1" fetch "$2" refused && has err "$3" && ! test -e refused
}

test_expect_success 'a tree with a series in two revisions, and the servers' '
	git init -q linux && mkdir linux/drivers && seq 40 >linux/drivers/a.c && touch linux/Kconfig && commit base && git -C linux tag base &&
	sed -i s/^5$/five/ linux/drivers/a.c && commit "a: old idea" && git -C linux tag old &&
	git -C linux format-patch -q --cover-letter -o ../v1 base && git -C linux reset -q --hard base &&
	sed -i "s/^5$/fünf = 5 /" linux/drivers/a.c && commit "a: first" && git -C linux tag first &&
	sed -i s/^30$/thirty/ linux/drivers/a.c && echo "From x" >linux/drivers/b.c && commit "a: second" && git -C linux tag new &&
	git -C linux format-patch -q -v2 --cover-letter --base=base -o ../v2 base && git -C linux diff base new >plain.diff &&
	git clone -q linux check && python3 "$TOP/tests/make-mails.py" && serve_this_folder
'

test_expect_success 'diffs and mailboxes of every kind give the same tree' '
	gzip -k plain.diff && sed -E "/^(diff --git|index|new file)/d; s|^--- a/(.*)|Index: linux/\1\n====\n--- linux.orig/\1|; s|^\+\+\+ b/|+++ linux/|" plain.diff >quilt.diff &&
	cat v2/* >format-patch.mbox &&
	for source in plain.diff plain.diff.gz quilt.diff format-patch.mbox mails/*; do gives new "$source" || return 1; done
'

test_expect_success 'so do git ranges and uncommitted edits, and a revert undoes its commit' '
	gives new git:base..new && test "$(ls saved | xargs)" = "0001-a-first.patch 0002-a-second.patch variant.ini" &&
	git clone -q linux edited && git -C edited reset -q base && git -C edited config diff.noprefix true &&
	find edited -type f -exec cksum {} + >before && gives new worktree:edited && find edited -type f -exec cksum {} + | cmp before - &&
	exits 0 fetch --kernel linux revert:new undone && git -C check checkout -qf new && git -C check apply --index "$PWD"/undone/0001-*.patch &&
	test "$(git -C check write-tree)" = "$(git -C linux rev-parse first^{tree})"
'

test_expect_success 'of a thread it takes the highest revision in order, or the one asked for, and says so' '
	gives new thread.mbox && has err "took v2" && has err "2 patches, and left out 5 other mails" && has saved/variant.ini "base = $(git -C linux rev-parse base)" &&
	gives old thread.mbox@v1 && refuses 2 thread.mbox@v3 "its highest revision is v2" &&
	refuses 2 incomplete.mbox "lacks patch 2/2" && refuses 2 cover.mbox "lacks patch 1/2, 2/2"
'

test_expect_success 'a patch whose base lacks its prerequisites is not measured without them' '
	git -C linux format-patch -1 --stdout --base=base new >dependent.patch && exits 2 run dependent.patch --kernel linux --dry-run &&
	has err "prerequisite-patch-id" && exits 0 run dependent.patch --kernel linux@first --dry-run
'

test_expect_success 'a base commit is honoured, and is the baseline; git:REF is compared to its parent' '
	exits 0 run thread.mbox --kernel linux --dry-run && has out "base: $(git -C linux rev-parse base)" && ! has out "base: $(git -C linux rev-parse new)" 9>/dev/null &&
	exits 4 run v2 --kernel linux@first --dry-run && has err "but goes on linux@first" && has err "does not apply" &&
	(cd linux && patchbench run git:new --dry-run) >out && has out "baseline: parent" && has out "base: $(git -C linux rev-parse first)" &&
	mkdir undo && printf "[variant]\nbase = new\nrevert = first\n" >undo/variant.ini && exits 0 run ./undo --kernel linux --dry-run && has out Revert &&
	git init -q other && git -C other commit -q --allow-empty -m x && exits 2 run thread.mbox --kernel other --dry-run && has err "does not have" &&
	exits 2 run git:nonsense --kernel linux && has err "no commit"
'

test_expect_success 'a quilt folder is taken in the order of its series file' '
	mkdir quilted && cp v2/*0001* quilted/z.patch && cp v2/*0002* quilted/a.patch && printf "z.patch\n# b.patch\na.patch -p1\n" >quilted/series &&
	exits 0 run ./quilted --kernel linux@base --dry-run && has out "quilted/z.patch ./quilted/a.patch"
'

test_expect_success 'lore: a message-id, links, a redirect, a retry, a proxy; and it says who it is' '
	for source in thread@example.org "<odd/%?#=@example.org>" $server/linux-nvme/thread@example.org/T/#u $server/r/thread2@example.org \
		moved@example.org flaky@example.org $server/plain.diff; do gives new "$source" || return 1; done &&
	gives old thread@example.org@v1 && test "$(grep -c "GET /all/thread@" requests)" = 2 && ! grep -v " patchbench/[0-9]" requests &&
	(export http_proxy=$server no_proxy= && gives new http://127.0.0.1:1/all/thread@example.org/) && has requests "GET http://127.0.0.1:1/all"
'

test_expect_success 'what goes wrong on the way is named, and never cached' '
	refuses 2 absent@example.org "no such thing (HTTP 404)" && refuses 2 near@example.org "HTTP 300" &&
	refuses 4 bot@example.org "as a bot filter does" && refuses 4 bot@example.org "bot filter" && test "$(grep -c /bot@ requests)" = 2 &&
	refuses 4 cut@example.org "cut off" && test "$(grep -c /cut@ requests)" = 3 && refuses 4 stall@example.org stalled &&
	refuses 2 huge@example.org "larger than the limit" && refuses 2 escape@example.org "only HTTP and HTTPS" &&
	refuses 2 file:///etc/passwd "only HTTP and HTTPS" && head -c 100M /dev/zero | gzip -1 >bomb.mbox.gz && refuses 2 bomb.mbox.gz "unpacked, it is larger"
'

test_expect_success 'Patchwork: by number and by link, with the base from the cover letter' '
	gives new patchwork:7 && has saved/variant.ini "base = " && gives new "$server/project/nvme/list/?series=7" && gives new $server/series/7/mbox/ &&
	refuses 2 patchwork:8 "lacks patch 2/2" && refuses 2 patchwork:9 "HTTP 404" && refuses 2 patchwork:x "expected patchwork:NUMBER"
'

test_expect_success '--kernel takes a URL' '
	git -C linux archive --prefix linux/ -o ../linux-1.tar.gz base && exits 0 run plain.diff --kernel $server/linux-1.tar.gz --dry-run && has out "kernel: linux-1.tar.gz"
'

test_expect_success 'a check is posted only when asked, and the token goes nowhere else' '
	printf "variant,metric,value\na,iops,100\na,iops,101\na,iops,100\nb,iops,50\nb,iops,51\nb,iops,50\n" >samples.csv && exits 0 import samples.csv &&
	export PATCHBENCH_PATCHWORK_TOKEN=sesame && exits 2 gate --post-check && has err "one series from the Patchwork" &&
	exits 0 run patchwork:7 --kernel linux --gate --post-check --dry-run &&
	sqlite3 results.db "UPDATE runs SET setup = json_set(setup, '\''\$.request.patchwork_patch'\'', '\''702'\'')" &&
	exits 1 gate && ! grep POST requests && exits 1 gate --post-check && ! grep sesame out err results.db &&
	has requests "POST /api/1.2/patches/702/checks/ patchbench/0.1.0 Token sesame {\"state\":\"fail\",\"context\":\"patchbench\"" &&
	sqlite3 results.db "UPDATE runs SET setup = replace(setup, 702, 602)" && exits 4 gate --post-check && has err "the token is not sent on" &&
	! grep -e elsewhere -e "GET.*sesame" requests
'

test_expect_success 'nothing in a mail writes outside the tree' '
	for path in ../../../../escaped /../../../../escaped .git/hooks/escaped drivers/../../../../../escaped; do
		printf "From: t@example.org\nSubject: [PATCH] ../../escaped\n\n---\n--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+x\n" $path >evil.eml &&
		exits 4 run evil.eml --baseline evil.eml --kernel linux && has err "does not apply" || return 1
	done && rm -rf saved && exits 0 fetch evil.eml saved && test -z "$(find . -name escaped)"
'

test_expect_success THREADS 'the five threads, as saved from the web, each name their real trouble' '
	refuses 2 "$(echo "$THREADS"/001_*)" "there is no diff" && refuses 2 "$(echo "$THREADS"/002_*)" "lost its line breaks" &&
	refuses 2 "$(echo "$THREADS"/003_*)" "several revisions (v1 to v2)" &&
	exits 4 run "$THREADS"/004_* --kernel linux && has err "this kernel has no file drivers/block/nvme.c"
'

test_done
