#!/bin/sh
# shellcheck disable=SC2016,SC2034
test_description='The playbook, over two boxes'
# shellcheck source=tests/setup.sh
. "$(dirname "$0")/../setup.sh"
# shellcheck source=tests/box/boxes.sh
. "$TOP/tests/box/boxes.sh"

# A build without sanitizers, whose shadow memory an emulated CPU would take long over.
pack_program() {
	make -s -C "$TOP" -j2 install DESTDIR="$PWD/package" PREFIX=/opt/pb >/dev/null 2>&1 && mkdir package/opt/pb/lib &&
		ldd package/opt/pb/bin/patchbench | awk '$3 ~ /^\// && $1 !~ /^lib[cm]\.so/ { print $3 }' | xargs cp -t package/opt/pb/lib &&
		printf '#!/bin/sh\nLD_LIBRARY_PATH=/opt/pb/lib exec /opt/pb/bin/patchbench "$@"\n' >package/opt/pb/run && chmod +x package/opt/pb/run &&
		head -c 1M /dev/zero >package/opt/pb/file &&
		printf '[experiment]\nmachine = local\n[fio]\nioengine = psync\nruntime = 200ms\n[counters]\ncollect = fio\n' >package/opt/pb/e.ini &&
		mke2fs -q -t ext4 -d package/opt/pb program.disk 100M
}

ansible_home=$(mktemp -d)
cleanup rm -rf "$ansible_home"

play() {
	timeout 600 env LC_ALL=C.UTF-8 ANSIBLE_SSH_ARGS="-F ssh_config" ANSIBLE_PIPELINING=1 ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3 \
		ANSIBLE_HOME="$ansible_home" ANSIBLE_REMOTE_TEMP=/home/tester/.ansible \
		ansible-playbook -i a,b "$TOP/configs/ansible/bench.yml" -e label="$1" -e poll_s=2 -e rounds_per_host=2 -e patchbench=/opt/pb/run \
		-e '{"variants": ["baseline"], "flags": ["--experiment", "/opt/pb/e.ini", "--set", "device.path=/opt/pb/file"]}' </dev/null >out 2>&1 && return
	tail -n 30 out | sed 's/^/# /' >&9
	return 1
}

test_expect_success 'two boxes with patchbench on them' '
	PATH=$PATH:/usr/sbin:/sbin && prepare_boxes && pack_program &&
	for box in a b; do start_box $box -drive file=program.disk,format=raw,if=virtio,readonly=on || return 1; done &&
	for box in a b; do await_box $box && on $box "mkdir /opt/pb && mount -o ro /dev/vdb /opt/pb" || return 1; done
'

test_expect_success 'each runs its shard, and the report has them side by side' '
	play first && has out "Machine local#2" &&
	holds ".state == \"finished\" and [row(\"iops\").n] == [2, 2]" --db patchbench-results/results.db
'

test_expect_success 'merging twice changes nothing' '
	sqlite3 patchbench-results/results.db .dump >before && exits 0 merge patchbench-results/first/*.db --db patchbench-results/results.db &&
	sqlite3 patchbench-results/results.db .dump | cmp before -
'

test_expect_success 'a box that is killed in the middle does not stop the other' '
	{ on b "timeout 100 sh -c \"until test -e /home/tester/patchbench-second.db; do sleep 0.2; done\"" && stop_box b & } &&
	play second && has out "only 1 of its 2 shards" &&
	holds ".state == \"unfinished\" and [row(\"iops\").n] == [2]" second --db patchbench-results/results.db
'

test_done
