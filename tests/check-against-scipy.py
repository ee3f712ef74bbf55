"""Imports seeded samples, and checks patchbench's intervals against SciPy's t tests."""
import json
import subprocess

import numpy as np
from scipy import stats

CELLS = 40


def bounds(centre, result):
    """The 95% interval that a t test of `centre` against 0 implies."""
    error = centre / result.statistic
    # Older SciPy does not give Welch's degrees of freedom, but its p-value does.
    low, high = 0.5, 1000.0
    for _ in range(100):
        middle = (low + high) / 2
        if 2 * stats.t.sf(abs(result.statistic), middle) > result.pvalue:
            low = middle
        else:
            high = middle
    return stats.t.interval(0.95, low, loc=centre, scale=abs(error))


def expected(first, second, paired):
    def test(a, b):
        return stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)

    absolute = bounds(second.mean() - first.mean(), test(second, first))
    log_ratio = np.log(second.mean() / first.mean())
    relative = bounds(log_ratio, test(second / second.mean() + log_ratio, first / first.mean()))
    return absolute, 100 * np.expm1(relative)


def main():
    random = np.random.default_rng(1)
    cells = {}
    with open("scipy.csv", "w") as out:
        out.write("cell,variant,paired,metric,value\n")
        for cell in range(CELLS):
            paired = cell % 2
            count = random.integers(2, 12)
            first = random.normal(1000, 20, count)
            second = random.normal(1050, 60, count if paired else random.integers(2, 12))
            cells[str(cell)] = expected(first, second, paired)
            for variant, values in (("baseline", first), ("fix", second)):
                out.writelines(f"{cell},{variant},{paired},iops,{v:.12f}\n" for v in values)
    subprocess.run(["patchbench", "import", "scipy.csv"], check=True)
    report = subprocess.check_output(["patchbench", "report", "--format", "json"])
    rows = json.loads(report)["rows"]
    assert len(rows) == CELLS
    for row in rows:
        absolute, relative = cells[row["cell"]]
        np.testing.assert_allclose(row["ci_abs"], absolute, rtol=1e-5)
        np.testing.assert_allclose(row["ci_pct"], relative, rtol=1e-5)


main()
