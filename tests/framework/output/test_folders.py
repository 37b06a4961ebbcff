import resource
import signal
import subprocess
import time

from runner import BINARY, on_file

SMALL = "{design: {name: gaussian, d: 5, n: 200}, loss: logistic, penalty: ridge}"
SLOW = ["design.d=300", "design.n=6000", "loo.method=refit"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_results_are_replaced_only_when_told(ermine):
    ermine("run", ermine.spec(SMALL))
    folder = ermine.folder / "results" / "spec"
    (folder / "mine.txt").write_text("keep")
    before = contents(folder)
    assert "--overwrite" in ermine("run", "spec.yaml", "seed=2", code=2).stderr
    ermine("run", "spec.yaml", "penalty=none", "--overwrite", code=1)
    assert contents(folder) == before
    ermine("run", "spec.yaml", "seed=2", "--overwrite")
    assert contents(folder) != before and (folder / "mine.txt").read_text() == "keep"


def test_an_input_is_never_replaced(ermine):
    ermine.write_table("samples.csv", x=[1, 2, 4, 3], y=[1, 2, 4, 4])
    ermine.spec(on_file("samples.csv"))
    before = contents(ermine.folder)
    assert "replace this input" in ermine("run", "spec.yaml", "--out", ".", "--overwrite", code=2).stderr
    assert contents(ermine.folder) == before


def test_a_full_disk_leaves_no_part_of_a_file(ermine):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    assert "could not be written" in ermine("run", ermine.spec(SMALL), code=1, preexec_fn=limit).stderr
    assert not (ermine.folder / "results").exists()


def test_progress_the_lock_and_ctrl_c(ermine):
    process = subprocess.Popen([BINARY, "run", ermine.spec(SMALL), *SLOW], cwd=ermine.folder, text=True,
                               stderr=subprocess.PIPE)
    try:
        assert "left" in process.stderr.readline()
        assert "another run" in ermine("run", "spec.yaml", "--overwrite", code=2).stderr
        time.sleep(0.1)
    finally:
        process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate(timeout=60)[1]
    assert process.returncode == 130 and not (ermine.folder / "results").exists()


def test_ids_stay_text_in_a_spreadsheet(ermine):
    ermine.write_table(key=["=1+1", "007", 'a,"b', "-5"], x=[1, 2, 4, 3], y=[1, 2, 4, 4])
    assert ermine.run(on_file(design={"id": "key"})).samples["id"] == ["'=1+1", "007", 'a,"b', "-5"]
