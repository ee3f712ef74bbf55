#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='From one edit to the next, and from a pack to the same figures'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

measures() {
	exits 0 run "$@" --experiment "$TOP/tests/quick.ini" --set device.type=nvme-tcp --rounds 2 --no-verify
}

is_all_reused() {
	test "$(sqlite3 "$1" "SELECT count(*), count(subject) FROM measurements m LEFT JOIN observations o ON o.measurement = m.id
		AND subject = 'reused from' WHERE run = 2 AND variant LIKE 'first%'")" = "2|2"
}

test_expect_success 'a run keeps the patch that it measured, and names it by content' '
	mkdir "my edits" && { printf "Caf\351\n" && cat "$VARIANTS/dead-code.patch"; } >"my edits/$(printf "très-long-%.0s" 1 2 3 4 5 6 7 8)'\''.patch" &&
	measures first="$(ls my\ edits/*)" && is_mail_ready out &&
	has out "patch-id:$(git patch-id --stable <"$VARIANTS/dead-code.patch" | cut -c 1-12)" &&
	has out "source sha256:$(sha256sum "$(default_source)" | cut -c 1-12)" &&
	sed "1,/To reproduce/d; s/^  patchbench run/printf \"%s\\\\n\"/" out | bash | grep -Fx "first=$(ls my\ edits/*)" &&
	rm -r "my edits" && exits 0 fetch run:1 kept && sed 1d kept/0001-*.diff | cmp "$VARIANTS/dead-code.patch" -
'

test_expect_success 'the next edit is held against it, and only that one is booted' '
	cp "$VARIANTS/slower.patch" second.patch && measures second.patch --baseline run:1 &&
	has out "2 rounds of first-of-run-1 reused from run 1" && is_all_reused results.db && has out earlier.patch &&
	holds "row(\"insns_per_io\").change_pct | . > 1.5 and . < 2.5" &&
	test "$(sqlite3 results.db "SELECT count(DISTINCT value) FROM samples_v1 WHERE variant LIKE \"first%\" AND metric = \"iops\" AND round = 1")" = 1
'

test_expect_success 'a run that stopped while it copied the baseline is resumed, and has each round once' '
	cp results.db stopped.db && sqlite3 stopped.db "PRAGMA foreign_keys = ON; UPDATE runs SET state = '\''unfinished'\'' WHERE id = 2;
		DELETE FROM measurements WHERE run = 2 AND round = 2" &&
	exits 0 run --resume 2 --db stopped.db && has out "2 rounds of first-of-run-1 reused from run 1" &&
	is_all_reused stopped.db && holds "row(\"iops\") | .n == 2 and .baseline_n == 2" --db stopped.db
'

test_expect_success 'a cover letter has at most 30 lines, with the loss, its coverage, and the patches by their IDs' '
	echo "*** BLURB HERE ***" >letter && exits 0 report --cover-letter letter && is_mail_ready letter && test "$(wc -l <letter)" -le 30 &&
	has letter "] This patch raises kernel instructions per operation by 2." && has letter "1/0/0 default/read/poll queues" &&
	has letter "Worse: 3 of" && has letter "Coverage: 1 of 3 changed lines with code ran; not seen: drivers/nvme/host/tcp.c:" &&
	has letter ">test.ini" && ! grep -e second -e "$TOP" -e first- letter &&
	has letter "PATCHES is a folder with patch-id:$(git patch-id --stable <second.patch | cut -c 1-12)."
'

test_expect_success 'its pack repeats it, with another database and without the patch' '
	exits 0 pack second.pack && patchbench report --format json >packed.json && rm second.patch &&
	! gzip -dc second.pack | grep -F -e "$PWD" -e "$TOP" &&
	exits 0 run --from second.pack --db reviewer.db && is_mail_ready out && ! grep reused out &&
	has out "This run agrees with the pack" && has out "The set-up is that of the packed run" && has out "beside the packed one" &&
	holds "row(\"iops\").value / $(jq ".rows[] | select(.metric == \"iops\").value" packed.json) - 1 | fabs < 0.005" --db reviewer.db
'

test_expect_success 'a baseline is measured anew when anything else differs' '
	exits 0 run "$VARIANTS/slower.patch" --experiment "$TOP/tests/quick.ini" --set device.type=nvme-tcp --no-verify \
		--set machine.memory=768M && ! grep reused out err
'

test_expect_success 'a baseline is reused cell by cell, and history counts it once' '
	set -- run "$VARIANTS/one-line.patch" --experiment "$TOP/tests/quick.ini" --no-verify --db cells.db &&
	exits 0 "$@" --set fio.qd=1 && exits 0 "$@" --set "matrix.qd=1 2" && has out "reused in 1 of 2 cells from run 1" &&
	test "$(sqlite3 cells.db "SELECT cell FROM measurements m JOIN observations o ON o.measurement = m.id WHERE subject = \"reused from\"")" = qd=1 &&
	exits 0 history --metric iops --db cells.db --format json && jq -e "map(.cell) == [\"default\", \"qd=2\"]" out
'

test_expect_success 'a hook that names the variant keeps a kernel from standing for one of another name' '
	set -- --experiment "$TOP/tests/quick.ini" --no-verify --db named.db --set "hooks.before=true \${variant}" &&
	exits 0 run first="$VARIANTS/one-line.patch" "$@" &&
	exits 0 run "$VARIANTS/dead-code.patch" --baseline other="$VARIANTS/one-line.patch" "$@" && ! grep reused out err
'

test_done
