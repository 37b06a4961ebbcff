"""What an audit says of labels, signs, leaks and the model's worth: where there is something to say, and where not."""
import numpy as np
import pandas
import pytest
from scipy.optimize import minimize
from scipy.special import expit, xlogy

from runner import Table, real_data


def audit(ermine, path, *flags, target="y"):
    return ermine.command("audit", path, "--target", target, "figures=none", *flags)


@pytest.mark.parametrize("loss", ["logistic", "poisson", "square"])
def test_a_rare_outcome_is_no_wrong_label(ermine, loss):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((800, 2))
    y = rng.poisson(0.05 * np.exp(X[:, 0] / 3))
    result = audit(ermine, ermine.write_matrix(X, y=np.minimum(y, 1) if loss == "logistic" else y), "--loss", loss)
    assert result.summary["diagnose"]["doubtful_labels"] == 0 and "no sign of wrong labels" in result.text
    assert not result.samples("doubtful").any() and y[np.argmax(result.samples("suspicion"))] > 0


@pytest.mark.parametrize("loss", ["square", "poisson"])
def test_a_wrong_quantity_is_found_where_the_spread_is_small(ermine, loss):
    rng = np.random.default_rng(1)
    x = np.linspace(-2, 2, 400)
    y = rng.poisson(np.exp(2 + 1.5 * x)) if loss == "poisson" else x + np.exp(x) * rng.standard_normal(400)
    y[40] += 20 if loss == "poisson" else 4  # less than the sound errors at the other end
    result = audit(ermine, ermine.write_table(x=x, y=y), "--loss", loss)
    assert list(np.flatnonzero(result.samples("doubtful"))) == [40] and result.samples("wrong_probability")[40] > 0.9
    assert "1 label behaves like a wrong one" in result.text


def test_a_great_weight_does_not_make_a_label_wrong(ermine):
    rng = np.random.default_rng(13)
    X, y = rng.standard_normal((120, 2)), rng.standard_normal(120)
    y[0] = 1.5
    result = audit(ermine, ermine.write_matrix(X, w=[1000] + [1] * 119, y=y), "--weights", "w")
    assert result.summary["diagnose"]["doubtful_labels"] == result.summary["tune"]["rows_set_aside"] == 0


@pytest.mark.parametrize("loss", ["square", "pseudo_huber"])
@pytest.mark.parametrize("odd_label", [2.5, 9])
def test_labels_that_are_all_but_constant_can_be_audited(ermine, loss, odd_label):
    X = np.random.default_rng(14).standard_normal((40, 3))
    result = audit(ermine, ermine.write_matrix(X, y=[odd_label] + [2.5] * 39), "--loss", loss)
    assert not result.summary["diagnose"]["clearly_better"]


def test_the_chance_of_a_wrong_class_follows_its_formula(ermine):
    rng = np.random.default_rng(2)
    X = rng.standard_normal((1000, 3))
    y = (rng.random(1000) < expit(6 * X[:, 0] - 2)) ^ (rng.random(1000) < 0.06)
    samples = audit(ermine, ermine.write_matrix(X, y=1 * y)).samples
    z, sign, share = samples("loo_prediction"), samples("label"), np.where(y, y.mean(), 1 - y.mean())

    def parts(a, b, eps):
        clean = expit(sign * (a * z + b))
        return clean, (1 - eps) * clean + eps * share

    best = minimize(lambda at: -np.log(parts(*at)[1]).sum(), [1, 0, 0.1], bounds=[(0, 50), (-9, 9), (1e-6, 0.9)],
                    tol=1e-13).x
    clean, probability = parts(*best)
    np.testing.assert_allclose(samples("wrong_probability"), best[2] * share * (1 - clean) / probability, atol=2e-3)
    assert list(samples("doubtful")) == list(samples("wrong_probability") > 0.5) and samples("doubtful").sum() > 30


