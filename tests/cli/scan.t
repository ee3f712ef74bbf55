#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='What a scan makes of a range before it measures'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

commit() {
	mkdir -p "$(dirname "$1")" && echo "$2" >>"$1" && git add "$1" && git commit -qm "$2"
}

verdicts() {
	exits 0 scan "$@" --dry-run --format json >/dev/null && jq -c '[.commits[] | [.subject, .verdict]] | sort' out
}

test_expect_success 'documents and clean merges need no kernel, and a merge with a change of its own does' '
	git init -q -b main . && commit block/a.c base && git tag good && commit Documentation/a.rst words &&
	git checkout -qb side good && commit block/b.c side && git checkout -q main && git merge -q -m clean side &&
	git checkout -qb other good && commit block/a.c theirs && git checkout -q main && commit block/a.c ours &&
	test_must_fail git merge -q other && echo neither >block/a.c && git commit -qam resolved && git commit -q --allow-empty -m empty &&
	test "$(verdicts good..)" = "$(jq -nc "\"no code changed\" as \$no |
		[[\"clean\", \$no], [\"empty\", \$no], [\"ours\", null], [\"resolved\", null], [\"side\", null], [\"theirs\", null], [\"words\", \$no]]")" &&
	! test -e results.db
'

test_expect_success 'a range of such commits passes, and so does one that is empty' '
	exits 0 scan HEAD^..HEAD && has out "no code changed: 1" && exits 0 scan HEAD..HEAD && has out "There are no commits"
'

test_expect_success 'shards part the commits, whatever their number' '
	exits 0 scan good..main --dry-run && grep -E "^[0-9a-f]{12} " out >whole &&
	for shards in 2 3 7 9; do
		for shard in $(seq $shards); do patchbench scan good..main --dry-run --shard $shard/$shards; done | grep -E "^[0-9a-f]{12} " | cmp whole - || return 1
	done
'

test_expect_success 'a subject stays text' '
	commit Documentation/a.rst "$(printf "red \033[31m; \$(false)")" && exits 0 scan HEAD^.. && has out "red \\x1b[31m; \$(false)"
'

test_expect_success 'a merge that takes one side of a file whole has changed the other' '
	git checkout -qb taken good && commit block/a.c taken && git checkout -q main && git merge -q -X theirs -m drops taken &&
	verdicts HEAD^.. | grep -F "[\"drops\",null]"
'

test_expect_success 'wrong ranges are refused' '
	exits 2 scan main && has err "expected GOOD..NEW" && exits 2 scan main..good && has err "older end first" &&
	exits 2 scan nowhere..main && has err "no commit" && exits 2 scan good..main --shard 3/2 && exits 2 scan good..main --format csv &&
	exits 2 scan side..main --kernel "$(default_source)" && has err "does not descend"
'

test_done
