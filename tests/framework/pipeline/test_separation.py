"""Fits without a penalty that have no finite estimate."""
import numpy as np
import pytest
from scipy.optimize import linprog

from runner import on_file


def separable(X, y):
    """By a linear programme: whether some direction moves a row towards its class, and none away from it."""
    turned = np.column_stack([X, np.ones(len(y))]) * (2 * y - 1)[:, None]
    best = linprog(-turned.sum(axis=0), A_ub=-turned, b_ub=np.zeros(len(y)), bounds=(-1, 1))
    return -best.fun > 1e-6


def test_a_tied_pair_does_not_hide_separation(ermine):
    ermine.write_table(a=[5, 5, 1, 2, 7, 9], b=[3, 3, 8, 0, 2, 6], c=[1, 1, 4, 9, 0, 5], y=[0, 1, 0, 0, 1, 1])
    message = ermine.refuses(on_file(loss="logistic"), code=1)
    assert "no finite estimate" in message and "4 rows" in message and "Add a penalty" in message


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
def test_the_column_without_an_estimate_is_named(ermine, loss):
    random = np.random.default_rng(1)
    rare = np.arange(200) < 4
    ermine.write_table(age=random.normal(50, 9, 200), rare=rare * 1, y=random.integers(0, 2, 200) * ~rare)
    assert "no finite estimate exists for 'rare':" in ermine.refuses(on_file(loss=loss), code=1)


def test_fits_and_deletions_agree_with_a_linear_programme(ermine):
    random = np.random.default_rng(2)
    refused = marked = 0
    for _ in range(25):
        X = random.integers(0, 3, (36, 7)).astype(float)
        y = (X[:, 0] - X[:, 1] + random.normal(0, 0.9, 36) > 0) * 1
        ermine.write_matrix(X, y=y)
        if separable(X, y):
            assert "no finite estimate" in ermine.refuses(on_file(loss="logistic"), code=1)
            refused += 1
            continue
        status = ermine.run(on_file(loss="logistic")).samples["status"]
        truth = [separable(np.delete(X, i, axis=0), np.delete(y, i)) for i in range(36)]
        assert status == ["deletion leaves separable data" if one else "ok" for one in truth]
        marked += sum(truth)
    assert refused >= 3 and marked >= 10
