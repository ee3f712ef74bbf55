#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Measurements go together only if all that decides them is the same'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
reserve_this_host

PATCHBENCH_CACHE=$PWD/cache
head -c 1M /dev/zero >file
printf '[machine]\ntype = local\n[device]\npath = %s/file\n' "$PWD" >m.ini
printf '[experiment]\nrounds = 1\n[fio]\nioengine = psync\ndirect = 0\nruntime = 200ms\n[counters]\ncollect = fio\n' >plain.ini

measure() {
	exits 0 run running --experiment ./e.ini --machine ./m.ini "$@"
}

# stop DATABASE: its first run has lost its last round.
stop() {
	sqlite3 "$1" "PRAGMA foreign_keys = ON; UPDATE runs SET state = 'unfinished' WHERE id = 1;
		DELETE FROM measurements WHERE round = (SELECT max(round) FROM measurements)"
}

count() {
	sqlite3 "$1" "SELECT count(*) FROM runs; SELECT count(*) FROM measurements" | xargs
}

test_expect_success 'a run is not resumed or extended under other conditions, and the refusal names the field' '
	cp plain.ini e.ini && measure --rounds 2 && cp results.db stopped.db && stop stopped.db &&
	for change in "[hooks]\nbefore = true:hooks.before (not set against true)" "[sysctl]\nvm.swappiness = 1:sysctl.vm.swappiness"; do
		{ cat plain.ini && printf "${change%%:*}\n"; } >e.ini &&
		exits 2 run --resume 1 --db stopped.db && has err "${change#*:}" &&
		exits 2 run later=running --extend 1 && has err "${change#*:}" || return 1
	done && cp plain.ini e.ini && exits 2 run --resume 1 --db stopped.db --set fio.bs=8k && has err "fio.bs (4k against 8k)" &&
	test "$(count stopped.db)" = "1 1" && exits 0 run --resume 1 --db stopped.db && test "$(count stopped.db)" = "1 2"
'

test_expect_success 'runs with other settings are not reported as one, nor are such shards joined' '
	measure --db two.db && measure --db two.db --set hooks.after=true &&
	exits 2 report 1 2 --db two.db && has err "hooks.after (not set against true)" &&
	measure --rounds 2 --shard 1/2 --db a.db && measure --rounds 2 --shard 2/2 --db b.db --set hooks.after=true &&
	exits 0 merge a.db b.db --db shards.db && has err "no shard of run 1, since they differ in hooks.after" && exits 4 gate --db shards.db
'

test_expect_success 'two copies that went on differently are both kept, however often they are merged' '
	cp results.db desk.db && cp results.db laptop.db &&
	exits 0 run fix=running --extend 1 --rounds 1 --db desk.db && exits 0 run fix=running --extend 1 --rounds 1 --db laptop.db &&
	exits 0 merge laptop.db --db desk.db && has err "went on differently" && test "$(count desk.db)" = "2 6" &&
	exits 0 merge laptop.db --db desk.db && test "$(count desk.db)" = "2 6"
'

test_expect_success 'a copy that is further on brings its state with it' '
	cp results.db old.db && sqlite3 laptop.db "UPDATE runs SET state = '\''unfinished'\''" &&
	exits 0 merge laptop.db --db old.db && holds ".state == \"unfinished\"" --db old.db && test "$(count old.db)" = "1 3" &&
	exits 0 merge results.db --db old.db && holds ".state == \"unfinished\"" --db old.db
'

test_expect_success 'a stopped run of a pack is resumed after the cache was cleaned' '
	jq --rawfile text plain.ini ".recipe.variants[1].patches = [] | .recipe.experiment = \$text" "$TOP/tests/pack.json" | gzip >their.pack &&
	exits 0 run --from their.pack --machine ./m.ini --rounds 2 --db packed.db && stop packed.db && exits 0 clean --max-size 0 &&
	exits 0 run --resume 1 --db packed.db && test "$(count packed.db)" = "1 4"
'

test_expect_success 'the rules of the reviewer beat those of a pack' '
	jq --rawfile text plain.ini ".recipe.variants[1].patches = [] | .recipe.gate = true | .setup.gate.threshold_pct = 90 |
		.recipe.experiment = \$text + \"[gate]\nthreshold.iops = 95\n\"" "$TOP/tests/pack.json" | gzip >their.pack &&
	{ patchbench run --from their.pack --machine ./m.ini --rounds 1 --set gate.threshold=0.5 --db rules.db >out || :; } &&
	holds ".setup.gate | .threshold_pct == 0.5 and .thresholds == {}" --db rules.db
'

test_expect_success 'a disk that is not disposable is given to no hook and no shell, and no ${mount} is empty' '
	set -- --experiment ./e.ini --machine ./m.ini && echo kept >bystander &&
	exits 2 run running "$@" --set "hooks.before=dd if=/dev/urandom of=\${device} count=1" && has err "disposable" &&
	exits 2 shell running "$@" -- true && has err "a shell may write" &&
	exits 2 run running "$@" --set "hooks.after=rm -f \"\${mount}$PWD/bystander\"" && has err "has no filesystem" &&
	{ cat m.ini && echo "disposable = yes"; } >given.ini && exits 2 shell running "$@" --machine ./given.ini -- rm -f "\${mount}$PWD/bystander" && has err "no filesystem" &&
	test -e bystander && head -c 1M /dev/zero | cmp - file
'

test_expect_success 'shards with other rules or another number of rounds stay apart, in either order' '
	measure --rounds 2 --shard 2/2 --db lax.db --set gate.threshold=50 && measure --rounds 4 --shard 2/2 --db short.db &&
	exits 0 merge lax.db a.db --db rules-1.db && has err "differ in the gate" && exits 0 merge a.db lax.db --db rules-2.db && has err "differ in the gate" &&
	exits 0 merge a.db short.db --db lengths.db && has err "shards.rounds (2 against 4)"
'

test_expect_success 'a script of the user is a part of what was measured' '
	printf "#!/bin/sh\n" >hook && chmod +x hook && set -- --set "hooks.before=\"$PWD/hook\"" --db script.db &&
	measure "$@" && echo "sync" >>hook && measure "$@" && exits 2 report 1 2 --db script.db && has err "program.$PWD/hook" &&
	exits 2 run later=running --extend 1 --db script.db && has err "program.$PWD/hook"
'

test_done
