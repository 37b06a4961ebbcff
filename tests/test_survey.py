"""`audit` with only a target, on the real tables of R's packages as R and pandas write them. Part of `./dev verify`."""
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from runner import BINARY, FULL, Table

WRITE_TABLES = """
for (package in c("MASS", "boot", "carData", "cluster", "lattice", "mlbench", "nlme", "rpart", "survival")) {
  for (file in unique(sub(".*[(](.*)[)]", "\\\\1", data(package = package)$results[, "Item"]))) {
    loaded <- new.env()
    data(list = file, package = package, envir = loaded)
    for (name in ls(loaded)) {
      table <- loaded[[name]]
      if (!is.data.frame(table) || nrow(table) < 20 || nrow(table) > 3000 || ncol(table) < 3) next
      if (!all(sapply(table, function(column) is.atomic(column) && is.null(dim(column))))) next
      quantities <- names(table)[sapply(table, function(column) is.numeric(column) && length(unique(column)) > 5)]
      if (length(quantities) == 0) next
      write.csv(table, paste0(package, ".", name, ".csv"))
      cat(paste0(package, ".", name), tail(quantities, 1), "\\n", sep = "\\t")
    }
  }
}"""
# A lone word among numbers, as "rotary" among counts of cylinders, may be a level, a missing cell or a slip.
AMBIGUITIES = "which part is the day|a decimal mark or a thousands mark|'[a-z]+' is not a plain number"


def audit(path, target):
    """The share of the labelled rows that was used, and the number of features; or the message."""
    out = path.with_suffix(".out")
    command = [BINARY, "audit", path, "--target", target, "--out", out, "--threads", "1", "figures=none"]
    process = subprocess.run(command, capture_output=True, text=True)
    path.with_suffix(".txt").write_text(process.stdout + process.stderr)
    if process.returncode != 0:
        return process.stderr
    data = json.loads((out / "summary.json").read_text())["data"]
    return data["n"] / sum(label != "" for label in Table(out / "samples.csv")["label"]), data["d"]


@pytest.mark.large
@pytest.mark.skipif(not FULL or not shutil.which("Rscript"), reason="part of ./dev verify, which installs R")
def test_real_tables_are_used_whole_or_refused_for_an_ambiguity(tmp_path):
    listed = subprocess.run(["Rscript", "-e", WRITE_TABLES], cwd=tmp_path, capture_output=True, text=True, check=True)
    targets = dict(line.split("\t")[:2] for line in listed.stdout.splitlines())

    def both_ways(name):
        by_r, by_pandas = tmp_path / f"{name}.csv", tmp_path / f"{name}.pandas.csv"
        pd.read_csv(by_r, index_col=0).to_csv(by_pandas, index=False)
        return audit(by_r, targets[name]), audit(by_pandas, targets[name])

    with ThreadPoolExecutor(2) as pool:
        outcomes = dict(zip(targets, pool.map(both_ways, targets)))

    def is_sound(outcome):
        return re.search(AMBIGUITIES, outcome) if isinstance(outcome, str) else outcome[0] >= 0.9

    refused = [name for name, pair in outcomes.items() if any(isinstance(outcome, str) for outcome in pair)]
    print(f"{len(outcomes)} tables, of which these were refused: {refused}")
    assert len(outcomes) >= 100
    assert {name: pair for name, pair in outcomes.items() if not all(map(is_sound, pair))} == {}
    assert {name: pair for name, pair in outcomes.items() if name not in refused and pair[0] != pair[1]} == {}
