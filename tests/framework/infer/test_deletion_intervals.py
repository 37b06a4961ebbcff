"""Intervals from deletions, against plain refits in NumPy and on tables that invite a false finding."""
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from runner import real_data

FAMILIES = {"square": (lambda z: z, np.ones_like), "logistic": (expit, lambda z: expit(z) * expit(-z)),
            "poisson": (np.exp, np.exp)}


def intervals(ermine, path, *flags, target="y"):
    return ermine.command("audit", path, "--target", target, "--intervals", "figures=none", *flags)


def line(result, name, *columns):
    table = result.table("coefficients")
    return [table(column)[table["name"].index(name)] for column in columns]


def status(result):
    table = result.table("coefficients")
    return dict(zip(table["name"], table["interval_status"]))


def refit(loss, A, y, weights):
    mean, variance = FAMILIES[loss]
    w = np.zeros(A.shape[1])
    for _ in range(40):
        hessian = A.T @ (A * (weights * variance(A @ w))[:, None])
        w += np.linalg.lstsq(hessian, A.T @ (weights * (y - mean(A @ w))), rcond=1e-13)[0]
    return w


def plain_intervals(loss, A, y, weights, groups=None):
    """Estimates, standard errors and degrees of freedom."""
    w = refit(loss, A, y, weights)
    curvatures = weights * FAMILIES[loss][1](A @ w)
    responses = A @ np.linalg.inv(A.T @ (A * curvatures[:, None]))
    sets = np.eye(len(y), dtype=bool) if groups is None else np.unique(groups)[:, None] == groups
    changes = np.array([refit(loss, A[~rows], y[~rows], weights[~rows]) - w for rows in sets])
    factors = 1 - curvatures * np.sum(responses * A, axis=1) if groups is None else np.full(len(sets),
                                                                                            1 - 1 / len(sets))
    parts = sets @ (curvatures[:, None] * responses ** 2)
    dof = np.minimum(parts.sum(axis=0) ** 2 / np.sum(parts ** 2, axis=0), min(len(sets) - 1, len(y) - len(w)))
    return w, np.sqrt(factors @ changes ** 2), dof


def draw_labels(rng, loss, z):
    return {"square": z + rng.standard_normal(len(z)), "logistic": 1.0 * (rng.random(len(z)) < expit(z)),
            "poisson": rng.poisson(np.exp(z))}[loss]


@pytest.mark.parametrize("loss", FAMILIES)
@pytest.mark.parametrize("flags", [[], ["--weights", "w"], ["--group", "g"], ["--group", "g", "--weights", "w"]],
                         ids=str)
def test_intervals_follow_their_formula(ermine, loss, flags):
    rng, n = np.random.default_rng(0), 90
    X = np.c_[rng.standard_normal(n) * 30 + 100, rng.random(n) < 0.4, rng.standard_normal(n) / 100]
    y, weights, groups = draw_labels(rng, loss, (X[:, 0] - 100) / 60), rng.uniform(0.5, 2, n), rng.integers(0, 12, n)
    result = intervals(ermine, ermine.write_matrix(X, y=y, w=weights, g=groups), "--loss", loss, "--features",
                       "v0,v1,v2",
                       "infer.level=0.9", *flags)
    w, errors, dof = plain_intervals(loss, np.c_[np.ones(n), X], y, weights if "w" in flags else np.ones(n),
                                     groups if "g" in flags else None)
    p = 2 * stats.t.sf(np.abs(w / errors), dof)
    ranks = stats.rankdata(p[1:])
    expected = {"debiased": w, "std_error": errors, "dof": dof, "upper": w + stats.t.ppf(0.95, dof) * errors,
                "p_value": p,
                "p_holm": [np.nan, *(min(1, max(((4 - ranks) * p[1:])[ranks <= rank])) for rank in ranks)],
                "p_bh": [np.nan, *(min((3 * p[1:] / ranks)[ranks >= rank]) for rank in ranks)]}
    if loss != "square":
        expected.update(ratio=np.exp(w), ratio_upper=np.exp(expected["upper"]))
    for name, values in expected.items():
        np.testing.assert_allclose(result.table("coefficients")(name), values, rtol=2e-5, err_msg=name)
    assert result.summary["infer"]["method"] == "deletions" and "belong to the unpenalised fit" in result.text


