import os
import resource
import shutil
import subprocess
import time

import numpy as np
import pytest

from runner import BINARY, BUILD, Result, on_file

SPEC = """design: {name: gaussian, d: 150, alpha: 2}
loss: logistic
penalty: ridge
steps: [loo, {theory: {laws: false}}]
replicates: 20
figures: none
sweep:
  penalty.lambda: [0.01, 0.1]
"""


def assert_same(first, second, name="results"):
    ours, theirs = first.table(name), second.table(name)
    assert list(ours) == list(theirs)
    for column in ours:
        if ours[column] != theirs[column] and "seconds" not in column:
            np.testing.assert_allclose(ours(column), theirs(column), rtol=1e-9, atol=1e-12, err_msg=column)


def mpirun(ermine, *arguments, code=0, program=BINARY):
    if not (shutil.which("mpirun") and (BUILD / "lib/ermine/mpi_team.so").exists()):
        pytest.skip("this build has no MPI")
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    process = subprocess.run(["mpirun", *as_root, "--oversubscribe", "--bind-to", "none", "--mca", "btl", "self,tcp",
                              "--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo", "-n", "2",
                              program, *arguments, "--out", "mpi"], cwd=ermine.folder, capture_output=True,
                             text=True, timeout=600, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert process.returncode == code, process.stderr
    return Result(ermine.folder / "mpi", process) if code == 0 else process.stderr


def test_two_ranks_give_the_single_runs_results(ermine):
    single = ermine.run(SPEC)
    shared = mpirun(ermine, "run", "spec.yaml")
    assert_same(single, shared)
    assert_same(single, shared, "cells/40/samples")


@pytest.mark.parametrize("override", ["loss=logistic", "loss=squared_hinge", "penalty=elastic_net", "penalty=slope",
                                      "loo.method=refit", "design={name: gaussian, d: 3, n: 21000}",
                                      "loss=square"])
def test_two_ranks_split_one_leave_one_out(ermine, override):
    spec = "{design: {name: gaussian, d: 30, n: 1700}, loss: logistic, penalty: ridge, figures: none}"
    # The thread count sets the order of the fit's sums, and an influence is n times its last digit.
    same = [override, "--threads", "1"]
    assert_same(ermine.run(spec, *same), mpirun(ermine, "run", "spec.yaml", *same), "samples")


def test_a_bad_spec_ends_every_rank(ermine):
    assert mpirun(ermine, "run", ermine.spec(SPEC), "loss=nothing", code=2).count("no loss plugin") == 1


@pytest.mark.parametrize("command, difference", [
    ("ermine run study.yaml penalty.lambda=1$RANK --out mpi", "settings"),
    ("ermine run single.yaml penalty.lambda=1$RANK --out mpi", "settings"),
    ("ermine run study.yaml --out mpi$RANK", "values of --out"),
    ("ermine audit 0.csv --target y --lambda 1$RANK --out mpi", "arguments"),
    ("ermine $([ $RANK = 0 ] && echo run || echo check) study.yaml", "commands"),
])
def test_ranks_with_different_jobs_are_refused(ermine, command, difference):
    ermine.write("single.yaml", "design: {name: gaussian, d: 3, n: 12}\nloss: square\npenalty: ridge\n")
    ermine.write("study.yaml", (ermine.folder / "single.yaml").read_text() + "replicates: 4\n")
    script = f"RANK=$OMPI_COMM_WORLD_RANK; PATH={BINARY.parent}:$PATH; exec {command}"
    assert f"ranks 0 and 1 have different {difference}" in mpirun(ermine, "-c", script, program="bash", code=2)
    assert not list(ermine.folder.glob("mpi*"))


def test_three_shards_merge(ermine):
    single = ermine.run(SPEC)
    shards = [ermine.run(SPEC, "--shard", f"{number}/3").folder for number in (1, 2, 3)]
    assert "13 cells" in ermine("merge", *shards[:2], "--out", "part", code=2).stderr
    other = ermine.run(SPEC, "seed=5", "--shard", "3/3").folder
    assert "another spec" in ermine("merge", *shards[:2], other, "--out", "part", code=2).stderr
    merged = ermine.command("merge", *shards)
    assert_same(single, merged)
    assert_same(single, merged, "means")
    assert "from 1" in ermine.refuses(SPEC, "--shard", "0/3")


def test_a_killed_study_resumes(ermine):
    single = ermine.run(SPEC, "design.d=300")
    arguments = ["run", "spec.yaml", "design.d=300", "--out", "killed"]
    process = subprocess.Popen([BINARY, *arguments, "--threads", "1"], cwd=ermine.folder)
    journal = ermine.folder / "killed/.journal/000001"
    while process.poll() is None and not (journal.exists() and journal.stat().st_size > 600000):
        time.sleep(0.002)
    process.kill()
    process.wait()
    os.truncate(journal, journal.stat().st_size - 5)
    resumed = Result(ermine.folder / "killed", ermine(*arguments))
    assert 0 < resumed.summary["reused_cells"] < 40
    assert_same(single, resumed)


def test_a_study_that_filled_the_disk_resumes(ermine):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500000, 500000))

    single = ermine.run(SPEC)
    assert "resumes" in ermine("run", "spec.yaml", "--out", "full", code=1, preexec_fn=limit).stderr
    resumed = Result(ermine.folder / "full", ermine("run", "spec.yaml", "--out", "full"))
    assert resumed.summary["reused_cells"] > 0
    assert_same(single, resumed)


def test_it_says_why_a_cell_is_run_again(ermine):
    def again(*overrides):
        return ermine("run", "spec.yaml", "--overwrite", "--plugin-path", ".", *overrides).stdout

    ermine.write_table(x=[1, 2, 4, 3], y=[1, 2, 4, 4])
    shutil.copy(BUILD / "plugins/log_cosh.so", ermine.folder)
    ermine.spec(on_file(penalty="ridge", sweep={"loss": ["square", "log_cosh"]}, figures="none"))
    again()
    assert "2 of 2 cells came from earlier runs" in again()
    assert "earlier runs" not in again("--fresh")
    assert "1 cell had to be run: no earlier run" in again("sweep.loss=[square, huber]")
    ermine.write("log_cosh.so", (ermine.folder / "log_cosh.so").read_bytes() + b"\0")
    assert "1 cell had to be run: the plugin 'log_cosh' changed" in again()
    ermine.write_table(x=[1, 2, 4, 3], y=[1, 2, 4, 5])
    assert "data.csv changed" in again()
