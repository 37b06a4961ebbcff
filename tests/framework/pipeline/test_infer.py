import numpy as np
import pytest
from scipy import stats

from runner import BUILD, FULL, ROOT, on_file, ridge

TABLES = ROOT / "experiments/bsz_tables.yaml"


def assert_level(means, least=0.935, most=0.965):
    for name in ("infer.coverage_zero", "infer.coverage_nonzero"):
        assert np.all((means(name) >= least) & (means(name) <= most)), means(name)


@pytest.mark.parametrize("overrides", [[], ["infer.method=auto"],
                                       ["infer.method=projected", "design.n=400", "design.d=200"]], ids=str)
@pytest.mark.large
def test_the_papers_eight_settings(ermine, overrides):
    means = ermine.run(TABLES, f"replicates={1000 if FULL else 150}", *overrides).table("means")
    assert_level(means)
    for score in ("z_score", "xi"):
        assert np.abs(means(f"pooled.{score}_mean")).max() < 0.1
        assert np.abs(means(f"pooled.{score}_sd") - 1).max() < 0.07
    if not overrides:
        assert means("infer.trace") == pytest.approx(means("infer.n_hat") - means("infer.df"))


@pytest.mark.large
def test_the_default_holds_on_heavy_tailed_rows_where_the_published_form_fails(ermine):
    spec = ROOT / "experiments/coverage_synthetic.yaml"
    settings = ["design.covariance=identity", "design.scale={name: student, dof: 3}", "design.noise=gaussian"]
    assert_level(ermine.run(spec, *settings, "infer.method=auto").table("means"))
    assert ermine.run(spec, *settings, "infer.method=published").table("means")("infer.coverage_nonzero") < 0.85


@pytest.mark.large
def test_direction_intervals_for_two_classes(ermine):
    assert_level(ermine.run(ROOT / "experiments/coverage_classes.yaml", "design.scale=discrete").table("means"))


def test_heavy_tailed_features_get_tests_only(ermine):
    rng = np.random.default_rng(3)
    X = rng.standard_normal((800, 100))
    X[:, 0] = rng.lognormal(0, 2, 800)
    result = ermine.run(on_file(ermine.write_matrix(X, y=X[:, 1] > rng.standard_normal(800)), "y", "logistic",
                                ridge(0.1), steps=["infer"]))
    table = result.table("coefficients")
    assert np.isnan(table("lower")).all() and np.isfinite(table("p_value")).sum() > 20 and "tests only" in result.notes


def test_least_squares_gets_its_t_intervals(ermine):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((12, 4)) * [1, 10, 0.1, 3] + 5
    y = X @ [1, 0, 20, 0.2] + rng.standard_normal(12)
    ermine.write_matrix(X, same=[2] * 12, y=y)
    table = ermine.run(on_file(steps=[{"infer": {"level": 0.9, "method": "projected"}}])).table("coefficients")
    A = np.c_[np.ones(12), X]
    w, rss = np.linalg.lstsq(A, y, rcond=None)[:2]
    errors = np.sqrt(np.diag(np.linalg.inv(A.T @ A)) * rss / 7)[1:]
    p = 2 * stats.t.sf(np.abs(w[1:] / errors), 7)
    ranks = stats.rankdata(p)
    expected = {"upper": w[1:] + stats.t.ppf(0.95, 7) * errors, "p_value": p,
                "p_holm": [min(1, max(((5 - ranks) * p)[ranks <= rank])) for rank in ranks],
                "p_bh": [min((4 * p / ranks)[ranks >= rank]) for rank in ranks]}
    for name, values in expected.items():
        np.testing.assert_allclose(table(name), [np.nan, *values, np.nan], rtol=1e-8, err_msg=name)


