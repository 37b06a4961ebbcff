"""Every way of getting ermine. All but the first take minutes, and are part of `./dev verify`."""
import os
import re
import shutil
import subprocess

import pytest

from runner import BUILD, FULL, ROOT, Runner

pytestmark = pytest.mark.packaging
slow = pytest.mark.skipif(not FULL, reason="part of ./dev verify")
SMALL = ["design.d=200", "replicates=2"]


def call(*command, cwd=None):
    process = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout[-3000:] + process.stderr[-3000:]
    return process.stdout


@pytest.fixture(autouse=True)
def the_build_is_left_alone():
    def state():
        return {path: path.lstat().st_mtime_ns for path in [BUILD, *BUILD.rglob("*")]}

    before = state()
    yield
    assert state() == before


@pytest.fixture
def install_script(tmp_path):
    """A copy of the build's install script, which writes its list of files beside itself and not into the build."""
    script = tmp_path / "installing/cmake_install.cmake"
    script.parent.mkdir()
    text = (BUILD / script.name).read_text()
    script.write_text(re.sub(r'file\(WRITE "[^"]*/', f'file(WRITE "{script.parent}/', text))
    return script


@pytest.fixture
def prefix(tmp_path, install_script):
    """An installation that has been moved, and takes no library from the build."""
    call("cmake", f"-DCMAKE_INSTALL_PREFIX={tmp_path / 'first'}", "-P", install_script)
    moved = (tmp_path / "first").rename(tmp_path / "prefix")
    libraries = call("ldd", moved / "bin/ermine", *moved.glob("lib/**/*.so"))
    assert str(moved) in libraries and str(BUILD) not in libraries and "not found" not in libraries
    return moved


def test_the_template_builds_against_a_moved_installation(tmp_path, prefix):
    ermine = Runner(tmp_path, prefix / "bin/ermine")
    assert ermine.run(prefix / "share/ermine/experiments/figure1_left.yaml", *SMALL).summary["failed_cells"] == 0
    shutil.copytree(prefix / "share/ermine/template", tmp_path / "mine")
    call("cmake", "-S", "mine", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}",
         "-DCMAKE_CXX_FLAGS=-march=native -Os -fvisibility=default", cwd=tmp_path)
    call("cmake", "--build", "build", cwd=tmp_path)
    assert "dfbeta of the outlier" in call(tmp_path / "build/example")

    arguments = [tmp_path / "mine/example.yaml", "--plugin-path", "build/plugins"]
    others = ["design={name: saturating, d: 30, n: 60}", "metric=pinball", "steps=loo"]
    exact, twin = ermine.run(*arguments, *others), ermine.run(*arguments, *others, "loo.method=refit")
    assert exact.summary["loo"]["refitted_rows"] == 0
    assert exact.samples("influence") == pytest.approx(twin.samples("influence"), abs=1e-6)

    sweep = "sweep={paired: {design.alpha: [2, 2, 2, 1.9996, 2.0004], penalty.lambda: [0.1, 0.09998, 0.10002, .1, .1]}}"
    theory = ermine.run(*arguments, "steps=theory", sweep).table("results")
    q, m, error = theory("theory.q"), theory("theory.m"), theory("theory.test_error")
    assert theory("theory.Q1_11")[0] == pytest.approx((q[1] - q[2]) / 8e-5, rel=1e-5)
    assert theory("theory.Q1_12")[0] == pytest.approx((m[1] - m[2]) / 4e-5, rel=1e-5)
    assert theory("theory.Q2_12")[0] == pytest.approx(theory("theory.Q2_21")[0], rel=1e-5)
    assert theory("theory.influence_mean")[0] == pytest.approx((error[4] - error[3]) / 4e-4, rel=1e-5)


@slow
def test_the_debian_package(tmp_path, install_script):
    call("cpack", "-G", "DEB", "-B", tmp_path, "--config", BUILD / "CPackConfig.cmake",
         "-D", f"CPACK_INSTALL_CMAKE_PROJECTS={install_script.parent};ermine;ALL;/", cwd=tmp_path)
    package = next(tmp_path.glob("*.deb"))
    depends = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libopenblas0-openmp", "libyaml-cpp", "libarchive", "libfmt",
                                            "libpugixml", "libreadstat"))
    call("apt-get", "install", "--simulate", package)
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    assert "logistic" in call(tmp_path / "root/usr/bin/ermine", "plugins")


@slow
def test_fetch_content(tmp_path):
    shutil.copytree(ROOT / "plugins/template", tmp_path / "mine")
    (tmp_path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.21)
project(outer CXX)
include(FetchContent)
FetchContent_Declare(ermine GIT_REPOSITORY file://{ROOT} GIT_TAG {call("git", "rev-parse", "HEAD", cwd=ROOT).strip()})
FetchContent_MakeAvailable(ermine)
add_subdirectory(mine)
""")
    call("cmake", "-B", "build", "-G", "Ninja", cwd=tmp_path)
    call("cmake", "--build", "build", "--parallel", os.cpu_count(), cwd=tmp_path)
    assert "dfbeta of the outlier" in call(tmp_path / "build/mine/example")


@slow
@pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is not installed")
def test_pip_from_a_git_url_in_a_conda_environment(tmp_path):
    call("micromamba", "create", "-y", "-p", tmp_path / "env", "-f", ROOT / "third_party/conda-environment.yaml")
    inside = ["micromamba", "run", "-p", tmp_path / "env"]
    call(*inside, "pip", "wheel", "--no-build-isolation", "--no-deps", f"git+file://{ROOT}", cwd=tmp_path)
    call(*inside, "pip", "install", "--no-index", "--no-deps", next(tmp_path.glob("*.whl")))
    spec = ROOT / "experiments/figure1_left.yaml"
    assert "pooled.influence_kolmogorov" in call(*inside, "ermine", "run", spec, *SMALL, cwd=tmp_path)
    call(*inside, "python", "-c", f"""import ermine, ermine.estimators as e
from sklearn.utils.estimator_checks import check_estimator
assert ermine.run('{spec}', out='again').table('means')['pooled.influence_kolmogorov'][0] < 0.02
check_estimator(e.Regressor()), check_estimator(e.Classifier())""", cwd=tmp_path)
