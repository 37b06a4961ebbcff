import pytest

SPEC = """seed: 3
design: {name: gaussian, d: 5, n: 20}
loss: logistic
penalty:
  name: ridge
  lambda: 0.1
steps: [fit, loo]
"""


@pytest.mark.parametrize("old, new, expected", [
    ("  lambda: 0.1", "  lambda: 0.1\n  lambda: 0.2", ["spec.yaml:7:", "twice", "spec.yaml:6:"]),
    ("lambda", "lamda", ["spec.yaml:6:", "Did you mean 'lambda'"]),
    ("0.1", "-1", ["spec.yaml:6:", ">= 0"]),
    ("0.1", "'0.1'", ["spec.yaml:6:", "without quotes"]),
    ("0.1", "", ["spec.yaml:6:", "no value"]),
    ("0.1", ".nan", ["spec.yaml:6:", "must be a number"]),
    ("0.1", "[1, 2]", ["spec.yaml:6:", "sweep"]),
    ("n: 20", "n: 20.5", ["spec.yaml:2:", "whole number"]),
    ("n: 20", "alpah: 2", ["spec.yaml:2:", "Did you mean 'alpha'"]),
    ("n: 20", "n: 20, alpha: 2", ["spec.yaml:2:", "twice"]),
    ("d: 5, n: 20", "alpha: 2", ["spec.yaml:2:", "Add 'd'"]),
    ("d: 5, n: 20", "d: 1e9, n: 1e9", ["spec.yaml:2:", "GB of memory"]),
    ("n: 20", "n: 20, link: linear", ["spec.yaml:3:", "needs two classes"]),
    ("n: 20", "n: 20, noise: cauchy", ["spec.yaml:2:", "does not go with"]),
    ("n: 20", "n: 20, beta: {name: sphere, nrom: 2}", ["spec.yaml:2:", "Did you mean 'norm'"]),
    ("logistic", "logistc", ["spec.yaml:3:", "Did you mean 'logistic'", "huber"]),
    ("logistic", "ridge", ["spec.yaml:3:", "no loss plugin 'ridge'"]),
    ("logistic", "one_sided_logistic\nintercept: true", ["spec.yaml:3:", "intercept: false"]),
    ("loss:", "Loss:", ["spec.yaml:3:", "Did you mean 'loss'"]),
    ("loo]", "lo]", ["spec.yaml:7:", "Did you mean 'loo'"]),
    ("loo]", "{loo: {method: exakt}}]", ["spec.yaml:7:", "Did you mean 'exact'"]),
    ("loo]", "loo", ["spec.yaml:", "not valid YAML"]),
    ("seed: 3", "intercept: maybe", ["spec.yaml:1:", "true or false"]),
    ("steps", "---\nsteps", ["spec.yaml:8:", "second YAML document"]),
    ("seed: 3", "seed: " + "[" * 100 + "]" * 100, ["limit of 32"]),
    ("seed: 3", "seed: &a [*a]", ["refers to itself"]),
    ("seed: 3", "a0: &a0 [1, 1]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(25)), ["limit"]),
    ("seed: 3", "#" * (1 << 20), ["at most 1 MB"]),
], ids=lambda value: str(value)[:20])
def test_a_bad_spec_says_where_and_how_to_mend_it(ermine, old, new, expected):
    message = ermine.refuses(SPEC.replace(old, new))
    assert all(part in message for part in expected), message
    assert ermine("check", "spec.yaml", code=2).stderr == message


def test_numbers_are_decimal(ermine):
    shown = ermine("check", ermine.spec(SPEC.replace("n: 20", "n: 1e3").replace("seed: 3", "seed: 010"))).stdout
    assert "seed: 10\n" in shown and "n: 1000" in shown
    assert not (ermine.folder / "results").exists()


def test_overrides(ermine):
    shown = ermine("check", ermine.spec(SPEC), "loss=huber", "loss.delta=2", "loo.method=refit", "design.n=null",
                   "design.alpha=3", "design.beta.norm=4").stdout
    assert all(part in shown for part in ("{name: huber, delta: 2}", "method: refit", "alpha: 3", "norm: 4"))
    assert "override 'penalty.lamda=1'" in ermine.refuses(SPEC, "penalty.lamda=1")
    assert "key.path=value" in ermine.refuses(SPEC, "seed")


def test_a_step_brings_in_what_it_needs(ermine):
    assert "fit" in ermine.run(SPEC, "steps=[loo]").summary
    assert "loo" not in ermine.run(SPEC, "steps=fit").summary


def test_the_saved_spec_repeats_the_run_from_anywhere(ermine):
    (ermine.folder / "inner").mkdir()
    ermine.write_table("inner/my data.csv", x=[k * k % 11 for k in range(30)], **{"007": range(30)})
    spec = ermine.write("inner/a.yaml", "{design: {name: file, path: my data.csv, target: 007, holdout: 0.3},"
                                        " loss: huber, penalty: ridge}")
    first = ermine.run(spec)
    again = ermine.run(first.folder / "spec.yaml")
    for name in ("samples.csv", "spec.yaml"):
        assert (first.folder / name).read_text() == (again.folder / name).read_text()