def test_a_wide_file_needs_its_covariance(ermine):
    rng = np.random.default_rng(1)
    X = 3 * rng.standard_normal((60, 80))
    ermine.write_matrix(X, y=X[:, 0] + rng.standard_normal(60))
    spec = on_file(penalty="lasso", steps=["infer"])
    refused = ermine.run(spec)
    assert refused.summary["infer"]["method"] == "none" and "covariance" in refused.text
    assert set(refused.table("coefficients")["lower"]) == {""}
    np.save(ermine.folder / "sigma.npy", 9 * np.eye(80))
    for override in ("design.covariance=sigma.npy", "infer.method=nodewise"):
        table = ermine.run(spec, override).table("coefficients")
        assert table("debiased")[1] == pytest.approx(1, abs=0.2) and table("p_holm")[1] < 1e-6


@pytest.mark.parametrize("penalty", [ridge(0.1), "none"])
def test_repeated_rows_do_not_narrow_intervals(ermine, penalty):
    rng = np.random.default_rng(2)
    X, y = rng.standard_normal((80, 10)), rng.standard_normal(80)
    ermine.write_matrix(X, y=y)
    ermine.write_matrix(np.r_[X, X], "twice.csv", y=np.r_[y, y])
    once, twice = (ermine.run(on_file(name, penalty=penalty, steps=["infer"])) for name in ("data.csv", "twice.csv"))
    np.testing.assert_allclose(twice.table("coefficients")("upper"), once.table("coefficients")("upper"), atol=1e-7)
    assert twice.summary["infer"]["repeated_rows"] == 80


def test_the_risk_estimate_tracks_the_test_error(ermine):
    means = ermine.run(ROOT / "experiments/bsz_square_loss.yaml", "replicates=60").table("means")
    assert means("infer.risk") == pytest.approx(means("fit.test_error"), rel=0.08)


def test_equal_columns_under_the_lasso(ermine):
    ermine.write_table(a=[-1, 0, 1], b=[-1, 0, 1], y=[-2, 0, 2])
    result = ermine.run(on_file(penalty={"name": "lasso", "lambda": 0.1}, standardize=False))
    assert result.estimates[1:].sum() == pytest.approx(1.85)
    assert "not unique" in result.notes and result.table("coefficients")["status"][1:] == ["not unique"] * 2


SPARSE = ("{design: {name: gaussian, n: 200, d: 100, link: linear, noise: %s, beta: bernoulli}, loss: huber,"
          " penalty: %s, steps: [tune, loo]}")


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic_net", "group_lasso", "slope", "berhu"])
def test_tuning_finds_a_good_strength_and_later_steps_use_it(ermine, penalty):
    arguments = [SPARSE % ("gaussian", penalty), "tune.method=exact", "--plugin-path", BUILD / "plugins"]
    result = ermine.run(*arguments)
    scores = result.table("tune")("score")
    assert 0 < np.nanargmin(scores) < len(scores) - 1
    assert result.summary["loo"]["test_error"] == pytest.approx(np.nanmin(scores), rel=1e-5)
    assert result.summary["fit"]["test_error"] < 1.3 * np.nanmin(scores)


def test_the_absolute_risk_tunes_better_than_the_squared_under_cauchy_noise(ermine):
    errors = ermine.run(SPARSE % ("cauchy", "lasso"), "steps=tune", "replicates=40",
                        "sweep={tune.criterion: [risk, squared_risk]}").table("means")("fit.excess_test_error")
    assert errors[0] < 0.8 * errors[1]


def test_the_figure_of_intervals_is_free_of_the_features_units(ermine):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((80, 4))
    y = X.sum(axis=1) + rng.standard_normal(80)
    spec = on_file(ermine.write_matrix(X, y=y), steps=["infer"])
    plain = ermine.run(spec, draw=True).folder / "figures/intervals.png"
    ermine.write_matrix(X * [1024, 1, 1, 1], y=y)
    assert (ermine.run(spec, draw=True).folder / "figures/intervals.png").read_bytes() == plain.read_bytes()
