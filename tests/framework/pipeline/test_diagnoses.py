"""Data on which a plausible number would be wrong."""
import numpy as np
import pytest

from runner import Table, on_file, real_data, ridge


def test_leverage_one_has_no_deletion_measures(ermine):
    samples = ermine.run(on_file(real_data("classical/anscombe.csv"), "y4", design={"features": "x4"})).samples
    assert samples["status"] == ["ok"] * 7 + ["leverage 1"] + ["ok"] * 3
    assert samples("leverage")[7] == pytest.approx(1)
    assert {samples[name][7] for name in ("dfbeta", "cook", "loo_prediction", "inexactness")} == {""}


@pytest.mark.parametrize("x, y", [([-1, 0, 0, 1], [0, 0, 1, 1]), ([-2, -1, 1, 2], [0, 0, 1, 1])])
def test_separation_is_named(ermine, x, y):
    ermine.write_table(x=x, y=y)
    message = ermine.refuses(on_file(loss="logistic"), code=1)
    assert "no finite estimate" in message and "penalty" in message


def test_a_deletion_that_leaves_separable_data_is_marked(ermine):
    ermine.write_table(x=[-3, -2, -1, 1, 2, 3, 2.5], y=[0, 0, 0, 1, 1, 1, 0])
    result = ermine.run(on_file(loss="logistic"))
    assert result.samples["status"] == ["ok"] * 6 + ["deletion leaves separable data"]
    assert result.summary["loo"]["test_error"] is None


def test_a_constant_column_is_told_from_a_tiny_one(ermine):
    tiny = 1e-12 * np.random.default_rng(1).standard_normal(1000)
    ermine.write_table(same=[14.62] * 1000, tiny=tiny, y=3 + 2e12 * tiny)
    result = ermine.run(on_file())
    assert result.estimates == pytest.approx([3, 0, 2e12], rel=1e-12)
    assert "constant" in result.notes and "same" in result.notes


@pytest.mark.parametrize("standardize", [True, False])
def test_timestamps_keep_their_digits(ermine, standardize):
    t = np.linspace(1.7e12, 1.7e12 + 20000, 24)
    ermine.write_table(t=t, y=0.002 * (t - t[0]) + 5)
    assert ermine.run(on_file(loss="huber", standardize=standardize)).estimates[1] == pytest.approx(0.002, rel=1e-12)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_labels_unit_does_not_matter(ermine, unit):
    rng = np.random.default_rng(2)
    X, y = rng.standard_normal((500, 400)), rng.standard_normal(500)
    ermine.write_matrix(X, y=y, scaled=unit * y)
    plain = ermine.run(on_file(penalty=ridge(1), design={"drop": "scaled"}))
    scaled = ermine.run(on_file(target="scaled", penalty=ridge(1), design={"drop": "y"}))
    assert scaled.estimates / unit == pytest.approx(plain.estimates, abs=2e-8)
    assert scaled.samples("cook") == pytest.approx(plain.samples("cook"), rel=1e-8)


@pytest.mark.parametrize("name, digits", [("Norris", 11), ("Longley", 10), ("Filip", 6)])
def test_certified_least_squares(ermine, name, digits):
    path = real_data(f"nist/{name}.csv")
    if name == "Filip":
        table = Table(path)
        path = ermine.write_matrix(table("x")[:, None] ** np.arange(1, 11), y=table("y"))
    certified = Table(real_data("nist/certified.csv"))
    rows = [own == name and quantity[0] == "B" for own, quantity in zip(certified["dataset"], certified["quantity"])]
    result = ermine.run(on_file(path))
    np.testing.assert_allclose(result.estimates, certified("value")[rows], rtol=10.0 ** -digits)
    assert set(result.samples["status"]) == {"ok"}


@pytest.mark.parametrize("loss", ["logistic", "squared_hinge"])
def test_a_class_of_one_row(ermine, loss):
    x = np.random.default_rng(3).standard_normal(101)
    ermine.write_table(x=x, y=["No"] * 100 + ["Yes"])
    spec = on_file(loss=loss, penalty=ridge(0.1))
    assert ermine.run(spec).samples["status"] == ["ok"] * 100 + ["deletion leaves one class"]
    ermine.write_table(x=x, y=["No"] * 101)
    assert "one class 'No'" in ermine.refuses(spec)


def test_more_features_than_rows_needs_a_penalty(ermine):
    for d in (12, 50):
        assert "without a penalty" in ermine.refuses(f"{{design: {{name: gaussian, n: 10, d: {d}}}, loss: square}}")
