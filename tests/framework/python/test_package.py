import os
import signal
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from runner import BUILD, on_file, ridge

sys.path.insert(0, str(BUILD / "python"))
package = pytest.importorskip("ermine", reason="this build has no Python package")
estimators = pytest.importorskip("ermine.estimators")

RNG = np.random.default_rng(0)
X = RNG.standard_normal((120, 6))
SIGNAL = X[:, 0] + RNG.standard_normal(120)


def test_it_gives_the_runners_numbers_with_a_frames_names(ermine):
    frame = pd.DataFrame(X, columns=list("abcdef"), index=[f"r{i}" for i in range(120)])
    labels = pd.Series(np.where(SIGNAL > 0, "yes", "no"), frame.index)
    result = package.leave_one_out(frame[:80], labels[:80], loss="logistic", penalty=ridge(0.1),
                                   X_test=frame[80:][list("fedcba")], y_test=labels[80:])
    ermine.write_matrix(X[:80], y=labels[:80])
    ermine.write_matrix(X[80:], "test.csv", y=labels[80:])
    theirs = ermine.run(on_file(loss="logistic", penalty=ridge(0.1), design={"test": "test.csv"}))
    np.testing.assert_allclose(result.samples["influence"], theirs.samples("influence"), rtol=1e-12)
    assert list(result.samples.index) == list(frame.index[:80]) and list(result.classes) == ["no", "yes"]
    assert list(result.coefficients.index) == ["(intercept)", *"abcdef"]


@pytest.mark.parametrize("loss, y, theirs", [
    ("square", SIGNAL, Ridge(120 * 0.3)),
    ("logistic", SIGNAL > 0, LogisticRegression(C=1 / (120 * 0.3), tol=1e-10)),
    ("poisson", np.floor(np.exp(SIGNAL / 2)), PoissonRegressor(alpha=0.3, tol=1e-10))])
def test_lambda_converts_as_documented(loss, y, theirs):
    ours = package.fit(X, y, loss=loss, penalty=ridge(0.3), standardize=False)
    np.testing.assert_allclose(ours.coef, theirs.fit(X, y).coef_.ravel(), atol=1e-5)


def test_theory_intervals_selection_and_specs(tmp_path):
    assert package.theory(2, loss="logistic", penalty=ridge(0.05)).summary["theory"]["V1"] == pytest.approx(3.976546)
    assert package.intervals(X, SIGNAL, penalty="lasso", tune=True).coefficients["lower"][1] > 0.5
    assert len(set(package.select(X, SIGNAL > 0, loss="logistic", X_test=X, y_test=SIGNAL > 0, budget=30).chosen)) == 30
    partly = np.where(np.arange(120) < 20, SIGNAL > 0, np.nan)
    assert package.suggest(X, partly, loss="logistic", batch=4).chosen.min() >= 20
    spec = {"design": {"name": "gaussian", "d": 5, "n": 30}, "loss": "square", "replicates": 3, "figures": "none"}
    assert len(package.run(spec, out=tmp_path / "out").table("results")["status"]) == 3
    again = package.run(tmp_path / "out/spec.yaml", "replicates=2", out=tmp_path / "again")
    assert len(again.table("results")["cell"]) == 2


def test_outside_plugins_and_ordinary_exceptions():
    with pytest.raises(ValueError, match="no loss plugin 'log_cosh'"):
        package.fit(X, SIGNAL, loss="log_cosh")
    package.add_plugin_path(BUILD / "plugins")
    assert package.fit(X, SIGNAL, loss="log_cosh").summary["fit"]["optimality"] < 1e-8
    with pytest.raises(RuntimeError, match="separable"):
        package.fit(X, X[:, 0] > 0, loss="logistic")
    holes = np.where(X > 2, np.nan, X)
    for arguments, options in [((X, SIGNAL[:5]), {}), ((holes, SIGNAL), {}), ((X[:, 0], SIGNAL), {}),
                               ((X, SIGNAL), {"loss": "logistic"}), ((X, SIGNAL), {"penalty": ridge(np.nan)}),
                               ((X, SIGNAL), {"X_test": holes, "y_test": SIGNAL}),
                               ((X, SIGNAL), {"covariance": np.eye(3)})]:
        with pytest.raises(package.InputError):
            package.fit(*arguments, **options)


def test_a_weight_of_zero_is_refused_by_its_row():
    with pytest.raises(package.InputError, match="row 3 has the weight 0"):
        package.fit(X, SIGNAL, weights=np.arange(len(X)) != 2)


@pytest.mark.parametrize("loss, penalty, loud", [("square", "lasso", 100), ("huber", "ridge", 10)])
def test_tuning_looks_past_a_first_minimum(loss, penalty, loud):
    rng = np.random.default_rng(1)
    hidden = rng.standard_normal((120, 80))
    y = hidden[:, 40:].sum(axis=1) / 6 + 0.01 * rng.standard_normal(120)
    # Loud directions that say nothing come first on the path, and only overfit.
    rows = hidden * np.repeat([loud, 1], 40) @ np.linalg.qr(rng.standard_normal((80, 80)))[0]
    scores = package.fit(rows, y, loss=loss, penalty=penalty, tune=True).table("tune")["score"]
    assert scores.max() > 1.1 * scores[0] and scores.min() < 0.01 * scores[0]


@pytest.mark.parametrize("n, d, spread, seed", [(1000, 20, 0.03, 10), (1000, 20, 0.03, 7), (150, 100, 0.01, 0)])
def test_deletions_are_right_where_nearly_equal_columns_part(n, d, spread, seed):
    rng = np.random.default_rng(seed)
    rows = spread * rng.standard_normal((n, d)) + rng.standard_normal((n, 1))
    counts = rng.poisson(np.exp(rows[:, :5].mean(axis=1)))
    model = {"loss": "poisson", "penalty": {"name": "slope", "lambda": 0.01}}
    exact, refit = (package.leave_one_out(rows, counts, method=method, **model).samples["dfbeta"] ** 0.5
                    for method in ("exact", "refit"))
    assert np.all(abs(exact - refit) < 1e-6 * np.maximum(refit, np.median(refit)))


def test_another_thread_can_run_and_interrupt_it():
    large = RNG.standard_normal((8000, 400))

    def interrupt():
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        package.leave_one_out(large, large[:, 0] > 0, loss="logistic", penalty="ridge", method="refit")
    assert package.fit(X, SIGNAL).summary["fit"]["unique"]


@parametrize_with_checks([estimators.Regressor(), estimators.Classifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
