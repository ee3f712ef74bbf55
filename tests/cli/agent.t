#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The agent as a child process, on files of its own'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

serve() {
	printf '%s\n' "$@" | "$PATCHBENCH_BUILD/tests/agent" serve journal >replies
}

reply() {
	jq -es ".[$1] | $2" replies
}

SET='{"verb":"change","action":"set","path":"knob","value":"new"}'
MKDIR='{"verb":"change","action":"mkdir","path":"made"}'

test_expect_success 'changes are undone when the controller goes' '
	echo old >knob && serve "$SET" "$MKDIR" "{\"verb\":\"read\",\"path\":\"knob\"}" &&
	reply 3 ".text == \"new\"" && test "$(cat knob)" = old && ! test -e made
'

test_expect_success 'and, if the agent is killed, at the next hello' '
	mkfifo requests && { "$PATCHBENCH_BUILD/tests/agent" serve journal <requests >replies & } && agent=$! &&
	exec 8>requests && printf "%s\n" "$SET" "$MKDIR" >&8 &&
	timeout 30 sh -c "until test -d made; do sleep 0.1; done" && kill -9 $agent && exec 8>&- &&
	test "$(cat knob)" = new &&
	serve "{\"verb\":\"hello\"}" "{\"verb\":\"read\",\"path\":\"knob\"}" && reply 2 ".text == \"old\\n\"" && ! test -e made
'

test_expect_success 'an undo that fails stays in the journal, is reported, and is tried again' '
	fill="{\"verb\":\"run\",\"argv\":[\"touch\",\"made/stranger\"]}" &&
	! serve "$SET" "$MKDIR" "$fill" "{\"verb\":\"undo\"}" 2>err && reply 4 ".error | test(\"remove made: Directory not empty\")" &&
	has err "tried again" && test "$(cat knob)" = old && test -e made/stranger &&
	echo theirs >knob && ! serve "{\"verb\":\"hello\"}" && reply 1 ".undo_failure | test(\"made\")" && test "$(cat knob)" = theirs &&
	rm made/stranger && serve "{\"verb\":\"hello\"}" && reply 1 ".undo_failure == null" && ! test -e made && ! test -s journal &&
	test "$(cat knob)" = theirs
'

test_expect_success 'an undo can depend on whether its change happened' '
	undo_of() { echo "{\"verb\":\"change\",\"action\":\"nothing\",\"path\":\"$1\",\"undo\":{\"action\":\"run\",\"argv\":[\"rm\",\"$1\"],\"if_exists\":\"$1\"}}"; } &&
	touch happened && serve "$(undo_of happened)" "$(undo_of never)" && ! test -e happened && ! test -s journal
'

test_expect_success 'a setting stays in its folder, wherever its links lead' '
	mkdir inside && ln -s ../knob inside/link && echo old >knob &&
	serve "{\"verb\":\"change\",\"action\":\"set\",\"under\":\"$PWD/inside\",\"path\":\"inside/link\",\"value\":\"new\"}" \
		"{\"verb\":\"read\",\"path\":\"knob\"}" && reply 1 ".error | test(\"outside\")" && reply 2 ".text == \"old\\n\""
'

test_expect_success 'an agent that only looks refuses every change' '
	printf "%s\n" "$SET" "$MKDIR" "{\"verb\":\"put\",\"path\":\"knob\",\"bytes\":0}" | "$PATCHBENCH_BUILD/tests/agent" look unmade >replies &&
	reply 1:4 "all(.error | test(\"only looks\"))" && test "$(cat knob)" = old && ! test -e made && ! test -e unmade
'

test_expect_success 'a change that failed is not undone' '
	mkdir made && serve "$MKDIR" && reply 1 ".error | test(\"exists\")" && test -d made
'

test_expect_success 'a program gets its arguments as they are, and a deadline' '
	serve "{\"verb\":\"run\",\"argv\":[\"echo\",\"\$x;y\"]}" "{\"verb\":\"run\",\"argv\":[\"sleep\",\"1000\"],\"timeout_ms\":100}" \
		"{\"verb\":\"run\",\"argv\":[\"no-such-program\"]}" &&
	reply 1 ".output == \"\$x;y\\n\"" && reply 2 .timed_out && reply 3 ".status == 127"
'

test_expect_success 'put writes any bytes' '
	head -c 1000 "$PATCHBENCH_BUILD/patchbench" >bytes &&
	{ echo "{\"verb\":\"put\",\"path\":\"copy\",\"bytes\":1000}" && cat bytes && echo "{\"verb\":\"hello\"}"; } |
		"$PATCHBENCH_BUILD/tests/agent" serve journal >replies && cmp bytes copy && ! grep error replies
'

test_expect_success 'measure says when there was no window' '
	serve "{\"verb\":\"measure\",\"argv\":[\"true\"],\"progress\":\"knob\",\"probes\":[{\"files\":\"knob\"}]}" &&
	reply 1 "(.no_window | test(\"statistics showed no I/O\")) and .probes == [{}]"
'

test_expect_success 'nonsense gets an error, and the agent carries on' '
	serve "{" "[]" "{\"verb\":\"x\"}" "{\"verb\":\"change\"}" "{\"verb\":\"put\"}" "{\"verb\":\"hello\"}" &&
	reply 1:6 "all(has(\"error\"))" && reply 6 ".protocol == 5"
'

test_done
