"""Runs the ermine binary as a user would, in a folder of its own."""
import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ERMINE_BUILD", ROOT / "build"))
BINARY = BUILD / "bin" / "ermine"
FULL = "ERMINE_FULL" in os.environ


def real_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the real data set {name} is not present")
    return path


class Table(dict):
    """A CSV file's columns as text; calling it gives one as numbers, with NaN for an empty cell."""

    def __init__(self, path):
        with open(path, newline="", encoding="utf-8") as file:
            super().__init__((column[0], list(column[1:])) for column in zip(*csv.reader(file)))

    def __call__(self, name):
        return np.array([float(cell) if cell else np.nan for cell in self[name]])


class Result:
    def __init__(self, folder, process):
        self.folder, self.text = folder, process.stdout
        self.summary = json.loads((folder / "summary.json").read_text())
        self.notes = " ".join(self.summary["notes"])

    def table(self, name):
        return Table(self.folder / f"{name}.csv")

    @property
    def samples(self):
        return self.table("samples")

    @property
    def estimates(self):
        return self.table("coefficients")("estimate")


class Runner:
    def __init__(self, folder, binary=BINARY):
        self.folder, self.binary, self.runs = folder, binary, 0

    def __call__(self, *arguments, code=0, **options):
        process = subprocess.run([self.binary, *map(str, arguments)], cwd=self.folder, capture_output=True,
                                 text=True, errors="replace", **options)
        assert process.returncode == code, process.stdout + process.stderr
        return process

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_table(self, name="data.csv", **columns):
        with open(self.folder / name, "w", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values())])
        return name

    def write_matrix(self, X, name="data.csv", **others):
        return self.write_table(name, **{f"v{j}": column for j, column in enumerate(X.T)}, **others)

    def spec(self, spec):
        if isinstance(spec, Path):
            return spec
        return self.write("spec.yaml", spec if isinstance(spec, (str, bytes)) else json.dumps(spec)).name

    def command(self, *arguments, code=0):
        self.runs += 1
        out = self.folder / f"out{self.runs}"
        return Result(out, self(*arguments, "--out", out, code=code))

    def run(self, spec, *arguments, code=0, draw=False):
        return self.command("run", self.spec(spec), *([] if draw else ["figures=none"]), *arguments, code=code)

    def refuses(self, spec, *arguments, code=2):
        message = self("run", self.spec(spec), *arguments, "--out", "refused", code=code).stderr
        assert not (self.folder / "refused").exists()
        return message


def on_file(path="data.csv", target="y", loss="square", penalty="none", design=None, **rest):
    file = {"name": "file", "path": str(path), **({"target": target} if target else {}), **(design or {})}
    return {"design": file, "loss": loss, "penalty": penalty, **rest}


def ridge(strength):
    return {"name": "ridge", "lambda": strength}
