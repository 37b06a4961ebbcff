"""Only what ermine wrote, and nobody has changed since, is ever replaced or removed."""
import json
import os
import shutil
import time

import pytest

from runner import on_file

SMALL = "{design: {name: gaussian, d: 3, n: 30}, loss: square, penalty: ridge, figures: none}"
AGAIN = ["run", "spec.yaml", "seed=2", "--out", "out", "--overwrite"]


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refusal(ermine, *arguments, code=2):
    before = contents(ermine.folder)
    message = ermine(*arguments, code=code).stderr
    assert contents(ermine.folder) == before
    return message


def drop_the_hashes(folder):
    """Makes it a folder as version 0.1.0 wrote it."""
    summary = json.loads((folder / "summary.json").read_text())
    del summary["file_hashes"]
    (folder / "summary.json").write_text(json.dumps(summary))


@pytest.fixture
def out(ermine):
    ermine("run", ermine.spec(SMALL), "--out", "out")
    return ermine.folder / "out"


@pytest.mark.parametrize("name", ["samples.csv", "report.html", "spec.yaml", "summary.json", "samples.csv/inner.txt"])
def test_a_file_of_the_users_is_not_replaced(ermine, name):
    (ermine.folder / "out" / name).parent.mkdir(parents=True)
    ermine.write(f"out/{name}", "mine")
    ermine.spec(SMALL)
    assert name.split("/")[0] in refusal(ermine, *AGAIN)


def test_the_files_that_another_tools_summary_lists_stay(ermine):
    (ermine.folder / "out").mkdir()
    ermine.write("out/thesis.tex", "mine")
    ermine.write("out/summary.json", json.dumps({"format_version": 1, "build": "other 2", "files": ["thesis.tex"]}))
    ermine.spec(SMALL)
    assert "summary.json" in refusal(ermine, *AGAIN)


def test_the_spec_that_is_being_run_is_not_replaced(ermine, out):
    assert "replace this input" in refusal(ermine, "run", "spec.yaml", "--out", ".", "--overwrite")
    assert "replace this input" in refusal(ermine, "run", "out/spec.yaml", "seed=2", "--out", "out", "--overwrite")
    saved = (out / "spec.yaml").read_text()
    ermine("run", "out/spec.yaml", "--out", "out", "--overwrite")  # it would be saved just as it is
    assert (out / "spec.yaml").read_text() == saved
    ermine(*AGAIN)


@pytest.mark.parametrize("more", [[], ["replicates=2", "--shard", "1/2"]])
def test_a_result_that_is_now_an_input_is_not_removed(ermine, more):
    ermine("run", ermine.spec(SMALL), "steps=[tune, loo]", "--out", "out")
    ermine("run", ermine.spec(on_file("out/tune.csv", "score", design={"features": "df"}, figures="none")),
           "--out", "out", "--overwrite", *more)
    assert (ermine.folder / "out/tune.csv").exists()


@pytest.mark.parametrize("name", ["samples.csv", "spec.yaml", "summary.json"])
def test_an_edited_result_is_not_replaced(ermine, out, name):
    times = (out / name).stat()
    (out / name).write_text((out / name).read_text().replace("1", "2", 1))
    os.utime(out / name, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert name in refusal(ermine, *AGAIN)


def test_unchanged_results_go_and_the_rest_stay(ermine):
    ermine("run", ermine.spec(SMALL), "replicates=2", "--out", "out")
    out = ermine.folder / "out"
    (out / ".partial").mkdir()
    for name in ("cells/2/samples.csv", ".partial/draft.txt", "samples.csv.partial"):
        (out / name).write_text("mine")
    ermine(*AGAIN)
    assert not (out / "means.csv").exists() and not (out / "cells/1").exists()
    assert list(contents(out).values()).count(b"mine") == 3


@pytest.mark.parametrize("linked", [False, True])
def test_an_obstacle_leaves_the_earlier_results_whole(ermine, out, linked):
    if linked:
        (ermine.folder / "elsewhere").mkdir()
        (out / "figures").symlink_to(ermine.folder / "elsewhere")
    else:
        (out / "figures").write_text("mine")
    assert "need a folder of this name" in refusal(ermine, *AGAIN, "figures=true")


def test_a_study_whose_cells_all_fail_leaves_the_earlier_results(ermine, out):
    before = contents(out)
    assert "earlier results stay" in ermine(*AGAIN, "loss=logistic", "penalty=none", "replicates=2", code=1).stderr
    assert {name: content for name, content in contents(out).items() if ".journal" not in name} == before


def test_a_run_killed_while_its_files_move_is_undone(ermine, out):
    before = contents(out)
    staging = out / ".ermine-staging"
    (staging / "old").mkdir(parents=True)
    for name in before:
        (out / name).rename(staging / "old" / name)
    ermine.run(SMALL, "seed=3", "steps=[tune, loo]").folder.rename(staging / "new")
    for name in ("samples.csv", "tune.csv"):
        (staging / "new" / name).rename(out / name)
    ermine(*AGAIN, "loss=logistic", "penalty=none", code=1)
    assert contents(out) == before


def test_a_folder_without_hashes_is_replaced_and_so_is_its_copy(ermine, out):
    drop_the_hashes(out)
    (ermine.folder / "copy").mkdir()
    for path in sorted(out.iterdir(), reverse=True):  # the summary first
        shutil.copy(path, ermine.folder / "copy")
        time.sleep(0.02)
    for folder in ("out", "copy"):
        ermine("run", "spec.yaml", "steps=theory", "--out", folder, "--overwrite")
        assert not (ermine.folder / folder / "samples.csv").exists()


def test_without_hashes_an_edit_is_known_by_its_time(ermine, out):
    drop_the_hashes(out)
    (out / "samples.csv").write_text("mine")
    a_minute_later = time.time() + 60
    os.utime(out / "samples.csv", (a_minute_later, a_minute_later))
    assert "changed after ermine wrote it" in refusal(ermine, *AGAIN)