def test_a_weak_score_with_a_step_in_it_does_not_make_half_the_labels_wrong(ermine):
    rng = np.random.default_rng(10)
    x = rng.standard_normal(4000)
    result = audit(ermine, ermine.write_table(x=x, y=1 * (rng.random(4000) < np.where(x > 0, 0.62, 0.38))))
    assert result.summary["diagnose"]["doubtful_labels"] == 0


def test_flipped_spam_labels_are_flagged(ermine):
    spam, shares = pandas.read_csv(real_data("spam.csv.gz")), []
    for seed in range(3):
        flipped = np.random.default_rng(seed).permutation(len(spam)) < 0.05 * len(spam)
        spam.assign(type=(spam["type"] == "spam") ^ flipped).to_csv(ermine.folder / "spam.csv", index=False)
        shares.append(audit(ermine, "spam.csv", target="type").samples("doubtful")[flipped].mean())
    print("shares of the flipped labels that are flagged:", shares)
    assert np.mean(shares) >= 0.6


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_coefficient_that_goes_to_zero_does_not_change_sign(ermine, penalty):
    rng = np.random.default_rng(3)
    x = rng.standard_normal(150)
    y = 1 * (rng.random(150) < expit(2 * x))
    result = audit(ermine, ermine.write_matrix(np.c_[np.eye(150)[:, :30], x], y=y), "--penalty", penalty, "--lambda",
                   0.01)
    assert result.summary["diagnose"]["fragile_signs"] == 0


def test_every_change_of_sign_is_counted(ermine):
    rng = np.random.default_rng(4)
    X = rng.standard_normal((60, 25))
    result = audit(ermine, ermine.write_matrix(X, y=X[:, 0] + rng.standard_normal(60)), "--changes", "all")
    after = np.array([result.table("changes")(f"change_v{j}") for j in range(25)]).T + result.estimates[1:]
    assert result.summary["diagnose"]["fragile_signs"] == np.any(after * result.estimates[1:] < 0, axis=0).sum() > 3


def test_a_level_near_the_middle_of_its_category_has_no_sign_to_change(ermine):
    level = np.repeat([0, 1, 2], 20)
    noise = np.tile(np.random.default_rng(11).standard_normal(20), 3)
    y = level + noise + (level == 1) / 999
    result = audit(ermine, ermine.write_table(size=np.array(["s", "m", "l"])[level], y=y))
    assert result.summary["diagnose"]["fragile_signs"] == 0 and "from the category's middle" in result.text


def test_a_table_of_counts_gets_no_verdict_on_single_cases(ermine):
    ermine.write_table(a=[0, 0, 1, 1] * 2, b=[0, 1] * 4, y=[0] * 4 + [1] * 4, n=[90, 70, 30, 10, 12, 33, 71, 95])
    text = audit(ermine, "data.csv", "--weights", "n").text
    assert "counts of 411 cases" in text and "ignores the features" not in text


def leaky_table(kind):
    rng, n = np.random.default_rng(5), 120
    a, b, c = np.round(rng.uniform(10, 90, (3, n)), 2)
    won = rng.random(n) < 0.4
    stage = np.where(won, rng.choice(["paid", "signed"], n), rng.choice(["lost", "open", "void"], n))
    return {"a": a, "b": b, "c": c, **{
        "total": {"y": a + b}, "copy": {"y": 2.54 * c}, "rounded": {"y": np.round(a / 3 + b / 7, 2)},
        "typo": {"y": a + b + 30 * (np.arange(n) == 7)}, "threshold": {"y": 1 * (c > 50)},
        "words": {"stage": stage, "y": 1 * won}, "sum above": {"y": 1 * (a + b > 100)},
        "good model": {"y": a + b + rng.standard_normal(n)}, "good classes": {"y": 1 * (c + rng.normal(0, 9, n) > 50)},
    }[kind]}


