# SPDX-License-Identifier: GPL-2.0-or-later
"""What patchbench is held against: a plain script that boots the same guests, one after another.

The guest's init is a shell script that sets the device up and runs the same fio commands. It takes
no counters, checks nothing and stores nothing.
"""
import json
import shlex
import shutil
import subprocess
from pathlib import Path

from timing import run

NVME_TCP = """
C=/sys/kernel/config/nvmet; S=$C/subsystems/s; P=$C/ports/1
mkdir $S $S/namespaces/1 $P; echo 1 >$S/attr_allow_any_host
echo -n {backend} >$S/namespaces/1/device_path; echo 1 >$S/namespaces/1/enable
echo tcp >$P/addr_trtype; echo ipv4 >$P/addr_adrfam; echo 127.0.0.1 >$P/addr_traddr
echo 4420 >$P/addr_trsvcid; ln -s $S $P/subsystems/s
echo transport=tcp,traddr=127.0.0.1,trsvcid=4420,nqn=s,nr_io_queues=1,nr_poll_queues=1 \
    >/dev/nvme-fabrics
until test -e /dev/nvme0n1; do sleep 0.01; done
"""
START = """#!/busybox sh
/busybox mkdir -p /proc /sys /dev /tmp /sbin; /busybox --install -s /sbin
export PATH=/sbin:/bin LD_LIBRARY_PATH=/lib
mount -t proc p /proc; mount -t sysfs s /sys; mount -t devtmpfs d /dev
mount -t configfs c /sys/kernel/config; ip link set lo up
"""


class Guest:
    """One variant of a finished run, as the script would boot it."""

    def __init__(self, setup, index, cache, folder, idle=False):
        self.counted = setup["clock"] == "counted"
        kernel = setup["variants"][index]["kernel"]
        self.kernel = cache / "kernels" / kernel["identity"]
        root = Path(folder) / f"root{index}"
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        shutil.copy(shutil.which("busybox"), root)
        self.copy_fio(root)
        script = START + ("" if idle else self.set_up(root, kernel["release"]))
        for cell in [] if idle else setup["cells"]:
            script += shlex.join(cell["command"]) + " >/tmp/out || echo FAILED\n"
        (root / "init").write_text(script + "echo FINISHED; poweroff -f\n")
        (root / "init").chmod(0o755)
        self.initramfs = root.with_suffix(".cpio")
        run("busybox", "cpio", "-o", "-H", "newc", "-F", self.initramfs, cwd=root,
            input=run("find", ".", cwd=root))

    @staticmethod
    def copy_fio(root):
        files = {"bin/fio": shutil.which("fio")}
        for words in map(str.split, run("ldd", files["bin/fio"]).splitlines()):
            if "=>" in words:
                files[f"lib/{words[0]}"] = words[2]
            elif words[0].startswith("/"):
                files[words[0][1:]] = words[0]
        for inside, path in files.items():
            (root / inside).parent.mkdir(exist_ok=True)
            shutil.copy(path, root / inside)

    def set_up(self, root, release):
        options = {"brd.ko": "rd_nr=1 rd_size=262144", "null_blk.ko": "poll_queues=1"}
        listing = run(shutil.which("modprobe", path="/usr/sbin:/sbin"), "-d", self.kernel, "-S",
                      release, "-aD", "null_blk" if self.counted else "brd", "nvmet_tcp",
                      "nvme_tcp")
        script = "" if self.counted else "echo 2 >/sys/class/net/lo/queues/rx-0/rps_cpus\n"
        for path in dict.fromkeys(Path(line.split()[1]) for line in listing.splitlines()):
            shutil.copy(path, root)
            script += f"insmod /{path.name} {options.get(path.name, '')}\n"
        return script + NVME_TCP.format(backend="/dev/nullb0" if self.counted else "/dev/ram0")

    def boot(self):
        arguments = "console=ttyS0 quiet panic=-1 no_timer_check tsc=reliable norandmaps"
        clock = ["-smp", 2]
        if self.counted:
            arguments += " noapictimer tsc_early_khz=1000000"
            clock = ["-icount", "shift=0,sleep=off", "-rtc", "clock=vm"]
        console = run("qemu-system-x86_64", "-nodefaults", "-no-reboot", "-display", "none",
                      "-machine", "q35,sata=off,smbus=off,vmport=off", "-accel", "tcg", "-cpu",
                      "Nehalem", "-m", "1G", "-serial", "stdio", "-kernel", self.kernel / "bzImage",
                      "-initrd", self.initramfs, "-append", arguments, *clock,
                      stdin=subprocess.DEVNULL, timeout=600)
        assert "FINISHED" in console and "FAILED" not in console, console


def guests_of(report, cache, folder):
    setup = json.loads(report)["setup"]
    return [Guest(setup, index, cache, folder) for index in range(len(setup["variants"]))]
