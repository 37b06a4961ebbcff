"""Prints the least time of one call of the Python package: python_call.py FOLDER FUNCTION OPTIONS_AS_JSON."""
import importlib
import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "build/python"))
function = getattr(importlib.import_module("ermine"), sys.argv[2])
options = json.loads(sys.argv[3])
if sys.argv[2] not in ("theory", "run"):
    X, y = (np.load(f"{sys.argv[1]}/{name}.npy") for name in "xy")
    options = {"X": X, "y": y, "intercept": False, "standardize": False, **options}
    if options.pop("test_rows", False):
        options |= {"X_test": X[:1000], "y_test": y[:1000]}
calls: list[float] = []
computing: list[float] = []
while not calls or (sum(calls) < 0.15 and len(calls) < 200) or (sum(calls) < 3 and len(calls) < 3):
    if "out" in options:
        shutil.rmtree(options["out"], ignore_errors=True)  # or a study would reuse its cells
    start = time.perf_counter()
    result = function(**options)
    calls.append(time.perf_counter() - start)
    computing.append(sum(part.get("seconds", 0) for part in result.summary.values() if isinstance(part, dict)))
print(json.dumps({"call": min(calls), "computing": min(computing)}))
