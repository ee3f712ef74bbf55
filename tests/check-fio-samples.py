# SPDX-License-Identifier: GPL-2.0-or-later
"""check-fio-samples.py FOLDER: import and export have to give the rows of its expected.tsv."""
import csv
import io
import math
import subprocess
import sys
from pathlib import Path

METRICS = {"iops": "iops", "bw_bytes": "bw_bytes_per_s", "lat_mean_us": "lat_mean_us",
           "clat_p99_us": "clat_p99_us", "clat_p9999_us": "clat_p9999_us"}
folder = Path(sys.argv[1])
wrong = 0
for expected in csv.DictReader(open(folder / "expected.tsv"), delimiter="\t"):
    Path("sample.db").unlink(missing_ok=True)
    done = subprocess.run(["patchbench", "import", f"x={folder / expected['file']}",
                           "--db", "sample.db"], capture_output=True, text=True)
    if expected["note"].startswith(("FAILED", "interrupted")):
        reason = "error 5" if expected["note"].startswith("FAILED") else "interrupted"
        assert done.returncode == 2 and reason in done.stderr, expected
        continue
    assert done.returncode == 0, done.stderr
    rows = list(csv.DictReader(io.StringIO(
        subprocess.check_output(["patchbench", "export", "--db", "sample.db"], text=True))))
    cell = list(dict.fromkeys(row["cell"] for row in rows))[int(expected["group"])]
    found = {row["metric"]: row["value"] for row in rows if row["cell"] == cell}
    for column, metric in METRICS.items():
        want, got = expected[column], found[f"{expected['direction']}_{metric}"]
        # The table has three or four decimals.
        if (want == "null") != (got == "") or (
                got and not math.isclose(float(want), float(got), rel_tol=1e-6, abs_tol=6e-4)):
            print("#", expected["file"], cell, expected["direction"], metric, want, got)
            wrong += 1
sys.exit(wrong)
