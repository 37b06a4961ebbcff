"""Every column of samples.csv against plain refits in NumPy."""
import numpy as np
import pytest
from scipy.special import expit

from runner import ROOT, on_file, real_data, ridge

LOSSES = {
    "square": (lambda z, y: (z - y) ** 2 / 2, lambda z, y: z - y, lambda z, y: np.ones_like(z)),
    "logistic": (lambda z, y: np.logaddexp(0, -y * z), lambda z, y: -y * expit(-y * z),
                 lambda z, y: expit(z) * expit(-z)),
    "pseudo_huber": (lambda z, y: np.hypot(1, z - y) - 1, lambda z, y: (z - y) / np.hypot(1, z - y),
                     lambda z, y: np.hypot(1, z - y) ** -3),
}


def hessian(loss, X, y, weights, strengths, w):
    return X.T @ (X * (weights * LOSSES[loss][2](X @ w, y))[:, None]) / weights.sum() + np.diag(strengths)


def refit(loss, X, y, weights, strengths):
    w = np.zeros(X.shape[1])
    for step in range(60):
        gradient = X.T @ (weights * LOSSES[loss][1](X @ w, y)) / weights.sum() + strengths * w
        w -= np.linalg.solve(hessian(loss, X, y, weights, strengths, w), gradient) * (0.3 if step < 40 else 1)
    return w


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("d, weighted, method", [(6, True, "auto"), (6, False, "refit"), (20, False, "exact"),
                                                 (45, True, "exact"), (45, False, "exact")])
def test_every_measure_follows_its_definition(ermine, loss, d, weighted, method):
    rng, n, strength = np.random.default_rng(d), 30, 0.2
    raw = rng.standard_normal((n + 50, d)) * rng.uniform(0.1, 50, d) + 7
    y = (raw[:, 0] - 7) / raw[:, 0].std() + rng.standard_normal(n + 50)
    y = np.sign(y) if loss == "logistic" else y
    weights = rng.uniform(0.2, 3, n) if weighted else np.ones(n)
    ermine.write_matrix(raw[:n], y=y[:n], w=weights)
    ermine.write_matrix(raw[n:], "test.csv", y=y[n:])
    plugin = {"name": loss, "delta": 1} if loss == "pseudo_huber" else loss
    result = ermine.run(on_file(loss=plugin, penalty=ridge(strength), metric="loss",
                                design={"test": "test.csv", "weights": "w"}), f"loo.method={method}")

    scale = raw[:n].std(axis=0)
    X = np.c_[np.ones(n + 50), raw / scale]
    X, y, X_test, y_test = X[:n], y[:n], X[n:], y[n:]
    strengths, (value, _, curvature) = np.r_[0, np.full(d, strength)], LOSSES[loss]
    w = refit(loss, X, y, weights, strengths)
    rest = np.array([refit(loss, np.delete(X, i, 0), np.delete(y, i), np.delete(weights, i), strengths)
                     for i in range(n)])
    drops = n * (value(X_test @ w, y_test) - value(rest @ X_test.T, y_test))
    inverse = np.linalg.inv(weights.sum() * hessian(loss, X, y, weights, strengths, w))
    predictions = np.sum(X * rest, axis=1)
    expected = {
        "prediction": X @ w,
        "loo_prediction": predictions,
        "loo_loss": value(predictions, y),
        "leverage": weights * curvature(X @ w, y) * np.sum(X @ inverse * X, axis=1),
        "influence": drops.mean(axis=1),
        "influence_se": drops.std(axis=1, ddof=1) / np.sqrt(50),
        "dfbeta": n * np.sum((rest - w)[:, 1:] ** 2, axis=1),
        "cook": n * ((rest - w) @ X.T) ** 2 @ weights / ((X @ w - y) ** 2 @ weights),
    }
    if loss == "logistic":
        expected["cook"][:] = np.nan
    for name, values in expected.items():
        np.testing.assert_allclose(result.samples(name), values, rtol=2e-6, atol=5e-7, err_msg=name)
    np.testing.assert_allclose(result.estimates, w / np.r_[1, scale], rtol=1e-7, atol=1e-9)
    assert result.summary["loo"]["test_error"] == pytest.approx(np.average(expected["loo_loss"], weights=weights))
    assert result.summary["fit"]["test_error"] == pytest.approx(value(X_test @ w, y_test).mean())
    assert result.summary["loo"]["evaluated_on"] == "test"


