"""Times ermine beside its baselines, in one run and on the same threads: `./dev bench [JOB ...]`."""
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

import baselines

ROOT = Path(__file__).resolve().parents[2]
JOBS: dict[str, Callable[[Path], None]] = {}


def job(function: Callable[[Path], None]) -> Callable[[Path], None]:
    JOBS[function.__name__] = function
    return function


def ermine(folder: Path, *arguments: object, repeats: int = 3) -> dict[str, float]:
    """The least of a few runs: each step's seconds, the whole command's, and its peak memory in GB."""
    best: dict[str, float] = {}
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.run(["time", "-f", "%M", str(ROOT / "build/bin/ermine"), *map(str, arguments), "--out",
                                  str(folder / "out"), "--overwrite"], capture_output=True, text=True, check=True)
        found = {"command": time.perf_counter() - start, "memory": int(process.stderr.split()[-1]) * 1024 / 1e9}
        summary = json.loads((folder / "out/summary.json").read_text())
        found |= {key: part["seconds"] for key, part in summary.items() if isinstance(part, dict) and "seconds" in part}
        best = {key: min(value, best.get(key, value)) for key, value in found.items()}
    return best


def on_arrays(folder: Path, X: baselines.Array, y: baselines.Array, **settings: Any) -> Path:
    """A spec on the very rows that the baselines get."""
    np.save(folder / "x.npy", X)
    np.save(folder / "y.npy", y)
    design = {"name": "file", "path": "x.npy", "labels": "y.npy"}
    (folder / "spec.yaml").write_text(json.dumps({"design": design, "intercept": False, "standardize": False,
                                                  "figures": "none",
                                                  **settings}))
    return folder / "spec.yaml"


def compare(what: str, ours: float, baseline: str, theirs: float, target: float) -> None:
    verdict = "" if theirs / ours >= target else ", MISSED"
    print(f"{what}: {ours:.4g} s; {baseline}: {theirs:.4g} s; ratio {theirs / ours:.3g} (target {target:.3g}{verdict})",
          flush=True)


@job
def logistic(folder: Path) -> None:
    X, signal = baselines.gaussian(4000, 2000, np.random.default_rng(0))
    y = np.sign(signal)
    ours = ermine(folder, "run", on_arrays(folder, X, y, loss="logistic", penalty={"name": "ridge", "lambda": 0.05}))
    compare("logistic 4000 x 2000, fit", ours["fit"], "L-BFGS", baselines.logistic_fit(X, y, 0.05), 2)
    compare("  all deletions", ours["loo"], "batched NumPy", baselines.logistic_batched(X, y, 0.05), 3.5)
    compare("  all deletions", ours["loo"], "refit loop", baselines.logistic_refit_loop(X, y, 0.05), 100)
    limit("  peak memory", ours["memory"], 1, "GB")


@job
def ridge(folder: Path) -> None:
    rng = np.random.default_rng(0)
    X, signal = baselines.gaussian(2000, 1000, rng)
    y = signal + 0.25 * rng.standard_normal(2000)
    ours = ermine(folder, "run", on_arrays(folder, X, y, loss="square", penalty={"name": "ridge", "lambda": 0.1}))
    compare("ridge 2000 x 1000, fit and deletions", ours["fit"] + ours["loo"], "RidgeCV",
            baselines.ridge_loo(X, y, 0.1), 2)


def limit(what: str, ours: float, target: float, unit: str = "s") -> None:
    print(f"{what}: {ours:.4g} {unit} (target {target:g}{'' if ours <= target else ', MISSED'})", flush=True)


@job
def theory(folder: Path) -> None:
    point = [ROOT / "experiments/figure3.yaml", "theory.margins=null", "figures=none"]
    limit("theory, one logistic point with Q(k) and moments",
          ermine(folder, "run", *point, "theory.laws=false", "theory.spectrum=false")["theory"], 0.02)
    limit("  with the laws and the spectrum", ermine(folder, "run", *point)["theory"], 0.02)
    specs = [path for path in sorted(ROOT.glob("experiments/figure[1-4]*.yaml"))
             if "shared" not in path.read_text() or (ROOT.parent / "shared").exists()]
    limit(f"  figures 1 to 4 ({len(specs)} specs)", sum(ermine(folder, "run", spec, repeats=1)["command"]
                                                        for spec in specs), 180)


