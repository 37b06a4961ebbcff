"""One gross error must not hide behind the scale or the penalty that it would set."""
import re

import numpy as np
import pytest
from scipy.special import expit


def audit(ermine, path, *flags):
    return ermine.command("audit", path, "--target", "y", "figures=none", *flags)


def draw(seed, n=150, classes=False):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 4)) * [10, 1, 1, 3] + [50, 0, 0, 20]
    signal = (X[:, 0] - 50) / 5 + X[:, 1]
    return X, 1.0 * (rng.random(n) < expit(signal)) if classes else signal + rng.standard_normal(n)


def mistype(X, y, kind):
    if kind == "label":
        y[16] = 9999
    elif kind == "swapped":
        X[16, [0, 3]] = X[16, [3, 0]] * [-3, 1]
    else:
        X[16, 0] = {"feature": 99999, "huge": 1e9}[kind]


@pytest.mark.parametrize("kind, flags", [("feature", []), ("huge", []), ("label", []), ("swapped", []),
                                         ("feature", ["--penalty", "lasso"]), ("label", ["--penalty", "lasso"]),
                                         ("feature", ["--loss", "huber"]), ("feature", ["--loss", "logistic"])],
                         ids=str)
def test_deleting_the_top_row_does_what_the_audit_said(ermine, kind, flags):
    X, y = draw(0, classes="logistic" in flags)
    y[16] = 0
    mistype(X, y, kind)
    result = audit(ermine, ermine.write_matrix(X, y=y), "--changes", "all", *flags)
    rest = audit(ermine, ermine.write_matrix(np.delete(X, 16, 0), y=np.delete(y, 16)), *flags)
    assert np.nanargmax(result.samples("dfbeta")) == np.nanargmax(result.samples("suspicion")) == 16
    assert list(np.flatnonzero(result.samples("doubtful"))) == [16]
    assert result.summary["tune"]["lambda"] == pytest.approx(rest.summary["tune"]["lambda"], rel=0.05)
    predicted = [result.table("changes")(f"change_v{j}")[16] for j in range(4)]
    actual = (rest.estimates - result.estimates)[1:]
    assert np.linalg.norm((predicted - actual) * [10, 1, 1, 3]) < 0.02 * np.linalg.norm(actual * [10, 1, 1, 3])
    assert "Without row 17" in result.text


def test_the_mistyped_row_is_named_and_harmful(ermine):
    (X, y), (X_test, y_test) = draw(1), draw(2)
    mistype(X, y, "feature")
    X[40, 0] = 88888
    result = audit(ermine, ermine.write_matrix(X, y=y))
    assert result.table("wild_values")["row"] == ["17", "41"] and result.summary["tune"]["rows_set_aside"] == 2
    X[40, 0] = 50
    result = audit(ermine, ermine.write_matrix(X, y=y), "--test", ermine.write_matrix(X_test, "test.csv", y=y_test))
    assert result.samples["verdict"][16] == "harmful" and np.argmax(result.samples("influence")) == 16


@pytest.mark.parametrize("flags", [[], ["--lambda", 0.001], ["--loss", "huber"]], ids=str)
def test_a_row_that_drags_the_fit_along_does_not_hide_in_the_errors_that_it_causes(ermine, flags):
    # Its feature is far out, but not wild, and the other rows follow their line closely.
    rng = np.random.default_rng(5)
    x = rng.lognormal(4.15, 0.2, 180)
    y = x + 2 * rng.standard_t(4, 180)
    x[11], y[11] = 165, 56
    result = audit(ermine, ermine.write_table(x=x, y=y), "--changes", "x", *flags)
    assert result.summary["fit"]["wild_values"] == 0 and result.samples("doubtful")[11] == 1
    assert result.estimates[1] + result.table("changes")("change_x")[11] == pytest.approx(1, abs=0.04)


def test_a_wild_value_does_not_spread_to_the_cells_that_are_filled_in(ermine):
    X, y = draw(8)
    mistype(X, y, "feature")
    cells = X.astype(str)
    cells[100:120, 0] = ""
    result = audit(ermine, ermine.write_matrix(cells, y=y), "--impute", "--changes", "v0")
    assert result.estimates[1] + result.table("changes")("change_v0")[16] == pytest.approx(0.2, abs=0.03)


def test_a_mistyped_test_row_is_named(ermine):
    (X, y), (X_test, y_test) = draw(6), draw(7)
    ermine.write_matrix(X, y=y)
    assert "ruled by" not in audit(ermine, "data.csv", "--test", ermine.write_matrix(X_test, "t.csv", y=y_test)).text
    y_test[32] = 777
    text = audit(ermine, "data.csv", "--test", ermine.write_matrix(X_test, "t.csv", y=y_test)).text
    assert re.search(r"ruled by 1 test row.*\n.*\n +33 +777 ", text)


def test_ordinary_columns_keep_their_scale(ermine):
    rng, n = np.random.default_rng(3), 300
    sparse = np.zeros((n, 3))
    sparse[5, 0], sparse[:4, 1], sparse[:3, 2] = 1, [1, 2, 3, 255], [0.01, 0.2, 40]
    X = np.c_[rng.standard_normal(n), rng.lognormal(0, 1.5, (n, 5)), rng.standard_t(3, (n, 5)), sparse]
    y = X[:, 0] + rng.standard_normal(n)
    result = audit(ermine, ermine.write_matrix(X, y=y), "--lambda", 0.3)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    plain = np.linalg.solve(Z.T @ Z / n + 0.3 * np.eye(X.shape[1]), Z.T @ y / n) / X.std(axis=0)
    assert result.summary["fit"]["wild_values"] == 0 and result.estimates[1:] == pytest.approx(plain)


@pytest.mark.parametrize("loss", ["huber", "pseudo_huber"])
def test_a_robust_loss_takes_its_width_from_the_residuals(ermine, loss):
    X, y = draw(4, n=600)
    y[:12] += 500
    result = audit(ermine, ermine.write_matrix(X, y=1000 * y), "--loss", loss)
    delta = result.summary["from_data"]["loss.delta"]
    assert delta == pytest.approx(1345, rel=0.15)
    saved = result.folder / "spec.yaml"
    assert float(re.search(r"delta: ([^,}\s]+)", saved.read_text())[1]) == delta
    assert ermine.run(saved).samples == result.samples
    assert "from_data" not in audit(ermine, "data.csv", "--loss", f"{{name: {loss}, delta: 1}}", "--lambda", 1).summary