def test_rows_that_share_their_features_all_count_in_any_order(ermine):
    # A two-by-two table, sorted by its outcome: 30 of 50 against 15 of 50.
    treated, y = np.repeat([1, 0, 1, 0], [30, 15, 20, 35]), np.repeat([1, 0], [45, 55])
    order = np.random.default_rng(1).permutation(100)
    first = intervals(ermine, ermine.write_table(treated=treated, y=y))
    second = intervals(ermine, ermine.write_table(treated=treated[order], y=y[order]))
    estimate, error, ratio = line(first, "treated", "debiased", "std_error", "ratio")
    assert ratio == pytest.approx(30 * 35 / (20 * 15))
    assert error == pytest.approx(np.sqrt(1 / 30 + 1 / 15 + 1 / 20 + 1 / 35), rel=0.03)
    assert line(second, "treated", "debiased", "std_error") == pytest.approx([estimate, error], rel=1e-6)
    assert first.summary["infer"]["rows"] == 100 and "repeat" not in first.notes


@pytest.mark.parametrize("loss", FAMILIES)
def test_copies_of_rows_do_not_narrow_intervals(ermine, loss):
    rng = np.random.default_rng(2)
    X = rng.standard_normal((80, 4))
    y = draw_labels(rng, loss, X[:, 0] / 2)
    once = intervals(ermine, ermine.write_matrix(X, y=y), "--loss", loss)
    twice = intervals(ermine, ermine.write_matrix(np.r_[X, X], y=np.r_[y, y]), "--loss", loss)
    np.testing.assert_allclose(twice.table("coefficients")("upper"), once.table("coefficients")("upper"), atol=1e-5)
    assert twice.summary["infer"]["repeated_rows"] == 80


@pytest.mark.parametrize("loss", ["square", "poisson", "huber"])
def test_a_group_may_take_its_own_dummy_with_it(ermine, loss):
    rng = np.random.default_rng(3)
    site = np.repeat(np.arange(9), 14)
    x = rng.standard_normal(126) + site / 4
    y = draw_labels(rng, "poisson" if loss == "poisson" else "square", 1 + x / 4 + rng.standard_normal(9)[site] / 3)
    result = intervals(ermine, ermine.write_table(x=x, site=[f"s{k}" for k in site], y=y), "--loss", loss, "--group",
                       "site",
                       "--categorical", "site")
    assert status(result) == {"(intercept)": "rests on one row or group", "x": "ok", "site=s0": "reference level",
                              **{f"site=s{k}": "rests on one row or group" for k in range(1, 9)}}
    if loss != "huber":
        expected = plain_intervals(loss, np.c_[x, site[:, None] == np.arange(9)], y, np.ones(126), site)
        assert line(result, "x", "debiased", "std_error", "dof") == pytest.approx([part[0] for part in expected],
                                                                                  rel=1e-6)