@pytest.mark.parametrize("kind, columns, ranked", [
    ("total", ["a", "b"], False), ("copy", ["c"], False), ("rounded", ["a", "b"], True), ("typo", ["a", "b"], True),
    ("threshold", ["c"], False), ("words", ["stage"], False), ("sum above", ["a", "b"], False),
    ("good model", [], True), ("good classes", [], True)])
def test_columns_that_give_the_label_away_are_named(ermine, kind, columns, ranked):
    result = audit(ermine, ermine.write_table(**leaky_table(kind)))
    assert result.summary["leaks"]["columns"] == columns and ("the label away" in result.text) == bool(columns)
    assert ("Rows that move" in result.text) == ("look most wrong" in result.text) == ranked
    assert "weaker ones" not in result.notes
    assert list(np.flatnonzero(result.samples("doubtful"))) == ([7] if kind == "typo" else [])


@pytest.mark.parametrize("classes", [False, True])
def test_noise_in_many_columns_is_no_leak_and_no_gain(ermine, classes):
    claims = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        y = rng.permutation(16) % 2 if classes else rng.standard_normal(16)
        result = audit(ermine, ermine.write_matrix(rng.standard_normal((16, 500)), y=y))
        assert result.summary["leaks"]["columns"] == []
        claims += result.summary["diagnose"]["clearly_better"]
    assert claims <= 1


def test_groups_are_left_out_whole_in_tuning_and_in_the_headline(ermine):
    # Each patient's rows are nearly alike, and the label belongs to the patient: there is nothing to learn.
    rng = np.random.default_rng(6)
    patient = np.repeat(np.arange(12), 10)
    X = rng.standard_normal((12, 20))[patient] + rng.standard_normal((120, 20)) / 20
    y = rng.standard_normal(12)[patient] + rng.standard_normal(120) / 20
    result = audit(ermine, ermine.write_matrix(X, patient=patient, y=y), "--group", "patient")
    Z, strength, errors = X / X.std(axis=0), result.summary["tune"]["lambda"], []
    for own in patient == np.arange(12)[:, None]:
        centre, mean = Z[~own].mean(axis=0), y[~own].mean()
        A = Z[~own] - centre
        w = np.linalg.solve(A.T @ A / 110 + strength * np.eye(20), A.T @ y[~own] / 110)
        errors.append([np.mean((y[own] - mean - (Z[own] - centre) @ w) ** 2), np.mean((y[own] - mean) ** 2)])
    diagnosis = result.summary["diagnose"]
    assert [diagnosis["test_error"], diagnosis["baseline_error"]] == pytest.approx(np.mean(errors, axis=0))
    assert result.summary["tune"]["score"] == pytest.approx(result.summary["delete"]["test_error"])
    assert not diagnosis["clearly_better"] and "12 groups left out in turn" in result.text
    assert audit(ermine, "data.csv", "--drop", "patient").summary["diagnose"]["clearly_better"]


def test_groups_of_test_rows_are_no_more_evidence_than_one_row_each(ermine):
    rng = np.random.default_rng(12)
    patient = np.repeat(np.arange(24), 40)
    X = rng.standard_normal((24, 3))[patient] + rng.standard_normal((960, 3)) / 20
    y = rng.standard_normal(24)[patient] + rng.standard_normal(960) / 20
    path = ermine.write_matrix(X, patient=patient, y=y)
    result = audit(ermine, path, "--group", "patient", "--holdout", 0.3, "--lambda", 0.1)
    assert np.nanmax(np.abs(result.samples("influence") / result.samples("influence_se"))) > 6
    assert result.summary["loo"]["helpful_rows"] == result.summary["loo"]["harmful_rows"] == 0


def test_groups_of_one_row_give_the_weighted_leave_one_out_error(ermine):
    rng = np.random.default_rng(7)
    x, weights = rng.standard_normal(40), np.repeat([50, 1], 20)
    y = x + rng.standard_normal(40) / np.sqrt(weights)
    summary = audit(ermine, ermine.write_table(x=x, g=range(40), w=weights, y=y), "--weights", "w", "--group",
                    "g").summary
    assert summary["delete"]["test_error"] == pytest.approx(summary["loo"]["test_error"])


