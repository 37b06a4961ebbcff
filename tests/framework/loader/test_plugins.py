import shutil
import subprocess

import pytest

from runner import BUILD, ROOT, Runner

SPEC = "{design: {name: gaussian, d: 5, n: 20}, loss: %s, penalty: ridge}"


def test_every_shipped_plugin_is_listed_and_described(ermine):
    listing = ermine("plugins").stdout
    for source in (ROOT / "plugins").glob("*/*.cpp"):
        if source.parent.name != "template":
            assert f"  {source.stem} " in listing
            assert f"{source.parent.name}/{source.stem}.so" in ermine("plugins", source.stem).stdout
    assert "delta: a number > 0; default 1" in ermine("plugins", "huber").stdout
    assert "Did you mean 'huber'" in ermine("plugins", "hubre", code=2).stderr


@pytest.mark.parametrize("name, reason", [("old_stamp", "was built for 'interface 0'"),
                                          ("no_stamp", "is not an ermine plugin")])
def test_a_mismatched_plugin_is_refused(ermine, name, reason):
    message = ermine.refuses(SPEC % name, "--plugin-path", BUILD / "faulty_plugins" / name)
    assert f"'{name}' {reason}" in message and "logistic" in message


def test_a_broken_plugin_stops_only_those_who_use_it(ermine):
    ermine.write("broken.so", "not a library")
    assert "'broken' cannot be loaded" in ermine.refuses(SPEC % "broken", "--plugin-path", ".")
    assert "'broken'" in ermine("plugins", "--plugin-path", ".", code=2).stderr
    assert ermine.run(SPEC % "logistic", "--plugin-path", ".").summary["fit"]["optimality"] < 1e-8


def test_a_duplicate_is_refused_with_both_files(ermine):
    shutil.copy(BUILD / "lib/ermine/plugins/loss/huber.so", ermine.folder)
    message = ermine.refuses(SPEC % "huber", "--plugin-path", ".")
    assert "two loss plugins are named 'huber'" in message and message.count("huber.so") == 2


@pytest.mark.packaging
def test_the_template_builds_against_a_moved_installation(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path / "first"], check=True)
    prefix = (tmp_path / "first").rename(tmp_path / "prefix")
    shutil.copytree(prefix / "share/ermine/template", tmp_path / "mine")
    subprocess.run(["cmake", "-S", "mine", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}",
                    "-DCMAKE_CXX_FLAGS=-march=native"], cwd=tmp_path, check=True)
    subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, check=True)
    ermine = Runner(tmp_path, prefix / "bin/ermine")
    assert str(prefix) in ermine("plugins", "ridge").stdout
    arguments = [tmp_path / "mine/example.yaml", "design={name: saturating, d: 30, n: 60}", "metric=pinball",
                 "--plugin-path", "build/plugins"]
    exact, twin = ermine.run(*arguments), ermine.run(*arguments, "loo.method=refit")
    assert exact.summary["loo"]["refitted_rows"] == 0
    assert exact.samples("influence") == pytest.approx(twin.samples("influence"), abs=1e-6)
