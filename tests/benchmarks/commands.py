"""Whole commands, from start to files written, beside the script that a user would write in their place."""
import subprocess
import sys
from pathlib import Path

import numpy as np

from harness import ROOT, compare, ermine, job, seconds, settle
from shapes import shapes

READ = """import numpy as np, pandas as pd
from sklearn import linear_model, model_selection, preprocessing
table = pd.read_csv("data.csv")
y = table.pop("y").to_numpy()
X = preprocessing.scale(table.to_numpy())
"""
# These give far less than ermine does: out-of-sample predictions, and no row's effect on the coefficients.
AUDIT_QUANTITY = READ + """model = linear_model.RidgeCV(np.geomspace(1e-2, 1e5, 20)).fit(X, y)
pd.DataFrame({"prediction": model.predict(X)}).to_csv("samples.csv")
"""
AUDIT_CLASSES = READ + """C = np.ravel(linear_model.LogisticRegressionCV(Cs=20, max_iter=1000).fit(X, y).C_)[0]
held_out = model_selection.cross_val_predict(linear_model.LogisticRegression(C=C, max_iter=1000), X, y,
                                             method="decision_function")
pd.DataFrame({"prediction": held_out}).to_csv("samples.csv")
"""
SUGGEST = READ + """known = ~np.isnan(y)
model = linear_model.LogisticRegression(C=20 / known.sum()).fit(X[known], y[known])
print(np.flatnonzero(~known)[np.abs(model.decision_function(X[~known])).argsort()[:10]])
"""


def script(folder: Path, text: str) -> float:
    settle()
    return seconds(lambda: subprocess.run([sys.executable, "-c", text], cwd=folder, check=True, capture_output=True), 1)


@job
def commands(folder: Path) -> None:
    for shape, X, signal, _ in shapes():
        features = [",".join(map(repr, row)) for row in X.tolist()]
        classes = [str(int(value > 0)) for value in signal]
        for command, kind, y, rival in (("audit", "a quantity", list(map(repr, signal.tolist())), AUDIT_QUANTITY),
                                        ("audit", "classes", classes, AUDIT_CLASSES),
                                        ("suggest", "classes", classes[:len(X) // 2] + [""] * len(X), SUGGEST)):
            with open(folder / "data.csv", "w") as file:
                file.write(",".join(["y", *(f"c{j}" for j in range(X.shape[1]))]) + "\n")
                file.writelines(f"{label},{row}\n" for label, row in zip(y, features))
            ours = ermine(folder, command, folder / "data.csv", "--target", "y", repeats=1)
            compare(f"{shape}, {command} of {kind}", ours["command"], "a scikit-learn script", script(folder, rival), 1)


@job
def growth(folder: Path) -> None:
    random = np.random.default_rng(0)
    for name, sizes, flags in (("--changes all on 40 x 100,000", [(40, 10000), (40, 100000)], ["--changes", "all"]),
                               ("--holdout on 100,000 x 10", [(10000, 10), (100000, 10)], ["--holdout", "0.3"])):
        times = []
        for n, d in sizes:
            X = random.standard_normal((n, d))
            np.savez(folder / "data.npz", X=X, y=X[:, 0] + random.standard_normal(n))
            times.append(ermine(folder, "audit", folder / "data.npz", *flags, repeats=1)["command"])
        compare(name, times[1], "15 audits of a tenth of the data", 15 * times[0], 1)
    for loss in ("square", "logistic"):
        times = []
        for groups in (1000, 10000):
            X = random.standard_normal((3 * groups, 5))
            signal = X[:, 0] + random.logistic(size=len(X))
            table = np.c_[X, np.arange(len(X)) // 3, signal > 0 if loss == "logistic" else signal]
            np.savetxt(folder / "data.csv", table, "%.9g", ",", header="a,b,c,d,e,g,y", comments="")
            times.append(ermine(folder, "audit", folder / "data.csv", "--target", "y", "--group", "g", "--intervals",
                                repeats=1)["command"])
        compare(f"10,000 groups of 3 with intervals, {loss}", times[1], "15 audits of a tenth", 15 * times[0], 1)


@job
def writing(folder: Path) -> None:
    from matplotlib.figure import Figure
    tall = [ROOT / "experiments/quickstart.yaml", "design={name: gaussian, d: 4, n: 400000, link: linear}",
            "loss=square"]
    plain = ermine(folder, "run", *tall, "figures=none")
    table = np.random.default_rng(0).standard_normal((400000, 10))
    compare("everything but computing, for 400,000 rows of samples.csv",
            plain["command"] - plain["data"] - plain["fit"] - plain["loo"], "numpy.savetxt",
            seconds(lambda: np.savetxt(folder / "table.csv", table, "%.17g", ","), 1), 1)
    small = [ROOT / "experiments/quickstart.yaml", "design.d=100"]
    plain, drawn = ermine(folder, "run", *small, "figures=none"), ermine(folder, "run", *small)
    count = len(list((folder / "out/figures").glob("*.svg")))

    def draw() -> None:
        for _ in range(count):
            figure = Figure()
            figure.subplots().hist(table[:200, 0], 30)
            for suffix in ("svg", "pdf", "png"):
                figure.savefig(folder / f"figure.{suffix}")

    compare(f"{count} figures in three formats", drawn["command"] - plain["command"], "matplotlib", seconds(draw), 1)
