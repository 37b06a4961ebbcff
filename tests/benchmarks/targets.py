"""The jobs that have a stated target."""
import gzip
import json
import os
from pathlib import Path

import numpy as np

import baselines
from harness import ROOT, compare, ermine, in_python, job, limit, on_arrays, seconds
from solvers import Array


def blas_rate(kind: type) -> float:
    square: Array = np.ones((2000, 2000), kind)
    return 2 * 2000 ** 3 / seconds(lambda: square @ square)


def print_products(n: int, d: int, sweeps: float) -> None:
    """A Gram matrix, its factor and two triangular solves in double precision, and two single products a sweep."""
    time = (3 * n + d / 3) * d * d / blas_rate(np.float64) + 4 * sweeps * n * n * d / blas_rate(np.float32)
    print(f"  its products alone, at NumPy's measured rate: {time:.3g} s")


@job
def logistic(folder: Path) -> None:
    X, signal = baselines.gaussian(4000, 2000, np.random.default_rng(0))
    y = np.sign(signal)
    ours = ermine(folder, "run", on_arrays(folder, X, y, loss="logistic", penalty={"name": "ridge", "lambda": 0.05}))
    compare("logistic 4000 x 2000, fit", ours["fit"], "L-BFGS", baselines.logistic_fit(X, y, 0.05), 2)
    compare("  all deletions", ours["loo"], "batched NumPy", baselines.logistic_batched(X, y, 0.05), 3.5)
    compare("  all deletions", ours["loo"], "refit loop", baselines.logistic_refit_loop(X, y, 0.05), 100)
    limit("  peak memory", ours["memory"], 1, "GB")
    print_products(4000, 2000, 2.35)


@job
def hard(folder: Path) -> None:
    X, signal = baselines.gaussian(4000, 2000, np.random.default_rng(1))
    problems = [("logistic 4000 x 2000, lambda 0.001", X, np.sign(signal), 0.001)]
    if (images := ROOT.parent / "shared/data/mnist").exists():
        pixels, digits = (np.frombuffer(gzip.decompress((images / name).read_bytes()), "u1", offset=offset) for
                          name, offset in (("t10k-images-idx3-ubyte.gz", 16), ("t10k-labels-idx1-ubyte.gz", 8)))
        problems.append(("4000 MNIST rows, lambda 0.05", pixels.reshape(-1, 784)[:4000] / 255,
                         1.0 - 2 * (digits[:4000] % 2), 0.05))
    for name, X, y, strength in problems:
        spec = on_arrays(folder, X, y, loss="logistic", penalty={"name": "ridge", "lambda": strength})
        compare(f"{name}, all deletions", ermine(folder, "run", spec, repeats=1)["loo"], "refit loop",
                baselines.logistic_refit_loop(X, y, strength, 4), 30)
    for n, most in ((20000, 3), (40000, 6)):
        large = ermine(folder, "run", ROOT / "experiments/quickstart.yaml", f"design.alpha={n // 2000}", "figures=none",
                       repeats=1)
        limit(f"logistic {n} x 2000, exact in {large['loo']:.3g} s", large["memory"], most, "GB")
        print_products(n, 2000, 1)  # every row needs one sweep, and some need more
    tiny = ermine(folder, "run", ROOT / "experiments/quickstart.yaml", "design.d=20", "figures=none", repeats=10)
    limit("a tiny job's whole command", tiny["command"], 0.05)


@job
def ridge(folder: Path) -> None:
    rng = np.random.default_rng(0)
    X, signal = baselines.gaussian(2000, 1000, rng)
    y = signal + 0.25 * rng.standard_normal(2000)
    ours = ermine(folder, "run", on_arrays(folder, X, y, loss="square", penalty={"name": "ridge", "lambda": 0.1}))
    compare("ridge 2000 x 1000, fit and deletions", ours["fit"] + ours["loo"], "RidgeCV",
            baselines.ridge_loo(X, y, 0.1), 2)


