"""Running and timing ermine, and printing a time beside its baseline."""
import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from solvers import Array

ROOT = Path(__file__).resolve().parents[2]
JOBS: dict[str, Callable[[Path], None]] = {}


def job(function: Callable[[Path], None]) -> Callable[[Path], None]:
    JOBS[function.__name__] = function
    return function


def trials(repeats: int) -> Iterator[int]:
    """`repeats` turns. Machines are noisy, so quick work gets up to seven; work that takes over 5 s gets one."""
    start = time.perf_counter()
    for turn in range(max(repeats, 7)):
        yield turn
        if time.perf_counter() - start > (5 if turn + 1 < repeats else 0.25):
            return


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of a few timings."""
    times = []
    for _ in trials(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def settle() -> None:
    """NumPy's threads spin for a while after their work, and would take cores from the next process."""
    time.sleep(0.15)


def ermine(folder: Path, *arguments: object, repeats: int = 3, launcher: Sequence[str] = ()) -> dict[str, float]:
    """The least of a few runs: each step's seconds, the whole command's, and its peak memory in GB."""
    best: dict[str, float] = {}
    settle()
    for _ in trials(repeats):
        shutil.rmtree(folder / "out", ignore_errors=True)  # or a study would reuse its cells
        start = time.perf_counter()
        process = subprocess.run(["time", "-f", "%M", *launcher, str(ROOT / "build/bin/ermine"), *map(str, arguments),
                                  "--out", str(folder / "out")], capture_output=True, text=True, check=True)
        found = {"command": time.perf_counter() - start, "memory": int(process.stderr.split()[-1]) * 1024 / 1e9}
        summary = json.loads((folder / "out/summary.json").read_text())
        found |= {key: part["seconds"] for key, part in summary.items() if isinstance(part, dict) and "seconds" in part}
        best = {key: min(value, best.get(key, value)) for key, value in found.items()}
    return best


def as_in_baselines(settings: dict[str, Any]) -> dict[str, Any]:
    """The baselines' robust losses have a delta of 1, where ermine would take one from the data."""
    robust = settings.get("loss") in ("huber", "pseudo_huber")
    return {**settings, "loss": {"name": settings["loss"], "delta": 1}} if robust else settings


def in_python(folder: Path, function: str, **options: Any) -> dict[str, float]:
    """The seconds of a whole `call`, and of the `computing` within it. Its arrays are those that `on_arrays` saved."""
    settle()
    # The package in build/ is for Debian's Python, whichever runs the baselines.
    return dict(json.loads(subprocess.check_output(["/usr/bin/python3", Path(__file__).with_name("python_call.py"),
                                                    folder, function, json.dumps(as_in_baselines(options))])))


def on_arrays(folder: Path, X: Array, y: Array, **settings: Any) -> Path:
    """A spec on the very rows that the baselines get. Its first 1000 rows are saved apart, to serve as test rows."""
    for name, array in (("x", X), ("y", y), ("x_test", X[:1000]), ("y_test", y[:1000])):
        np.save(folder / f"{name}.npy", array)
    design = {"name": "file", "path": "x.npy", "labels": "y.npy"}
    if settings.pop("test_rows", False):
        design |= {"test": "x_test.npy", "test_labels": "y_test.npy"}
    (folder / "spec.yaml").write_text(json.dumps({"design": design, "intercept": False, "standardize": False,
                                                  "figures": "none", **as_in_baselines(settings)}))
    return folder / "spec.yaml"


def compare(what: str, ours: float, baseline: str, theirs: float, target: float) -> None:
    verdict = "" if theirs / ours >= target else ", MISSED"
    print(f"{what}: {ours:.4g} s; {baseline}: {theirs:.4g} s; ratio {theirs / ours:.3g} (target {target:.3g}{verdict})",
          flush=True)


def limit(what: str, ours: float, target: float, unit: str = "s") -> None:
    print(f"{what}: {ours:.4g} {unit} (target {target:g}{'' if ours <= target else ', MISSED'})", flush=True)
