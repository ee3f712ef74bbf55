#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='A verdict for each commit of a range'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

FILE=drivers/block/null_blk/main.c

# The history has only the one file; the tarball stands for its first commit.
scans() {
	exits "$1" scan good..main --kernel "$(default_source)" --cell "case=micro-disk-cache" --mail outbox --format json
}

applies() {
	git apply "$@" && git commit -qam "null_blk: $(basename "$1" .patch)${2:+ undone}"
}

test_expect_success 'a slow-down that a later commit undoes is named, with its workload and its function' '
	git init -q -b main . && mkdir -p ${FILE%/*} && cp "$(kernel_file $FILE)" $FILE && git add $FILE && git commit -qm base && git tag good &&
	applies "$VARIANTS/slow-discard.patch" && applies "$VARIANTS/slow-discard.patch" -R &&
	echo "/* a remark */" >>$FILE && git commit -qam "null_blk: a remark" &&
	scans 1 && jq -e "[.commits[].verdict] == [\"failed\", \"passed\", \"no code changed\"] and .together == []" out &&
	jq -r ".commits[0].detail" out | grep "discard.*from null_queue_rq()"
'

test_expect_success 'the mail goes to its author, and has the command that repeats it' '
	test "$(ls outbox | wc -l)" = 1 && cat outbox/* | git mailinfo message /dev/null | grep "^Subject: $(git rev-parse --short=12 HEAD~2): " &&
	grep -x "To: Tester <tester@example.org>" outbox/* &&
	has message "PATCHES is a folder with patch-id:$(git show HEAD~2 | git patch-id --stable | cut -c 1-12)" &&
	has message "patchbench run --gate PATCHES --kernel SOURCE" && has message "--cell case=micro-disk-cache" && has message "Gate: FAIL"
'

test_expect_success 'after a rebase nothing is measured again, and a commit that does not build is told from its mend' '
	jq -c "[.commits[].verdict]" out >before && GIT_COMMITTER_DATE="2030-01-01 00:00" git rebase -qf good &&
	scans 1 && ! grep -e measuring -e wrote err && jq -c "[.commits[].verdict]" out | cmp before - &&
	echo "this is no C" >>$FILE && git commit -qam "null_blk: break" && sed -i "\$d" $FILE && git commit -qam "null_blk: mend" &&
	scans 1 && jq -e "[.commits[3:][].verdict] == [\"does not build\", \"no code changed\"] and (.commits[3].detail | test(\"main.c:.*error\"))" out
'

test_expect_success 'other settings find no verdict of these' '
	cp "$TOP/configs/machines/counted.ini" mine.ini && git reset -q --hard HEAD~2 && set -- HEAD^.. --machine ./mine.ini --cell case=micro-disk-cache &&
	exits 0 scan "$@" --kernel "$(default_source)" && exits 0 scan "$@" --kernel "$(default_source)" --dry-run &&
	has out "no code changed: 1" && echo "parallel = 1" >>mine.ini && exits 0 scan "$@" --kernel "$(default_source)" --dry-run && has out "to be measured: 1"
'

test_done
