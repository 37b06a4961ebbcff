"""Writes the stored shards of one format, with a runner that writes that format.

    python3 tests/stored/write_shards.py RUNNER PLUGIN_FOLDER tests/stored/format_N [STUDY ...]

PLUGIN_FOLDER has the template's plugins. Each study gets two shards, and in `merged` the tables that the same
runner made of them. Stored shards stand for what users have kept, so never write them again: add a folder.
"""
import random
import shutil
import subprocess
import sys
from pathlib import Path

WORK = Path("/tmp/study")  # saved specs have absolute paths, and this one is gone when the tests merge them
SMALL = "design: {name: gaussian, d: 3, n: 14, link: linear, noise: gaussian}\n"
RIDGE = "loss: square\npenalty: ridge\n"

# Where a whole plugin or step is swept, the saved spec lacks its defaults. So these sweep all that there are.
STUDIES = {
    "file": """
design: {name: file, path: train.csv, target: y, test: test.csv, id: key, weights: w, drop: kind, group: site}
loss: square
penalty: ridge
steps: [tune, {loo: {coefficients: all}}, diagnose, {delete: {rows: 1-3}}, {search: {flip: a, most: 2}}]
keep_cells: true
sweep: {loss: [square, huber]}
""",
    "file_settings": """
design: {name: file, target: y}
loss: square
steps: fit
sweep:
  design.path: [train.csv, test.csv]
  paired:
    design.rows: [2e1, 1-20, [1-9, 12-24]]
    design.features: [a, [a, b], [b, site]]
    design.impute: [True, false, false]
    design.holdout: [0.20, 3, null]
    design.header: [auto, true, auto]
""",
    "file_classes": """
design: {name: file, path: train.csv, target: kind, features: [a, b], positive: up}
penalty: ridge
sweep: {loss: [logistic, squared_hinge, square, pseudo_huber]}
""",
    "file_suggest": """
design: {name: file, path: partly.csv, target: kind}
penalty: ridge
steps: suggest
sweep: {loss: [logistic, squared_hinge]}
""",
    "designs": """
loss: square
penalty: ridge
steps: fit
sweep:
  design:
    - {name: gaussian, d: 3, alpha: 4.0, noise: {name: flip, probability: 0.1}, covariance: ar1, beta: bernoulli}
    - {name: gaussian, d: 3, n: 12, link: poisson, covariance: sign_matrix, beta: {norm: 0.5}}
    - {name: gaussian, d: 2, n: 12, link: linear, noise: contaminated, covariance: {name: file, path: sigma.csv}}
    - {name: gaussian, d: 3, n: 12, link: linear, noise: cauchy}
    - {name: elliptical, d: 3, n: 12, link: linear, noise: {name: student, dof: 5}}
    - {name: elliptical, d: 3, n: 12, link: logistic, scale: {name: discrete, values: [1, 2, 3]}}
    - {name: elliptical, d: 3, n: 12, scale: lognormal}
    - {name: elliptical, d: 3, n: 12, scale: {name: student, dof: 6}}
    - {name: file, path: train.csv, target: y, features: [a, b]}
    - {name: planted, rows: {name: file, path: train.csv, target: y, features: [a, b]}, link: linear}
    - {name: feature_map, width: 4, rows: {name: gaussian, d: 3, n: 60}}
""",
    "penalties": SMALL + """
steps: fit
sweep:
  loss: [square, {name: huber, delta: 2.0}]
  penalty: [none, ridge, lasso, elastic_net, group_lasso, slope, {name: group_lasso, groups: [a, a, b]}]
""",
    "steps": """
design: {name: gaussian, d: 3, n: 40}
loss: logistic
penalty: ridge
sweep:
  steps:
    - [fit]
    - [tune, diagnose]
    - [fit, {delete: {rows: [1, 3-4]}}, search]
    - [infer]
    - [loo, {theory: {laws: false, spectrum: false, z: [0.5+0.1i], orders: 3}}]
    - [fit, subsample]
    - [{plane: {points: 3}}]
""",
    "selectors": """
design: {name: gaussian, d: 3, n: 30}
loss: logistic
penalty: ridge
steps: [{select: {start: 8, budget: 10}}]
sweep:
  select.selector: [margin, random, oracle, error_reduction, expected_dfbeta, loss_reduction]
""",
    "ranges": SMALL + RIDGE + """
replicates: 2
sweep:
  penalty.lambda: {from: 0.01, to: 1, count: 3, scale: log}
  paired: {seed: [1, 2], fit.tolerance: [1.0e-6, 0.00000001], intercept: [true, FALSE]}
""",
    "laws": SMALL + RIDGE + "replicates: 2\nsteps: [loo, {theory: {spectrum: false}}]\n",
    "failed_cells": """
design: {name: gaussian, d: 3, n: 8}
loss: logistic
steps: fit
sweep: {penalty: [none, ridge]}
""",
    "outside_plugins": """
steps: fit
sweep:
  paired:
    design: [{name: saturating, d: 3, n: 12}, {name: file, path: train.csv, target: y, features: [a, b]}]
    penalty: [berhu, ridge]
  loss: [log_cosh, huber]
""",
}


def write_inputs():
    draw = random.Random(1)
    for name in ("train.csv", "test.csv"):
        lines = ["key,a,b,site,w,kind,y"]
        for row in range(24):
            a, b, noise = (draw.gauss(0, 1) for _ in range(3))
            kind = "up" if a + noise > 0 else "down"
            lines.append(f"r{row},{a:.2f},{b:.2f},{'nsew'[row % 4]},{1 + row % 2},{kind},{a - b + noise:.2f}")
        (WORK / name).write_text("\n".join(lines) + "\n")
    labels = ["up", "down"] * 4 + [""] * 14
    (WORK / "partly.csv").write_text("a,kind\n" + "".join(f"{draw.gauss(0, 1):.2f},{kind}\n" for kind in labels))
    (WORK / "sigma.csv").write_text("1,0.5\n0.5,1\n")


def write_study(name, runner, plugins, destination):
    def ermine(*arguments):
        code = subprocess.run([runner, *arguments, "--threads", "1", "--plugin-path", plugins], cwd=WORK,
                              stdout=subprocess.DEVNULL).returncode
        assert code == 0 or (code == 1 and name == "failed_cells"), name

    def keep(pattern):
        for file in (WORK / name).glob(pattern):
            copy = destination / file.relative_to(WORK)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)

    tables = "" if "keep_cells" in STUDIES[name] else "keep_cells: false\n"
    figures = "" if name in ("laws", "selectors") else "figures: none\n"
    (WORK / f"{name}.yaml").write_text(STUDIES[name] + tables + figures)
    for shard in (1, 2):
        ermine("run", f"{name}.yaml", "--shard", f"{shard}/2", "--out", f"{name}/shard{shard}")
    ermine("merge", f"{name}/shard1", f"{name}/shard2", "--out", f"{name}/merged")
    for pattern in ("shard*/spec.yaml", "shard*/.journal/*", "merged/*.csv", "merged/cells/2/*.csv",
                    "merged/figures/influence_qq.csv", "merged/figures/learning_curve.csv"):
        keep(pattern)


if __name__ == "__main__":
    paths = [Path(argument).resolve() for argument in sys.argv[1:4]]
    WORK.mkdir()
    try:
        write_inputs()
        for study in sys.argv[4:] or STUDIES:
            write_study(study, *paths)
    finally:
        shutil.rmtree(WORK)
