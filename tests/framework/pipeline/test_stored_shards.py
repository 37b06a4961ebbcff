"""Shards that earlier builds wrote must merge for ever, and must never pass for this build's work."""
import shutil

import pytest

from runner import BUILD, ROOT, Result, Table, on_file

STORED = ROOT / "tests/stored"
STUDIES = sorted(STORED.glob("format_*/*"))
SMALL = "{design: {name: gaussian, d: 3, n: 12}, loss: square, penalty: ridge, replicates: 4, figures: none}"


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: f"{study.parent.name}/{study.name}")
def test_stored_shards_merge_with_the_numbers_that_they_hold(ermine, study):
    merged = ermine.command("merge", study / "shard1", study / "shard2", "--plugin-path", BUILD / "plugins",
                            code=1 if study.name == "failed_cells" else 0)
    tables = list((study / "merged").rglob("*.csv"))
    assert len(tables) >= 2
    for path in tables:
        then, now = Table(path), Table(merged.folder / path.relative_to(study / "merged"))
        for column in then:
            if then[column] != now[column]:
                # Means and quantiles are computed by the merge, so their last digit may depend on the compiler.
                assert path.name != "results.csv" and "cells" not in path.parts, (path, column)
                assert now(column) == pytest.approx(then(column), rel=1e-12, abs=1e-15, nan_ok=True), (path, column)
    assert (merged.folder / "spec.yaml").read_text() == (study / "shard1/spec.yaml").read_text()
    assert "another build" in merged.notes


@pytest.mark.parametrize("stored_format", ["format_1", "format_2"])
def test_resuming_reuses_no_cell_of_another_build(ermine, stored_format):
    shard = STORED / stored_format / "ranges/shard1"
    shutil.copytree(shard / ".journal", ermine.folder / "out/.journal")
    process = ermine("run", shard / "spec.yaml", "--shard", "1/2", "--out", "out")
    assert Result(ermine.folder / "out", process).summary["reused_cells"] == 0
    assert "6 cells had to be run" in process.stdout
    earlier = shard.parent / "shard2"
    assert "build" in ermine("merge", "out", earlier, "--out", "mixed", code=2).stderr
    assert "earlier runs" not in ermine.command("merge", "out", ermine.run(shard / "spec.yaml").folder).notes


@pytest.mark.parametrize("stored_format", ["format_1", "format_2"])
def test_a_shard_still_merges_after_another_build_began_to_run_it_again(ermine, stored_format):
    study = STORED / stored_format / "ranges"
    shard = shutil.copytree(study / "shard1", ermine.folder / "shard1")
    journal = (ermine.run(shard / "spec.yaml", "--shard", "1/2").folder / ".journal/000001").read_bytes()
    (shard / ".journal/000002").write_bytes(journal[:len(journal) // 2])
    merged = ermine.command("merge", shard, study / "shard2")
    assert merged.table("results")["fit.seconds"] == Table(study / "merged/results.csv")["fit.seconds"]


def test_a_merge_needs_neither_the_data_nor_the_plugins(ermine):
    ermine.write_table(x=[1, 2, 4, 3, 7], y=[1, 2, 4, 4, 5])
    spec = on_file(penalty="ridge", sweep={"loss": ["square", "log_cosh"]})
    shards = [ermine.run(spec, "--plugin-path", BUILD / "plugins", "--shard", f"{part}/2").folder for part in (1, 2)]
    whole = ermine.run(spec, "--plugin-path", BUILD / "plugins")
    (ermine.folder / "data.csv").unlink()
    merged = ermine.command("merge", *shards)
    assert merged.table("results")["loo.test_error"] == whole.table("results")["loo.test_error"]


def test_shards_on_different_data_do_not_merge(ermine):
    shards = []
    for part in (1, 2):
        ermine.write_table(x=[1, 2, 4, 3, 7], y=[1, 2, 4, 4, part])
        shards.append(ermine.run(on_file(replicates=2), "--shard", f"{part}/2").folder)
    assert "another version of" in ermine("merge", *shards, "--out", "merged", code=2).stderr


def test_cells_are_never_filed_under_an_edited_spec(ermine):
    shards = [ermine.run(SMALL, "--shard", f"{part}/2").folder for part in (1, 2)]

    def edit(old, new):
        for shard in shards:
            (shard / "spec.yaml").write_text((shard / "spec.yaml").read_text().replace(old, new))

    edit("title: spec", "title: Renamed")
    assert "Renamed" in (ermine.command("merge", *shards).folder / "report.html").read_text()
    edit("seed: 0", "seed: 1")
    assert "lack 4 cells" in ermine("merge", *shards, "--out", "merged", code=2).stderr


def test_a_journal_that_several_studies_used_gives_the_finished_one(ermine):
    ermine.spec(SMALL)
    for seed in (1, 2, 1):
        ermine("run", "spec.yaml", f"seed={seed}", "--shard", "1/2", "--out", "first", "--overwrite")
    second = ermine.run(SMALL, "seed=1", "--shard", "2/2").folder
    merged, whole = ermine.command("merge", "first", second), ermine.run(SMALL, "seed=1")
    assert merged.table("results")["fit.objective"] == whole.table("results")["fit.objective"]


def test_a_single_run_is_no_shard(ermine):
    assert "single run" in ermine("merge", ermine.run(SMALL, "replicates=1").folder, "--out", "merged", code=2).stderr
