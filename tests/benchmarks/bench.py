"""Times ermine beside its baselines, in one run and on the same threads: `./dev bench [JOB ...]`."""
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

import targets  # noqa: F401 (these three register their jobs)
import survey  # noqa: F401
import commands  # noqa: F401
from harness import JOBS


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
