import shutil


import pytest

from runner import BUILD, ROOT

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


def test_shipped_and_template_plugins_pass_their_check(ermine):
    ermine.write_table(x=range(40), y=[0, 1] * 20)
    file = "{name: file, path: data.csv, target: y}"
    needs = {"file": ["path=data.csv", "target=y"], "planted": [f"rows={file}"],
             "feature_map": [f"rows={file}", "width=4"]}
    for library in [*BUILD.glob("lib/ermine/plugins/*/*.so"), *BUILD.glob("plugins/*.so")]:
        assert "ok " in ermine("plugins", "check", library, *needs.get(library.stem, [])).stdout


@pytest.mark.parametrize("name, fault, expected", [
    ("wrong_loss", "slope", "slope is the derivative of value: at z ="),
    ("wrong_loss", "curvature", "curvature is the derivative of slope: at z ="),
    ("wrong_loss", "concave", "it is convex: at z ="),
    ("wrong_loss", "prox", "prox is optimal: at z ="),
    ("wrong_loss", "unwritten", "prox writes every output: at z ="),
    ("wrong_loss", "kinks", "its kinks are declared: at z ="),
    ("wrong_loss", "decreasing", "the trait decreasing is not misdeclared"),
    ("wrong_penalty", "prox", "prox is optimal: at step"),
    ("wrong_penalty", "scaled", "scaled multiplies it"),
    ("wrong_penalty", "elastic", "its elastic weights describe it"),
])
def test_a_wrong_plugin_is_caught(ermine, name, fault, expected):
    library = BUILD / "faulty_plugins" / name / f"{name}.so"
    assert "WRONG" not in ermine("plugins", "check", library).stdout
    assert f"WRONG {expected}" in ermine("plugins", "check", library, f"fault={fault}", code=1).stdout


def test_the_reference_page_is_what_the_plugins_say(ermine):
    assert (ROOT / "docs/plugin-reference.md").read_text() == ermine("plugins", "--markdown").stdout
