"""Running and timing ermine, and printing a time beside its baseline."""
import json
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import baselines

ROOT = Path(__file__).resolve().parents[2]
JOBS: dict[str, Callable[[Path], None]] = {}


def job(function: Callable[[Path], None]) -> Callable[[Path], None]:
    JOBS[function.__name__] = function
    return function


def ermine(folder: Path, *arguments: object, repeats: int = 3, launcher: Sequence[str] = ()) -> dict[str, float]:
    """The least of a few runs: each step's seconds, the whole command's, and its peak memory in GB."""
    best: dict[str, float] = {}
    for _ in range(repeats):
        shutil.rmtree(folder / "out", ignore_errors=True)  # or a study would reuse its cells
        start = time.perf_counter()
        process = subprocess.run(["time", "-f", "%M", *launcher, str(ROOT / "build/bin/ermine"), *map(str, arguments),
                                  "--out", str(folder / "out")], capture_output=True, text=True, check=True)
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


def limit(what: str, ours: float, target: float, unit: str = "s") -> None:
    print(f"{what}: {ours:.4g} {unit} (target {target:g}{'' if ours <= target else ', MISSED'})", flush=True)