def test_a_coefficient_with_no_finite_estimate_gets_no_interval_and_the_others_do(ermine):
    rng, n = np.random.default_rng(4), 200
    x = rng.standard_normal(n)
    y = draw_labels(rng, "logistic", x)
    always, nearly = np.arange(n) < 6, np.arange(n) >= n - 6
    y[always], y[nearly] = 1, [0, 0, 0, 0, 0, 1]
    result = intervals(ermine, ermine.write_table(x=x, always=1 * always, nearly=1 * nearly, y=y))
    assert status(result) == {"(intercept)": "ok", "x": "ok", "always": "no finite and unique estimate",
                              "nearly": "rests on one row or group"}
    assert np.isnan(line(result, "always", "debiased", "p_value") + line(result, "nearly", "p_value")).all()
    expected = plain_intervals("logistic", np.c_[x, np.ones(n), nearly][~always], y[~always], np.ones(n - 6))
    assert line(result, "x", "debiased", "std_error") == pytest.approx([expected[0][0], expected[1][0]], rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_dummy_whose_rows_all_lie_where_huber_is_straight_leaves_the_others_theirs(ermine, seed):
    rng = np.random.default_rng(seed)
    x, pair = rng.standard_normal(60), np.arange(60) < 2
    x[1] = x[0]  # so that the pair's two pulls on the slope cancel
    y = x + rng.standard_normal(60) + np.r_[20, -30, np.zeros(58)]
    flags = ["--loss", "{name: huber, delta: 1.3}", "--lambda", 0.1]
    result = intervals(ermine, ermine.write_table(x=x, pair=1 * pair, y=y), *flags)
    assert result.summary["infer"]["method"] == "deletions" and status(result)["pair"] != "ok"
    rest = intervals(ermine, ermine.write_table(x=x[2:], y=y[2:]), *flags)
    assert line(result, "x", "debiased", "std_error") == pytest.approx(line(rest, "x", "debiased", "std_error"), 1e-5)


def test_columns_that_repeat_each_other_get_none_whatever_their_order(ermine):
    rng = np.random.default_rng(5)
    a, b, c = rng.standard_normal((3, 50))
    result = intervals(ermine, ermine.write_table(a=a, b=b, both=a + b, c=c, y=a + c + rng.standard_normal(50)))
    assert [name for name, word in status(result).items() if word == "ok"] == ["(intercept)", "c"]


def test_levels_are_compared_with_the_first(ermine):
    rng = np.random.default_rng(6)
    arm = np.repeat(["control", "high", "low"], 30)
    y = rng.standard_normal(90) + (arm == "high")
    table = intervals(ermine, ermine.write_table(arm=arm, y=y)).table("coefficients")
    means = y.reshape(3, 30).mean(axis=1)
    assert table("debiased")[[0, 2, 3]] == pytest.approx([means[0], means[1] - means[0], means[2] - means[0]])
    assert table["reference"] == ["", "control", "control", "control"]


def test_a_level_of_one_row_is_no_reference(ermine):
    arm = np.repeat(["a", "b", "c"], [1, 30, 30])
    result = intervals(ermine, ermine.write_table(arm=arm, y=np.random.default_rng(11).standard_normal(61)))
    assert list(status(result).values()) == ["ok", "rests on one row or group", "reference level", "ok"]
    assert result.table("coefficients")["reference"][3] == "b"


@pytest.mark.parametrize("as_words", [False, True])
def test_intervals_rest_on_complete_rows(ermine, as_words):
    rng, n = np.random.default_rng(7), 600
    cause = 1.0 * (rng.random(n) < 0.5)
    null, known = cause + rng.standard_normal(n) / 3, rng.random(n) > 0.25
    y = 3 * cause + rng.standard_normal(n)
    cells = np.where(cause > 0, "yes", "no") if as_words else cause.astype(str)
    filled = intervals(ermine, ermine.write_table(cause=np.where(known, cells, ""), null=null, y=y), "--impute")
    complete = intervals(ermine, ermine.write_table(cause=cells[known], null=null[known], y=y[known]))
    assert filled.summary["data"]["n"] == n and filled.summary["infer"]["rows"] == known.sum()
    assert line(filled, "null", "debiased", "p_value") == pytest.approx(line(complete, "null", "debiased", "p_value"))
    assert "complete rows" in filled.text


def test_listed_rows_give_both_sets_of_intervals(ermine):
    rng = np.random.default_rng(8)
    x, y = rng.standard_normal((2, 40))
    x[4], y[4] = 4, 6
    both = intervals(ermine, ermine.write_table(x=x, y=y), "--delete", 5)
    whole = intervals(ermine, "data.csv")
    rest = intervals(ermine, ermine.write_table(x=np.delete(x, 4), y=np.delete(y, 4)))
    for name in ("debiased", "std_error", "lower", "upper", "p_value"):
        assert line(both, "x", name, name + "_without") == pytest.approx(line(whole, "x", name) + line(rest, "x", name))
    assert "with and without row 5" in both.text


@pytest.mark.parametrize("shared", [0, 1])
def test_a_column_that_looks_like_groups_is_named(ermine, shared):
    rng, firm = np.random.default_rng(10), np.repeat(np.arange(40), 8)
    y = shared * rng.standard_normal(40)[firm] + rng.standard_normal(320)
    result = intervals(ermine, ermine.write_table(firm=firm, age=rng.integers(20, 60, 320), y=y))
    assert ("same value of 'firm' have like errors" in result.text) == shared and "'age'" not in result.text


class TestManyFeatures:
    """Classes with four rows for each coefficient, which only the de-biased methods serve."""
    n, d = 320, 80

    def draw(self):
        rng = np.random.default_rng(9)
        X = rng.standard_normal((self.n, self.d))
        return rng, X, draw_labels(rng, "logistic", 1.5 * X[:, 0])

    def test_they_say_what_they_assume(self, ermine):
        _, X, y = self.draw()
        result = intervals(ermine, ermine.write_matrix(X, y=y))
        assert result.summary["infer"]["method"] == "projected" and "They assume independent rows" in result.text
        assert line(result, "v0", "p_holm")[0] < 1e-4 and list(status(result).values()).count("ok") == self.d

    def test_a_rare_dummy_gets_no_interval(self, ermine):
        _, X, y = self.draw()
        X[:, 1] = np.arange(self.n) < 10
        result = intervals(ermine, ermine.write_matrix(X, y=y))
        assert status(result)["v1"] == "rests on few rows" and "rare dummy" in result.notes

    @pytest.mark.parametrize("flag, cause", [("--group", "groups"), ("--weights", "equal weight")])
    def test_groups_and_weights_get_none(self, ermine, flag, cause):
        _, X, y = self.draw()
        result = intervals(ermine, ermine.write_matrix(X, y=y, extra=1 + np.arange(self.n) % 40), flag, "extra")
        assert result.summary["infer"]["method"] == "none" and cause in result.summary["infer"]["refusal"]

    def test_near_copies_get_none(self, ermine):
        rng, X, y = self.draw()
        X = np.r_[X, X + rng.standard_normal(X.shape) / 10]
        result = intervals(ermine, ermine.write_matrix(X, y=np.r_[y, y]), "--lambda", 0.1)
        assert "near-copies" in result.summary["infer"]["refusal"]

    def test_unequal_spread_gets_none(self, ermine):
        rng, X, _ = self.draw()
        y = X[:, 0] + X[:, 1] * rng.standard_normal(self.n)
        result = intervals(ermine, ermine.write_matrix(X, y=y), "infer.method=projected")
        assert status(result)["v1"] == "unequal spread" and status(result)["v0"] == "ok"


@pytest.mark.parametrize("name, target, flags, coefficient, expected", [
    ("colon", "status", [], "rx=Lev+5FU", {"debiased": -0.458336, "std_error": 0.17008, "p_value": 0.00723898}),
    ("petersen", "y", ["--features", "x", "--group", "firm"], "x", {"debiased": 1.03483, "std_error": 0.0507651}),
    ("guns", "lv", ["--categorical", "state,year", "--group", "state"], "law=yes",
     {"debiased": -0.0279936, "std_error": 0.0434951, "p_value": 0.524166})])
def test_published_studies(ermine, name, target, flags, coefficient, expected):
    result = intervals(ermine, real_data(f"studies/{name}.csv"), *flags, target=target)
    assert line(result, coefficient, *expected) == pytest.approx(list(expected.values()), rel=1e-5)
    assert coefficient in result.text.split("unpenalised fit")[1]