@job
def sparse(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for n, d in ((200, 300), (2000, 3000)):
        X, y = baselines.sparse_problem(n, d, rng)
        penalty = {"name": "elastic_net", "l1": n ** -0.5, "l2": 0.1}
        ours = ermine(folder, "run", on_arrays(folder, X, y, loss="huber", penalty=penalty), repeats=5 if n < 999 else 2)
        compare(f"Huber, elastic net {n} x {d}, fit", ours["fit"], "FISTA", baselines.huber_fit(X, y, n ** -0.5, 0.1),
                2.5)
        compare("  all deletions", ours["loo"], "refit loop", baselines.huber_refit_loop(X, y, n ** -0.5, 0.1),
                20 if n > 999 else 2)


@job
def tables(folder: Path) -> None:
    limit("tables 2 and 3, 8000 fits with intervals",
          ermine(folder, "run", ROOT / "experiments/bsz_tables.yaml", repeats=1)["command"], 60)


@job
def reading(folder: Path) -> None:
    X = np.random.default_rng(0).standard_normal((80000, 101))
    with open(folder / "wide.csv", "w") as file:
        file.write(",".join(f"c{j}" for j in range(101)) + "\n")
        file.writelines(",".join(map(repr, row)) + "\n" for row in X.tolist())
    design = {"name": "file", "path": "wide.csv", "target": "c0"}
    (folder / "spec.yaml").write_text(json.dumps({"design": design, "loss": "square", "penalty": "ridge",
                                                  "steps": ["fit"], "figures": "none"}))
    ours = ermine(folder, "run", folder / "spec.yaml", repeats=5)
    labels = np.loadtxt(folder / "out/samples.csv", delimiter=",", skiprows=1, usecols=3)
    assert np.array_equal(labels, X[:, 0])
    name, seconds = baselines.read_table(str(folder / "wide.csv"))
    compare(f"reading {(folder / 'wide.csv').stat().st_size / 1e6:.0f} MB of CSV", ours["data"], name, seconds, 1 / 1.5)
    limit("  peak memory of the whole run", ours["memory"] * 1e9 / X.nbytes, 2.5, "times the matrix")


@job
def audit(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for n, d, target in ((1000000, 50, 30), (200, 50000, 30)):
        X, signal = baselines.gaussian(n, d, rng)
        np.savez(folder / "data.npz", x=X, y=signal + rng.logistic(size=n) > 0)
        ours = ermine(folder, "audit", folder / "data.npz", "--target", "y", repeats=1)
        limit(f"audit of {n} x {d}, logistic, in {ours['memory']:.2f} GB", ours["command"], target)


@job
def selection(folder: Path) -> None:
    X, signal = baselines.gaussian(20000, 500, np.random.default_rng(0))
    y = np.sign(signal)
    spec = on_arrays(folder, X, y, loss="logistic", penalty={"name": "ridge", "lambda": 0.05},
                     steps=[{"select": {"start": 10, "budget": 510}}])
    np.save(folder / "x_test.npy", X[:1000])
    np.save(folder / "y_test.npy", y[:1000])
    test = [f"design.test={folder}/x_test.npy", f"design.test_labels={folder}/y_test.npy"]
    loop = baselines.margin_sampling(X, y, 0.05)
    compare("500 margin queries on 20000 x 500", ermine(folder, "run", spec, *test, "select.selector=margin")["select"],
            "scikit-learn loop", loop, 4)
    compare("  the default selector", ermine(folder, "run", spec, *test)["select"], "that loop", loop, 0.5)


def main(names: list[str]) -> None:
    if not set(names) <= set(JOBS):
        sys.exit(f"choose jobs from: {', '.join(JOBS)}")
    kernels = {f"{pool['internal_api']} {pool['version']} {pool.get('architecture')}" for pool in threadpool_info()
               if pool["user_api"] == "blas"}
    print(f"{len(os.sched_getaffinity(0))} threads; NumPy {np.__version__} on {', '.join(kernels)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in names or JOBS:
            JOBS[name](Path(folder))
        print("ermine's kernel:", json.loads((Path(folder) / "out/summary.json").read_text())["blas_kernel"])


if __name__ == "__main__":
    main(sys.argv[1:])