def test_counts_are_judged_by_deviance_and_shown_as_counts(ermine):
    rng = np.random.default_rng(8)
    x = rng.standard_normal(80)
    y = rng.poisson(np.exp(3 + x / 3))
    result = audit(ermine, ermine.write_table(x=x, y=y), "--loss", "poisson")
    means = result.samples("loo_response")
    assert means == pytest.approx(np.exp(result.samples("loo_prediction")))
    deviance = np.mean(2 * (xlogy(y, y / means) - y + means))
    assert result.summary["loo"]["test_error"] == pytest.approx(deviance)
    assert f"{100 * (1 - deviance / result.summary['diagnose']['baseline_error']):.0f}% lower" in result.text
    assert f" {means[np.argmax(result.samples('suspicion'))]:.4g} " in result.text
    assert "% lower" not in audit(ermine, "data.csv", "--loss", "poisson", "--metric", "loss").text


def test_insurance_rates(ermine):
    table = Table(real_data("studies/insurance.csv"))
    path = ermine.write_table(**{name: table[name] for name in ("District", "Group", "Age", "Holders")},
                              y=table("Claims") / table("Holders"))
    result = audit(ermine, path, "--loss", "poisson", "--weights", "Holders", "--categorical", "District")
    diagnosis = result.summary["diagnose"]
    assert 1 - diagnosis["test_error"] / diagnosis["baseline_error"] == pytest.approx(0.72, abs=0.02)
    assert diagnosis["doubtful_labels"] == 0


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
def test_classical_measures_of_classes_and_counts_use_exact_deletions(ermine, loss):
    rng, n = np.random.default_rng(9), 40
    X, weights = rng.standard_normal((n, 2)) * [1, 20] + 3, rng.integers(1, 4, n)
    A, mean = np.c_[np.ones(n), X], expit if loss == "logistic" else np.exp
    y = 1.0 * (rng.random(n) < expit(X[:, 0] - 3)) if loss == "logistic" else rng.poisson(np.exp(X[:, 0] / 3))

    def curvatures(w):
        return mean(A @ w) * (1 - mean(A @ w) if loss == "logistic" else 1)

    def deviances(w):
        m = mean(A @ w)
        return 2 * (xlogy(y, y / m) + (xlogy(1 - y, (1 - y) / (1 - m)) if loss == "logistic" else m - y))

    def refit(weights):
        w = np.zeros(3)
        for _ in range(40):
            w += np.linalg.solve(A.T @ (A * (weights * curvatures(w))[:, None]), A.T @ (weights * (y - mean(A @ w))))
        return w

    table = audit(ermine, ermine.write_matrix(X, w=weights, y=y), "--loss", loss, "--penalty", "none", "--weights",
                  "w").table("classical")
    w = refit(weights)
    hessian = A.T @ (A * (weights * curvatures(w))[:, None])
    inverse, signs = np.linalg.inv(hessian), np.sign(y - mean(A @ w))
    for i in range(n):
        others = weights * (np.arange(n) != i)
        change, reach = refit(others) - w, A[i] @ inverse @ A[i]
        hat = weights[i] * curvatures(w)[i] * reach
        expected = {"hat": hat, "rstandard": signs[i] * np.sqrt(weights[i] * deviances(w)[i] / (1 - hat)),
                    "rstudent": signs[i] * np.sqrt(weights @ deviances(w) - others @ deviances(w + change)),
                    "dffits": -A[i] @ change / np.sqrt(reach), "cooks_distance": change @ hessian @ change / 3,
                    "dfbetas_(intercept)": -change[0] / np.sqrt(inverse[0, 0]),
                    "dfbetas_v1": -change[2] / np.sqrt(inverse[2, 2])}
        assert {name: table(name)[i] for name in expected} == pytest.approx(expected, rel=1e-5, abs=1e-6)