def test_a_deletion_takes_the_mean_over_the_other_rows(ermine):
    ermine.write_table(x=[1, 2, 3], y=[1, 2, 4])
    result = ermine.run(on_file(penalty=ridge(1), intercept=False, standardize=False))
    assert result.estimates == pytest.approx([1], abs=1e-14)
    assert result.samples("loo_prediction")[2] == pytest.approx(3 * 5 / 7, abs=1e-14)
    assert result.summary["loo"]["evaluated_on"] == "none"
    assert result.samples["influence"] == result.samples["influence_se"] == [""] * 3


def test_large_deletions_on_vaso(ermine):
    spec = on_file(real_data("classical/vaso.csv"), "Y", "logistic")
    result = ermine.run(spec)
    assert result.estimates == pytest.approx([-9.529586, 3.882150, 2.649118], abs=1e-6)
    without = ermine.run(spec, "design.rows=[{to: 3}, {from: 5, to: 39}]").estimates
    assert without == pytest.approx([-14.338182, 5.897057, 3.789960], abs=1e-6)
    row = np.loadtxt(spec["design"]["path"], delimiter=",", skiprows=1)[3]
    assert result.samples("loo_prediction")[3] == pytest.approx(without @ [1, *row[:2]], abs=1e-6)
    both = ermine.run(spec, "design.rows=[{to: 3}, {from: 5, to: 17}, {from: 19, to: 39}]")
    assert both.estimates == pytest.approx([-41.989141, 17.494698, 10.744333], abs=1e-6)


def test_the_intercept_is_not_penalised(ermine):
    ermine.write_table(x=np.sin(np.arange(10)), y=[0, 1, 0, 1, 1, 1, 1, 1, 1, 0])
    assert ermine.run(on_file(loss="logistic", penalty=ridge(1e12))).estimates[0] == pytest.approx(np.log(7 / 3))


def test_the_intercept_is_refitted_in_each_deletion(ermine):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((20, 50)), rng.standard_normal(20)
    ermine.write_matrix(X, y=y)
    result = ermine.run(on_file(penalty=ridge(1e-9), standardize=False))
    assert result.summary["loo"]["test_error"] > 0.9 * y.var()
    centre, mean = X[1:].mean(axis=0), y[1:].mean()
    interpolant = np.linalg.pinv(X[1:] - centre, rcond=1e-10) @ (y[1:] - mean)
    assert result.samples("loo_prediction")[0] == pytest.approx(mean + (X[0] - centre) @ interpolant, abs=1e-6)


def test_population_influence_has_the_papers_scale_and_sign(ermine):
    # With d = 1 the rows can be read back from their margins, so the error is known in closed form.
    result = ermine.run("{design: {name: gaussian, d: 1, n: 12, link: linear, noise: {name: gaussian, sd: 0.5}},"
                        " loss: square, penalty: {name: ridge, lambda: 0.3}}")
    x, y = result.samples("true_margin"), result.samples("label")
    w, rest = x @ y / (x @ x + 12 * 0.3), (x @ y - x * y) / (x @ x - x * x + 11 * 0.3)
    assert result.samples("influence") == pytest.approx(12 * ((1 - w) ** 2 - (1 - rest) ** 2), abs=1e-12)
    assert result.summary["fit"]["test_error"] == pytest.approx((1 - w) ** 2 + 0.25)
    assert result.summary["loo"]["evaluated_on"] == "population"


@pytest.mark.parametrize("name, file, heading", [("sonar", "sonar.csv", "move the coefficients most"),
                                                 ("spam", "spam.csv.gz", "Most harmful rows")])
def test_the_shipped_specs_print_influential_rows(ermine, name, file, heading):
    result = ermine.run(ROOT / "experiments" / f"{name}.yaml", f"design.path={real_data(file)}")
    assert heading in result.text
    assert f" {np.nanargmax(result.samples('dfbeta')) + 1} " in result.text
    assert result.summary["loo"]["method"] == "exact" and result.summary["loo"]["max_inexactness"] < 1e-6
