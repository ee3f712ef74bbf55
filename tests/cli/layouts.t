#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='Layouts, cover letters, --percent-only and HTML'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"

LAYOUTS='side stacked pattern columns summary brief'

# thread NAME LAYOUT TEXT...: the figures that were posted on linux-nvme give all these texts.
thread() {
	exits 0 import "$TOP/tests/threads/$1.csv" && exits 0 report --layout "$2" && is_mail_ready out || return
	shift 2
	for text; do
		has out "$text" || return
	done
}

# Four variants with names that break things, in a mixed and a plain cell. Every figure has 7919 in it.
awkward_samples() {
	echo variant,cell,round,paired,metric,value
	number=0
	for variant in '--- base' '# <b>bold</b> & ""quoted""' '=cmd|diff -u $x$' "Index: Größe $(printf 'long-%.0s' $(seq 20))name"; do
		number=$((number + 1))
		for round in 1 2 3; do
			for cell in 'rw=randrw;qd=1;note=---' 'rw=randrw;qd=32;note=<script>alert(1)</script>'; do
				for metric in iops read_iops write_iops lat_mean_us cpu0_us_per_s; do
					echo "\"$variant\",$cell,$round,1,$metric,7919$number$round.5"
				done
			done
		done
	done
}

# In a subshell, since it changes folders.
survives_git() (
	rm -rf author maintainer ./*.patch && git init -q author && git -C author commit -q --allow-empty -m base &&
		git clone -q author maintainer && echo 'int x;' >author/x.txt && git -C author add x.txt &&
		{ printf 'nvme: make it faster\n\nThe figures follow.\n\n' && cat out && printf '\nSigned-off-by: Tester <tester@example.org>\n'; } >message &&
		git -C author commit -q -F ../message && git -C author format-patch -q -1 -o .. &&
		git -C maintainer am -q --scissors "$PWD"/0001-*.patch && GIT_EDITOR=true git -C maintainer commit -q --amend &&
		git -C maintainer cat-file commit HEAD | sed 1,/^$/d | cmp message - &&
		git -C maintainer log -1 --format='%(trailers)' | grep -q ^Signed-off-by &&
		perl "$CHECKPATCH" --no-tree --ignore FILE_PATH_CHANGES 0001-*.patch >checked && return
	cat checked >&9
	return 1
)

test_expect_success 'the tables of the five threads' '
	thread io-cpu stacked "Baseline: QD/batch IOPS [k] avg lat [us] 99.99% clat [us]" "1/1 32.4 30.1 50.9 32/8 179 168 371" \
		"CPU alignment:" "1/1 +18.8% -16.4% -23.1% 32/8 +29.1% -22.3% -7.5%" "No figure is worse, but there are too few samples" &&
	thread io-cpu summary "IOPS +19..+29%" "avg lat -22..-16%" &&
	thread direct-send stacked "ctx switches" "1/1 39.6 24.2 36.6 357" "1/1 +12.8% -11.6% -23.5% -99.7% 32/8 +5.6% -7.3% +4.2% -74.0%" &&
	thread poll-after-submit columns "IOPS [k] 130 424 change +226%" &&
	thread worker-affinity pattern "4k-randread-q128-j1 308 79.1 1617" "4k-randread-q128-j1 +46.4% +46.1% -31.5%" \
		"256k-randread-q128-j1 +31.5% +31.6%" "4k-randwrite-q128-j1 +32.1% +32.2%" "256k-randwrite-q128-j1 +0.6% +0.6%" &&
	thread queue-numa side "read bandwidth [MiB/s] 252 257 +1.8%" "write bandwidth [MiB/s] 252 257 +1.8%"
'

test_expect_success 'a summary names what got worse, even if other metrics were asked for' '
	thread direct-send summary "99.99% clat +4.2% at QD/batch=32/8" && exits 0 report --layout summary --metrics iops && has out +4.2%
'

test_expect_success 'any variant can be the baseline, and a mixed job shows both directions' '
	awkward_samples >awkward.csv && exits 0 import awkward.csv && for layout in ${LAYOUTS% brief}; do
		exits 0 report --layout $layout --baseline "=cmd|diff -u \$x\$" && has out "read IOPS" && has out "write IOPS" || return 1
	done &&
	{ echo variant,round,paired,metric,value && for round in 1 2 3; do
		printf "%s,$round,1,%s,%s$round\n" a iops 200 a read_iops 100 a write_iops 100 b iops 200 b read_iops 120 b write_iops 80
	done; } >mixed.csv && exits 0 compare mixed.csv --layout brief && has out "raises read IOPS by 20.0%, but cuts write IOPS by 20.0%"
'

test_expect_success 'every layout comes through git unchanged, and passes checkpatch' '
	CHECKPATCH=$(kernel_file scripts/checkpatch.pl) &&
	head -c 1M /dev/zero >file && printf "[experiment]\ntitle = --- \# From 1\n[fio]\nioengine = psync\ndirect = 0\nruntime = 50ms\n" >e.ini &&
	reserve_this_host && exits 0 run "$(printf "a-long-name-%.0s" 1 2 3 4 5 6 7)=baseline" --machine local --experiment ./e.ini --set "device.path=$PWD/file" --rounds 2 --db real.db &&
	has out "The fio command: fio " && has out "To reproduce this run: patchbench run" &&
	for layout in $LAYOUTS; do for db in results.db real.db; do
		exits 0 report --layout $layout --db $db && is_mail_ready out && survives_git || return 1
	done; done
'

test_expect_success 'the blurb of a cover letter is filled, and later refreshed with the rest untouched' '
	git -C author format-patch -q -1 --cover-letter -o .. && mv 0000-cover-letter.patch letter &&
	sed -i "s/^\*\*\* BLURB.*/My caf\xe9 above.\n&\n  My words below./" letter && LC_ALL=C grep -av BLURB letter >own &&
	exits 0 report --layout brief && mv out table && exits 0 report --cover-letter letter &&
	sed "1,/figures by patchbench/d; /end of figures/,\$d" letter | cmp table - && cp letter first &&
	exits 0 compare "$TOP/tests/threads/io-cpu.csv" --cover-letter letter && has letter "32.4 38.5" &&
	LC_ALL=C sed "/figures by patchbench/,/end of figures/d" letter | cmp own - &&
	exits 0 report --cover-letter letter && cmp first letter &&
	sed -i "s/^  .end of figures/  Mine.\n&/" letter && cp letter edited && exits 2 report --cover-letter letter &&
	has err "would be lost" && cmp edited letter
'

test_expect_success 'a cover without the blurb gets it under its text, and any other file is refused' '
	sed -i "s/^My caf.*/Results (2):\n write | 120\n\n&/" own && exits 0 report --cover-letter own && LC_ALL=C sed "/figures by patchbench/,/end of figures/d" own | LC_ALL=C grep -a -B4 "^Tester (1):" >above &&
	has above "My words below." && sed "1,/end of figures/d" own | grep "^Tester (1):" &&
	printf "Subject: [PATCH 0/2] x\n\nWhy: it is slow.\n\nLink: https://example.org/\nSigned-off-by: Tester <tester@example.org>\n---\nbase-commit: 1\n" >b4 &&
	exits 0 report --cover-letter b4 && cp b4 once && exits 0 report --cover-letter b4 && cmp once b4 &&
	test "$(sed "/figures by patchbench/,/end of figures/c HERE" b4 | cut -c 1-4 | xargs)" = "Subj Why: HERE Link Sign --- base" &&
	printf "Subject: x\nContent-Transfer-Encoding: base64\n\neAo=\n" >encoded && exits 2 report --cover-letter encoded && has err "encoded:2:" &&
	printf "@@ -1 +0,0 @@\n-- \n" >x.c && exits 2 report --cover-letter x.c && has err "x.c is no cover letter"
'

test_expect_success 'a cover letter keeps its mode, and a link to it stays a link' '
	echo "*** BLURB HERE ***" >private && chmod 600 private && ln -s private link && exits 0 report --cover-letter link &&
	test -L link && test "$(stat -c %a private)" = 600 && has private "figures by patchbench"
'

# changes CHANGE...: a cell for each, whose IOPS move by so many tenths of a percent. One may be a sum with the round.
# shellcheck disable=SC2004
changes() {
	echo variant,cell,round,paired,metric,value
	for round in 1 2 3 4; do
		qd=0
		for change; do
			qd=$((qd + 1))
			echo "old,qd=$qd,$round,1,iops,$((1000 + round))" && echo "new,qd=$qd,$round,1,iops,$((1000 + round + ($change)))"
		done
	done
}

test_expect_success 'a letter has the claim, the largest changes, and the worst of many losses with their count, in 30 lines' '
	changes $(seq -200 10 -10) 0 0 $(seq 10 10 190) >many.csv && echo "*** BLURB HERE ***" >letter && exits 0 compare many.csv --cover-letter letter &&
	is_mail_ready letter && test "$(wc -l <letter)" -le 30 &&
	has letter "] new raises IOPS by 19.0% in QD41, but cuts IOPS by 20.0% in QD1. - " &&
	has letter "Worse: 20 of 41 figures; the worst is IOPS -20.0% +- 0.1% in QD1."
'

test_expect_success 'it does not call worse what one of so many figures shows by chance' '
	changes $(seq 20 | sed s/.*/0/) "-33 - (round % 2 * 30 - 15)" >chance.csv && exits 0 compare chance.csv && grep "worse$" out &&
	exits 0 compare chance.csv --layout brief && has out "new shows no gain and no loss beyond the noise." &&
	has out "Worse: 0 of 21 figures. Too noisy to tell: 1, namely IOPS -3.3%"
'

test_expect_success 'among many variants it tells those that lose or have no figures' '
	{ echo variant,round,paired,metric,value && for round in 1 2 3; do
		printf "%s,$round,1,iops,100$round\n" old a b c d && echo "slow,$round,1,iops,50$round" && echo "dead,$round,1,iops,"
	done; } >six.csv && exits 0 compare six.csv --layout brief && test "$(wc -l <out)" -le 28 &&
	has out "slow cuts IOPS by 49.9%. dead has no figures." && has out "of which 0 with a loss or no figures"
'

test_expect_success 'a change from next to nothing is absolute in every layout' '
	{ echo variant,round,paired,metric,value && printf "%s,%s,1,fio_ctx_per_io,%s\n" a 1 0.0002 a 2 0.0002 a 3 0.0002 b 1 1.9 b 2 1.901 b 3 1.9; } >rare.csv &&
	for layout in $LAYOUTS; do
		exits 0 compare rare.csv --layout $layout && has out "+1.90 +- 0.001" && ! grep -E "[0-9]{4}(\.[0-9])?%" out || return 1
	done
'

test_expect_success 'on the counted clock the instructions come first, and a rate says that it is counted' '
	exits 0 compare "$TOP/tests/databases/1-counts.csv" --layout brief && grep -m 1 before out | grep "^  kernel instructions/op" &&
	exits 0 compare "$TOP/tests/databases/1-counts.csv" && has out "counted IOPS [k]"
'

test_expect_success 'a letter has the experiment in a few lines, and no name of a file' '
	exits 0 report --layout brief --db real.db && ! grep -e "$PWD" -e "/e\.ini" -e a-long-name out &&
	sed "1,/To repeat/d; /patchbench run/,\$d" out | sed -n "/printf/,\$p" | sh && has test.ini "ioengine=psync direct=0 runtime=50ms" &&
	has out "run baseline --experiment ./test.ini" && has out "--machine ./machine.ini --rounds 2"
'

test_expect_success 'it has a pasted line without its prompt and its files, and names no program of the author' '
	hook=$(mktemp --suffix=acme) && test_when_finished "rm $hook" && install /bin/true "$hook" &&
	exits 0 run baseline --machine local --experiment ./e.ini --set "device.path=$PWD/file" --rounds 1 --db pasted.db \
		--set "hooks.before=$hook" --set fio.runtime=50ms \
		--fio "root@acme:~# /opt/acme/fio --name=t --filename=/dev/disk/by-id/acme --ioengine=psync --direct=0 --output=acme.log | tee acme" &&
	exits 0 report --layout brief --db pasted.db && ! grep acme out && has out "fio --name=t --filename=/dev/disk --ioengine=psync --direct=0" &&
	has out "Ask the author for each PATH." && has out hooks.before=PATH
'

test_expect_success '--percent-only leaves no absolute figure, in any format' '
	exits 0 report && grep -q 792 out &&
	for format in mail markdown csv json html; do for layout in $LAYOUTS; do
		test $format = mail || test $layout = side || continue
		exits 0 report --percent-only --format $format --layout $layout && sed -E "s/base64,[^\"]*//; s/[0-9]\.[0-9]{3,}//g" out >text &&
		! grep -E "79[12]" text || return 1
	done; done &&
	exits 0 gate --percent-only --junit junit.xml && ! grep -E "79[12]" junit.xml &&
	exits 0 report --percent-only --plots relative && ! grep -E ">[^<]*79[12][^<]*</text" relative/*.svg && ! test -e relative/cpus.svg &&
	holds ".rows[] | [.value, .baseline_value, .change_abs, .ci_abs] == [null, null, null, null]" --percent-only --db real.db &&
	! grep -e "$PWD" -e observed report.json && holds "row(\"iops\").change_pct != null" --percent-only --db real.db
'

test_expect_success 'plots are saved as SVG and PNG' '
	exits 0 report --plots plots && xmllint --noout --nonet plots/changes.svg plots/depth.svg plots/cpus.svg plots/rounds.svg &&
	exits 0 report --db real.db --plots plots --plot-type png && head -c 4 plots/latency.png | grep -aq PNG &&
	exits 2 report --plots plots --plot-type gif
'

test_expect_success 'a browser shows the page and its plots, and names stay text' '
	exits 0 report --format html && ! grep -E "(src|href)=\"[^d]" out && cp out page.html && cat >>page.html <<-\END &&
	<script>onload = () => document.title = JSON.stringify([[...document.images].filter(image => image.naturalWidth).length,
		document.scripts.length, document.querySelectorAll("b").length, document.body.innerText.includes("<b>bold</b> & \"quoted\""),
		[...document.querySelectorAll("summary")].filter(fold => fold.innerText.startsWith("randrw") && !fold.parentNode.open).length])</script>
	END
	timeout 120 chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
		--host-resolver-rules="MAP * ~NOTFOUND" --user-data-dir="$PWD/browser" --dump-dom page.html >dom 2>err &&
	has dom "<title>[4,1,0,true,2]</title>"
'

test_expect_success 'so they do in XML, Markdown and CSV' '
	exits 0 gate --junit junit.xml && xmllint --xpath "string(//testcase/@classname)" junit.xml >text && has text "# <b>bold</b> & \"quoted\"" &&
	exits 0 report --format markdown --layout stacked && has out "&lt;b&gt;bold" && has out "=cmd\\|diff" && ! grep "<[bs]" out &&
	exits 0 report --format csv && has out ",'\''=cmd" && ! grep ",=cmd" out
'

test_expect_success 'cells of two matrices get a table each, with their own keys as columns' '
	{ echo variant,cell,round,paired,metric,value &&
		for cell in "rw=read;qd=1" "rw=read;qd=8" case=shared; do
			printf "%s,$cell,%s,1,iops,%s\n" a 1 100 a 2 101 b 1 110 b 2 112
		done; } >two.csv &&
	exits 0 import two.csv && exits 0 report && grep -E "^  rw +QD +metric" out && grep -E "^  case +metric" out && ! grep "rw=read;" out
'

test_done
