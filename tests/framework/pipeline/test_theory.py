import numpy as np
import pytest

from runner import BUILD, ROOT, on_file, ridge

POINT = "{design: {name: gaussian, alpha: 2}, loss: logistic, penalty: {name: ridge, lambda: 0.05}, steps: [theory]}"


def test_theory_alone_draws_no_data(ermine):
    result = ermine.run(POINT, "theory.z=[0, 0.2+0.1i, [0.2, -0.1], -1e6]", "theory.orders=[2, 3]",
                        "theory.margins=[0, 2]", "theory.true_margins=[1]")
    theory = result.summary["theory"]
    assert not (result.folder / "samples.csv").exists()
    assert theory["Q1"][0] == pytest.approx([35.06115, 14.99466], rel=1e-6)
    assert theory["influence_mean_given_margin"]["2"] == pytest.approx(-0.06271644, rel=1e-6)
    np.testing.assert_allclose(theory["contour"]["Q2"], theory["Q2"], rtol=1e-9)
    assert theory["accuracy"] < 1e-6 and theory["influence_law_accuracy"] < 1e-3 and "Q3" in theory

    resolvent = result.table("resolvent")
    assert resolvent("Omega_11_re")[0] == pytest.approx(theory["Q1"][0][0])
    assert resolvent("V_im")[1] == pytest.approx(-resolvent("V_im")[2]) and resolvent("V_im")[1] > 0
    assert 1e6 * resolvent("Omega_12_re")[3] == pytest.approx(theory["m"], rel=1e-5)
    spectrum = result.table("spectrum")
    middles, shares = (spectrum("x")[1:] + spectrum("x")[:-1]) / 2, np.diff(spectrum("cdf"))
    assert shares @ (1 / middles) / 2 == pytest.approx(theory["V1"], rel=1e-3)

    laws = result.table("laws")
    both = (np.array(laws["quantity"]) == "influence") & (laws("margin") == 2) & (laws("true_margin") == 1)
    median = np.interp(0.5, laws("cdf")[both], laws("x")[both])  # given both margins, this law is Gaussian
    assert median == pytest.approx(theory["influence_mean_given_both_margins"]["2/1"], abs=1e-4)


@pytest.mark.parametrize("overrides, code, reason", [
    (["penalty=none"], 1, "separable at any alpha"),
    (["penalty=none", "design.link=logistic"], 1, "threshold 0.4"),
    (["penalty=none", "design.alpha=0.5"], 1, "alpha is above 1"),
    (["loss=square", "design.link=linear", "design.noise=cauchy"], 1, "infinite variance"),
    (["intercept=true"], 2, "outside the theory"),
    (["design.covariance=ar1"], 2, "outside the theory"),
    (["design.beta=bernoulli"], 2, "length of beta"),
])
def test_it_says_why_there_is_no_theory(ermine, overrides, code, reason):
    assert reason in ermine.refuses(POINT, *overrides, code=code)


@pytest.mark.parametrize("overrides", [
    ["design.noise={name: flip, probability: 0.1}"],
    ["design.name=elliptical", "design.link=logistic", "metric=log_loss"],
    ["loss=huber", "design.link=linear", "design.noise=cauchy", "penalty.lambda=0.3"],
    ["loss=square", "design.name=elliptical", "design.link=linear", "design.noise={name: student, dof: 8}"],
    ["loss=poisson", "design.link=poisson", "penalty.lambda=0.5"],
    ["loss=log_cosh", "design={name: saturating, alpha: 0.7, d: 400}", "--plugin-path", BUILD / "plugins"],
], ids=lambda overrides: overrides[0])
@pytest.mark.large
def test_theory_matches_simulation(ermine, overrides):
    means = ermine.run(POINT, "design.d=300", "steps=[loo, theory]", "replicates=16", *overrides).table("means")
    for quantity in ("influence", "dfbeta", "eigenvalue", "cook"):
        if f"pooled.{quantity}_kolmogorov" in means and "huber" not in overrides[0]:
            assert means(f"pooled.{quantity}_kolmogorov")[0] < 0.03, quantity
    for name in ("Q0_11", "Q1_11", "Q2_12", "V1", "V2"):
        gap, error = means(f"theory.simulated.{name}") - means(f"theory.{name}"), means(f"theory.simulated.{name}_se")
        assert abs(gap) < 4 * error + 5 / 300 * means(f"theory.{name}"), name  # chance, and a bias of order 1 / d
    assert abs(means("loo.influence_mean") - means("theory.influence_mean")) < 4 * means("loo.influence_mean_se")


@pytest.mark.large
def test_figure_one(ermine):
    means = ermine.run(ROOT / "experiments/figure1_left.yaml", "theory.spectrum=false").table("means")
    assert means("pooled.influence_kolmogorov")[0] <= 0.02


def test_a_gaussian_file_meets_its_gaussian_reference(ermine):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((6400, 200))
    np.save(ermine.folder / "x.npy", 5 * X + 3)
    np.save(ermine.folder / "y.npy", 10 * (X.sum(axis=1) / 200 ** 0.5 + 0.35 * rng.standard_normal(6400)) + 40)
    result = ermine.run(on_file("x.npy", None, penalty=ridge(0.1), design={"labels": "y.npy", "holdout": 6000},
                                steps=["loo", "theory"]))
    theory = result.summary["theory"]
    assert (theory["alpha"], theory["reference"]) == (2, "gaussian") and "Gaussian reference" in result.notes
    assert theory["noise_sd"] == pytest.approx(3.5, rel=0.03) and theory["influence_kolmogorov"] < 0.1
