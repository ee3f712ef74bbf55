#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='A corpus of inputs that are easy to misread, where it lies beside the project'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

CORPUS=$TOP/../shared/failing
if ! test -d "$CORPUS"; then
	skip_all="there is no $CORPUS"
	test_done
fi

# takes "LINES" SOURCE: fetch saves patches that add those lines, in that order.
takes() {
	rm -rf saved && exits 0 fetch "$2" saved && test "$(sed -n 's/^+\([a-z]\)/\1/p' saved/*.patch | xargs)" = "$1"
}

# plans STATUS JOB_FILE
plans() {
	exits "$1" run baseline --dry-run --experiment "$CORPUS/null.ini" --set "fio.job=$CORPUS/$2"
}

# imports FILE: as both sides of a run.
imports() {
	exits 0 import "a=$CORPUS/$1" "b=$CORPUS/$1" && exits 0 report
}

test_expect_success 'patch files and threads give the patches that were meant' '
	takes "oak elm fir" "$CORPUS/patch-file-loses-patches-a.patch" && takes "oak elm" "$CORPUS/patch-file-subset-refused-a.patch" &&
	takes "oak elm" "$CORPUS/mixed-revision-tags-a.mbox" && takes "oak elm-fixed" "$CORPUS/part-reroll-ignored-a.mbox" &&
	takes "oak-fixed elm" "$CORPUS/part-reroll-drops-rest-a.mbox" && takes oak "$CORPUS/kernel-versions-as-counter-a.mbox" &&
	exits 2 fetch "$CORPUS/retitled-reroll-stacked-a.mbox" neither && has err @posting1 && has err @posting2
'

test_expect_success 'the linked mail decides' '
	cp "$CORPUS/linked-patch-not-taken-a.mbox" want@example.mbox && serve_this_folder &&
	(PATCHBENCH_CACHE=$PWD/cache && takes elm want@example.org)
'

test_expect_success 'job files and experiments run as fio would read them, or say why not' '
	plans 0 override-loses-a.fio && has out rwmixread=90 && ! grep rwmixwrite out &&
	plans 2 job-cannot-fit-a.fio && has err "which has 256M" &&
	plans 0 time-based-forced-a.fio && has err "read-back never starts" &&
	plans 0 buffered-libaio-depth-a.fio && has err "warning: buffered libaio" &&
	plans 0 harmless-option-refused-a.fio && has err "write_lat_log is left out" &&
	exits 0 run baseline --dry-run --experiment "$CORPUS/axis-without-effect-a.ini" && has out --bs=128k && ! grep bssplit out &&
	exits 0 run baseline --dry-run --experiment "$CORPUS/kib-is-1000-a.ini" && has out "--bs=4k "
'

test_expect_success 'output of fio gives the figures that fio measured' '
	imports jobs-not-concurrent-a.json && holds "[row(\"iops\").value | . > 990 and . < 1010] == [true, true, true]" &&
	imports depth-not-reached-a.json && has out "fio never came near that" &&
	imports group-mislabelled-a.json && has out "holds unlike jobs" && ! grep 256k out &&
	imports sync-latency-missing-a.json && holds "row(\"sync_lat_mean_us\").value | . > 4500 and . < 4560" &&
	imports verify-added-a.json && holds "row(\"iops\").value | . > 990 and . < 1010" &&
	imports unlike-jobs-pooled-a.txt && holds "[row(\"iops\").value / 100 | round] == [1, 50]" &&
	imports raw-output-not-kept-a.txt && exits 0 show --evidence "*" && grep -F "$(grep IOPS= "$CORPUS/raw-output-not-kept-a.txt")" out
'

test_expect_success 'a rounded or saturated figure claims no more than is known' '
	exits 0 compare "a=$CORPUS/rounded-text-certain-a.d/old" "b=$CORPUS/rounded-text-certain-a.d/new" --metrics iops &&
	has out "+0.4% +- 0.5% same" &&
	exits 0 compare "a=$CORPUS/saturated-percentile-a.d/old" "b=$CORPUS/saturated-percentile-a.d/new" --metrics clat_p9999_us &&
	has out ">=17113 >=+1801%" && ! grep -F -e "% +-" out
'

test_done