@job
def theory(folder: Path) -> None:
    point = [ROOT / "experiments/figure3.yaml", "theory.margins=null", "figures=none"]
    ours = ermine(folder, "run", *point, "theory.laws=false", "theory.spectrum=false")["theory"]
    limit("theory, one logistic point with Q(k) and moments", ours, 0.02)
    theirs, m = baselines.logistic_limit(2, 0.05)
    assert abs(json.loads((folder / "out/summary.json").read_text())["theory"]["m"] - m) < 1e-6
    compare("  the same", ours, "the fixed point alone, in SciPy", theirs, 1)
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
        spec = on_arrays(folder, X, y, loss="huber", penalty=penalty)
        ours = ermine(folder, "run", spec, repeats=5 if n < 999 else 2)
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
    # With neither of these the fit makes no copy, so the peak is the reader's.
    ours = ermine(folder, "run", folder / "spec.yaml", "intercept=false", "standardize=false", repeats=5)
    labels = np.loadtxt(folder / "out/samples.csv", delimiter=",", skiprows=1, usecols=3)
    assert np.array_equal(labels, X[:, 0])
    name, theirs = baselines.read_table(str(folder / "wide.csv"))
    compare(f"reading {(folder / 'wide.csv').stat().st_size / 1e6:.0f} MB of CSV", ours["data"], name, theirs, 1 / 1.5)
    limit("  peak memory", ours["memory"] * 1e9 / X.nbytes, 2.5, "times the matrix")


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
                     steps=[{"select": {"start": 10, "budget": 510}}], test_rows=True)
    loop = baselines.margin_sampling(X, y, 0.05, 500)
    compare("500 margin queries on 20000 x 500", ermine(folder, "run", spec, "select.selector=margin")["select"],
            "scikit-learn loop", loop, 4)
    compare("  error_reduction", ermine(folder, "run", spec, "select.selector=error_reduction")["select"],
            "that loop", loop, 0.5)


@job
def outside(folder: Path) -> None:
    spec = [ROOT / "experiments/quickstart.yaml", "design.d=1000", "figures=none"]
    theirs = ermine(folder, "run", *spec, "loss=log_cosh", "design.link=linear", "design.noise=gaussian",
                    "--plugin-path", ROOT / "build/plugins")["loo"]
    compare("deletions with an outside loss of value and slope alone", theirs, "the shipped logistic loss",
            ermine(folder, "run", *spec)["loo"], 0.5)


@job
def python(folder: Path) -> None:
    X, signal = baselines.gaussian(4000, 2000, np.random.default_rng(0))
    model = {"loss": "logistic", "penalty": {"name": "ridge", "lambda": 0.05}}
    runner = ermine(folder, "run", on_arrays(folder, X, np.sign(signal), **model))
    for function, computing in (("fit", runner["fit"]), ("leave_one_out", runner["fit"] + runner["loo"])):
        limit(f"Python {function}, 4000 x 2000", in_python(folder, function, **model)["call"] / computing, 1.1,
              "times the runner's computing")
    on_arrays(folder, X[:30, :5], np.sign(signal[:30]))
    small = in_python(folder, "fit", **model)
    limit("Python overhead on a small fit", 1000 * (small["call"] - small["computing"]), 0.2, "ms")
    limiting = {**model, "design": {"name": "gaussian", "alpha": 2}, "steps": ["theory"], "figures": "none"}
    (folder / "spec.yaml").write_text(json.dumps(limiting))
    limit("Python theory", in_python(folder, "theory", alpha=2, **model)["call"]
          / ermine(folder, "run", folder / "spec.yaml")["theory"], 1.1, "times the runner's computing")
    np.savetxt(folder / "data.csv", np.c_[signal > 0, X[:, :400]], "%.17g", ",", comments="",
               header=",".join(["y", *(f"c{j}" for j in range(400))]))
    (folder / "spec.yaml").write_text(json.dumps({**model, "steps": ["tune", "loo", "diagnose"],
                                                  "design": {"name": "file", "path": "data.csv", "target": "y"}}))
    whole = in_python(folder, "run", spec=str(folder / "spec.yaml"), out=str(folder / "out"))["call"]
    limit("Python run: reading 4000 x 400, an audit's steps, writing and figures",
          whole / ermine(folder, "run", folder / "spec.yaml")["command"], 1.1, "times the runner's command")


@job
def ranks(folder: Path) -> None:
    mpirun = ["mpirun", *["--allow-run-as-root"] * (os.geteuid() == 0), "--bind-to", "none", "--mca", "btl",
              "self,vader", "--mca", "pml", "ob1", "-n"]
    for name, overrides in (("a study of 80 cells", ["design.d=600", "replicates=80"]),
                            ("one leave-one-out job, 20000 x 800", ["design.d=800", "design.alpha=25"])):
        one, two = (ermine(folder, "run", ROOT / "experiments/quickstart.yaml", *overrides, "figures=none", "--threads",
                           1, repeats=1, launcher=[*mpirun, count])["command"] for count in "12")
        compare(f"two ranks, {name}", two, "one rank", one, 1.8)
