import re
from pathlib import Path

import numpy as np
import pytest

from runner import FULL, ROOT, on_file, real_data

SPEC = """design: {name: gaussian, d: 60, alpha: 2}
loss: logistic
penalty: ridge
replicates: 8
sweep:
  penalty.lambda: [0.1, 1]
"""


def rows(table):
    return list(zip(*(column for name, column in table.items() if not name.endswith("seconds"))))


def test_cells_do_not_depend_on_threads_or_on_each_other(ermine):
    one, two = ermine.run(SPEC, "--threads", 1), ermine.run(SPEC, "--threads", 2)
    more = ermine.run(SPEC, "sweep.penalty.lambda=[0.1, 1, 3]")
    assert rows(one.table("results")) == rows(two.table("results")) == rows(more.table("results"))[:16]
    margins = [more.table(f"cells/{cell}/samples")["true_margin"] for cell in (1, 9, 17, 2)]
    assert margins[0] == margins[1] == margins[2] != margins[3]

    errors = one.table("results")("loo.test_error").reshape(2, 8)
    assert one.table("means")("loo.test_error") == pytest.approx(errors.mean(axis=1))
    assert one.table("means")("loo.test_error_se") == pytest.approx(errors.std(axis=1, ddof=1) / 8 ** 0.5)


def test_grids_pairs_and_ranges_and_their_saved_spec(ermine):
    result = ermine.run("""
design: {name: gaussian, link: linear}
penalty: ridge
steps: [fit]
sweep:
  design.alpha: {from: 0.5, to: 8, count: 3, scale: log}
  loss: [square, {name: huber, delta: 2}]
  paired: {design.d: [10, 20, 30], penalty.lambda: {from: 0.1, to: 0.5, count: 3}, design.link: [linear, sign, sign]}
""")
    table = result.table("results")
    assert table["design.alpha"] == ["0.5"] * 6 + ["2"] * 6 + ["8"] * 6
    assert table["loss"][:6] == ["square"] * 3 + ["{name: huber, delta: 2}"] * 3
    assert table["penalty.lambda"][:4] == ["0.1", "0.3", "0.5", "0.1"]
    assert rows(ermine.run(result.folder / "spec.yaml").table("results")) == rows(table)


def test_swept_paths_are_saved_so_that_they_work(ermine):
    for name in "ab":
        ermine.write_table(f"{name}.csv", x=[1, 2, 4, ord(name)], y=[1, 2, 4, 4])
    first = ermine.run(on_file("a.csv", sweep={"design.path": ["a.csv", "b.csv"]}))
    assert ermine.run(first.folder / "spec.yaml").summary["inputs"] == first.summary["inputs"]


def test_a_failed_cell_stays_in_view(ermine):
    result = ermine.run(SPEC, "design.d=5", "design.link=logistic", "sweep.penalty.lambda=[0, 1]", "steps=fit", code=1)
    status, means = result.table("results")["status"], result.table("means")
    assert 0 < status[:8].count("ok") < 8 and "separable" in " ".join(status)
    assert means["status"] == [f"{8 - status[:8].count('ok')} of 8 failed", "ok"]
    assert list(np.isnan(means("fit.test_error"))) == [True, False]


@pytest.mark.parametrize("override, expected", [
    ("sweep.penalty.lambda=[1, -1]", ">= 0"),
    ("sweep.penalty.lamda=[1]", "Did you mean 'lambda'"),
    ("sweep.seed={from: 1, to: 2e4, count: 2e4}", "limit is 100000"),
    ("sweep.paired={seed: [1, 2], design.d: [1]}", "differ in length"),
    ("figures=[{x: design.d, y: fit.test_error}]", "is not swept"),
])
def test_a_bad_sweep_is_refused_before_any_cell(ermine, override, expected):
    assert expected in ermine.refuses(SPEC, override)


def test_figures_and_the_report(ermine):
    result = ermine.run(SPEC, "replicates=2", "sweep.design.alpha=[1, 2]", "steps=[loo, {theory: {spectrum: false}}]",
                        "figures=[{name: heat_map, file: map, x: design.alpha, y: penalty.lambda, value: theory.V1},"
                        " {file: lines, x: design.alpha, y: [theory.test_error, fit.test_error]},"
                        " {x: design.alpha, y: no.such}]", draw=True)
    for name in ("map", "lines", "influence", "influence_qq"):
        for suffix, start in (("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG"), ("csv", b"series,")):
            assert (result.folder / f"figures/{name}.{suffix}").read_bytes().startswith(start)
    assert sorted(result.table("figures/map")["value"]) == sorted(result.table("means")["theory.V1"])
    assert "no column of numbers 'no.such'" in result.notes
    page = (result.folder / "report.html").read_text()
    assert page.index("<table") < page.index("<img") and set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_results_do_not_need_gnuplot(ermine):
    process = ermine("run", ermine.spec(SPEC), "--out", "out", env={"PATH": "/nowhere"})
    assert "gnuplot is not installed" in process.stdout and (ermine.folder / "out/figures/influence.csv").exists()


SMALLER = {"d": 60, "replicates": 2, "budget": 16, "width": 16, "epochs": 1}


@pytest.mark.parametrize("spec", sorted((ROOT / "experiments").glob("*.yaml")), ids=lambda path: path.stem)
@pytest.mark.large
def test_every_experiment_runs(ermine, spec):
    text = spec.read_text()
    for name in re.findall(r"shared/data/([\w./-]+)", text):
        real_data(name)
    if "/usr/share/datasets" in text and not Path("/usr/share/datasets/fashion-mnist").exists():
        pytest.skip("Debian's dataset-fashion-mnist is not installed")
    text = text if FULL else text.replace("[3000, 50000, 500, 9500]", "[300, 500, 100, 500]")
    for key, value in {} if FULL else SMALLER.items():
        text = re.sub(rf"\b{key}: \d+", f"{key}: {value}", text)
    result = ermine.run(text.replace("../../shared", str(ROOT.parent / "shared")), draw=True)
    assert "gnuplot" not in result.notes and "not drawn" not in result.notes
    assert list(result.folder.glob("figures/*.png"))
