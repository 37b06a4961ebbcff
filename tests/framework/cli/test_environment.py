"""The runner under limits, schedulers and terminals."""
import os
import re
import resource
import subprocess

import pytest

from runner import BINARY, BUILD, ROOT

STUDY = "{design: {name: gaussian, d: 3, n: 12}, loss: square, penalty: ridge, replicates: 32, figures: none}"


@pytest.mark.large  # a sanitizer's own address space exceeds any such limit
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_under_any_limit_on_memory_a_run_ends(ermine, kind):
    ermine.spec("{design: {name: gaussian, d: 400, n: 800}, loss: square, penalty: ridge, figures: none}")
    codes = []
    for megabytes in [*range(150, 800, 50), 1500]:
        def limit():
            resource.setrlimit(kind, (megabytes << 20, megabytes << 20))

        process = subprocess.run([BINARY, "run", "spec.yaml", "--overwrite"], cwd=ermine.folder, preexec_fn=limit,
                                 capture_output=True, text=True, timeout=120,
                                 env={**os.environ, "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"})
        assert process.returncode == 0 or re.search("ulimit|memory", process.stderr), (megabytes, process.stderr)
        codes.append(process.returncode)
    assert codes[0] == 2 and codes[-1] == 0 and min(codes) == 0


@pytest.mark.parametrize("task, arguments, shard", [(3, [], "3/16"), (7, [], "7/16"), (7, ["8"], "7/8")])
def test_part_of_a_slurm_array_runs_those_shards(ermine, task, arguments, shard):
    slurm = {"SLURM_ARRAY_TASK_ID": str(task), "SLURM_ARRAY_TASK_COUNT": "2", "SLURM_CPUS_PER_TASK": "1"}
    subprocess.run(["bash", ROOT / "experiments/slurm_array.sh", ermine.spec(STUDY), *arguments], cwd=ermine.folder,
                   env={**os.environ, **slurm, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}, check=True)
    assert f'"shard": "{shard}"' in (ermine.folder / f"shards/{task}/summary.json").read_text()


@pytest.mark.parametrize("mark", ["\x1b", "\u009b", "\u202e", "\u2067", "\u2028"])
def test_names_cannot_steer_the_terminal(ermine, mark):
    name = f"größe{mark}x"
    data = ermine.write_table(f"{name}.csv", **{name: [1, 2, 4, 3, 7, 5]}, y=[1, 2, 4, 4, 5, 9],
                              key=[f"{name}{row}" for row in range(6)])
    for process in (ermine("audit", data, "--target", "y", "--id", "key", "figures=none"),
                    ermine("audit", data, "--target", "other", "--out", "unused", code=2),
                    ermine("check", ermine.spec(STUDY), f'title="{name}"'),
                    ermine("run", f"{name}.yaml", code=2),
                    ermine("run", "spec.yaml", f"--{name}", code=2)):
        shown = process.stdout + process.stderr
        assert "größe" in shown and mark not in shown


def test_bytes_that_are_no_letters_do_not_reach_the_terminal(ermine):
    assert b"a?b" in subprocess.run([BINARY, "run", b"a\x9bb"], cwd=ermine.folder, capture_output=True).stderr


def test_no_library_is_looked_for_in_the_current_folder():
    binaries = [*BUILD.glob("bin/*"), *BUILD.glob("lib/**/*.so"), *BUILD.glob("python/ermine/*.so")]
    listing = subprocess.run(["readelf", "--dynamic", *binaries], capture_output=True, text=True, check=True).stdout
    paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", listing)
    assert paths and all(folder.startswith(("/", "$ORIGIN")) for path in paths for folder in path.split(":"))
