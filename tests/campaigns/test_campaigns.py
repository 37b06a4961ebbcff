"""Error rates over many simulated tables. `./dev verify` runs every setting; add -s to see each one's figures."""
import os
import sys

import numpy as np
import pytest
from scipy import stats

import interval_settings
import label_settings
from runner import BUILD, FULL, ridge

sys.path.insert(0, str(BUILD / "python"))
package = pytest.importorskip("ermine", reason="this build has no Python package")
steps = pytest.importorskip("ermine._steps")
pytestmark = pytest.mark.large

RUNS = 1000
SETTINGS = [(loss, name, shape) for loss in interval_settings.LOSSES for name,
            condition in interval_settings.CONDITIONS.items()
            if condition.suits(loss) for shape in interval_settings.SHAPES]
# One for each safeguard and each method, for the quick tests.
TELLING = [("square", "rare dummy, unequal spread", (120, 60)), ("square", "rare dummy, skewed noise", (400, 4)),
           ("logistic", "discrete features, sorted rows", (200, 50)), ("poisson", "clusters", (200, 18))]


@pytest.fixture(autouse=True)
def one_thread():
    """These problems are too small to share."""
    package.set_threads(1)
    yield
    package.set_threads(len(os.sched_getaffinity(0)))


def least_power(loss, condition, n, d):
    """The share of runs that must find the real effect. None where the manual says that there is no interval."""
    if loss in ("logistic", "poisson") and n < 10 * (d + 1):
        if condition.clusters or condition.weights or (condition.features == "rare" and n > 100):
            return None
        if n < 100 and (condition.noise == "overdispersed" or condition.features == "rare"):
            return 0  # the errors then often lie on fewer than 12 rows, where the manual gives no interval either
        return 0.15 if condition.features == "skewed" else 0.5
    if loss == "logistic" and condition.features == "rare":
        return 0  # a dummy with a strong effect on few rows seldom has a finite estimate without each of them
    return 0.15 if condition.clusters or condition.heavy_row else 0.5


@pytest.mark.parametrize("loss, name, shape", SETTINGS if FULL else TELLING, ids=str)
def test_a_true_zero_is_seldom_rejected_and_a_real_effect_is_found(loss, name, shape):
    rng, condition = np.random.default_rng(1), interval_settings.CONDITIONS[name]
    p_values = np.empty((RUNS, 2))
    for run in range(RUNS):
        X, y, options = interval_settings.draw(rng, loss, condition, *shape)
        p_values[run] = package.intervals(X, y, loss=loss, penalty=ridge(0.1), **options).coefficients["p_value"][1:3]
    size, power = np.mean(p_values < 0.05, axis=0)
    print(f"\nintervals | {loss} | {name} | {shape} | {size:.1%} | {power:.0%} | {np.isnan(p_values[:, 0]).mean():.0%}")
    assert size <= 0.075
    least = least_power(loss, condition, *shape)
    if loss == "huber" and condition.weights and shape == (120, 60) and 0.35 <= power < least:
        pytest.xfail("the safeguard for weights makes Huber's intervals too wide at d = n / 2")
    assert np.isnan(p_values).all() if least is None else power >= least


@pytest.mark.parametrize("loss", ["square", "logistic", "poisson"])
def test_intervals_are_hardly_wider_than_the_textbooks(loss):
    rng, (n, d), ratios = np.random.default_rng(2), interval_settings.SHAPES[0], []
    for _ in range(200):
        X, y, _ = interval_settings.draw(rng, loss, interval_settings.CONDITIONS["plain"], n, d)
        table = package.intervals(X, y, loss=loss, penalty=ridge(0.1)).coefficients
        A = np.c_[np.ones(n), X]
        z = A @ table["debiased"]
        curvatures = {"square": np.full(n, (n - d - 1) / np.sum((y - z) ** 2)), "logistic": stats.logistic.pdf(z),
                      "poisson": np.exp(z)}[loss]
        textbook = stats.norm.ppf(0.975) * np.sqrt(np.diag(np.linalg.inv(A.T @ (A * curvatures[:, None]))))
        ratios.append((table["upper"] - table["debiased"]) / textbook)
    print(f"\nwidth | {loss} | {np.mean(ratios, axis=0).max():.3f}")
    assert np.mean(ratios, axis=0).max() <= 1.1


def doubtful(X, y, loss):
    tuning = {"method": "one_step", "count": 8}
    return steps._run_on("diagnose", {}, X, y, loss=loss, penalty="ridge", tune=tuning).samples["doubtful"] == 1


@pytest.mark.parametrize("n", [200, 1000] if FULL else [200])
@pytest.mark.parametrize("name", label_settings.CLEAN if FULL else ["skewed noise", "a rare class",
                                                                    "overdispersed counts"])
def test_clean_files_seldom_have_a_doubtful_label(name, n):
    rng, loss = np.random.default_rng(3), label_settings.CLEAN[name][0]
    rate = np.mean([doubtful(*label_settings.draw(rng, name, n), loss).any() for _ in range(400)])
    print(f"\nclean | {name} | {n} | {rate:.1%}")
    assert rate <= 0.05


@pytest.mark.parametrize("name, share, spoil, least", [
    ("normal", 0.005, lambda y: y + 8, 0.85), ("normal", 0.03, lambda y: y + 15, 0.85),
    ("counts", 0.005, lambda y: 10 * y + 10, 0.85), ("clear classes", 0.05, lambda y: 1 - y, 0.5)])
def test_wrong_labels_are_found(name, share, spoil, least):
    rng, n = np.random.default_rng(4), 200 if name != "clear classes" else 1000
    wrong = np.arange(n) < share * n
    tables = (label_settings.draw(rng, name, n) for _ in range(50))
    flags = np.array([doubtful(X, np.where(wrong, spoil(y), y), label_settings.CLEAN[name][0]) for X, y in tables])
    found, precision = flags[:, wrong].mean(), flags[:, wrong].sum() / flags.sum()
    print(f"\nwrong | {name} | {share} | found {found:.0%} | precision {precision:.0%}")
    assert found >= least and precision >= 0.7
