import numpy as np
import pytest

from runner import BUILD, FULL, ROOT, real_data

POOL = "{design: {name: gaussian, d: 20, n: 800}, loss: logistic, penalty: ridge, steps: [{select: {budget: 60}}]}"


def suggest(ermine, *flags):
    return ermine.command("suggest", "data.csv", "--target", "y", *flags)


def test_rules_beat_random_and_the_oracle_beats_them(ermine):
    rules = "[random, margin, error_reduction, loss_reduction, expected_dfbeta, mean_influence, least_known, oracle]"
    means = ermine.run(POOL, "replicates=12", f"sweep={{select.selector: {rules}}}", "--plugin-path",
                       BUILD / "plugins").table("means")
    gains, errors = means("select.gain"), means("select.gain_se")
    assert abs(gains[0]) < 3 * errors[0] and np.all(gains[1:-1] > 2 * errors[1:-1]) and gains[-1] == gains.max()
    assert len(set(means["select.random_test_error"])) == 1 and not means("select.gain_at.10").any()


def test_regression_gets_the_rules_that_suit_it(ermine):
    regression = ["loss=square", "design.link=linear", "design.noise=gaussian", "penalty.lambda=0.01"]
    assert "two classes" in ermine.refuses(POOL, *regression, "select.selector=margin")
    assert ermine.run(POOL, *regression, "replicates=12", "select.batch=5").table("means")("select.gain")[0] > 0.1


def test_a_batch_holds_no_near_copies(ermine):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.standard_normal((40, 8)), 4, axis=0) + 0.01 * rng.standard_normal((160, 8))
    ermine.write_matrix(X, y=[int(x[0] > 0) if k % 20 == 0 else "" for k, x in enumerate(X)])
    for selector in ("margin", "error_reduction"):
        rows = suggest(ermine, "--selector", selector).table("suggestions")("row")
        assert len(set((rows - 1) // 4)) == 10


def test_identical_rows_short_batches_and_one_class(ermine):
    ermine.write_table(id=list("abcdefgh"), x=[-1, 1] + [0.2] * 6, y=["no", "yes"] + [""] * 6)
    three, again = (suggest(ermine, "--batch", 3).table("suggestions") for _ in range(2))
    assert three == again and len(set(three["id"]) & set("cdefgh")) == 3 and "boundary" in three["reason"][0]
    assert len({tuple(suggest(ermine, "--batch", 3, "--seed", k).table("suggestions")["id"]) for k in range(4)}) > 1
    ten = suggest(ermine, "--batch", 10)
    assert sorted(ten.table("suggestions")["id"]) == list("cdefgh") and "short" in ten.notes
    for known in (["yes", "yes"], [1, 1], ["", ""]):
        ermine.write_table(x=range(8), y=known + [""] * 6)
        assert "until both classes are seen" in suggest(ermine).text
    assert "simulation" in ermine("suggest", "data.csv", "--target", "y", "--selector", "oracle", code=2).stderr


def test_suggest_is_run_again_as_labels_arrive(ermine):
    X = np.random.default_rng(1).standard_normal((60, 90))
    labels = [""] * 60
    for turn in range(1, 8):
        ermine.write_matrix(X, y=labels)
        ermine("suggest", "data.csv", "--target", "y")
        for line in (ermine.folder / f"results/data_suggest_{turn}/suggestions.csv").read_text().splitlines()[1:]:
            row = int(line.split(",")[0]) - 1
            assert labels[row] == ""
            labels[row] = "up" if X[row, 0] > 0 else "down"
    assert "" not in labels


@pytest.mark.large
def test_margin_stops_helping_when_labels_are_scarce(ermine):
    means = ermine.run(ROOT / "experiments/margin_scarce_labels.yaml", "design.d=200", "replicates=10",
                       "select.start=5", "sweep={select.budget: [10, 400]}").table("means")
    assert abs(means("select.gain")[0]) < 0.01 and means("select.gain")[1] > 5 * means("select.gain_se")[1]


@pytest.mark.large
def test_choosing_among_labelled_rows(ermine):
    result = ermine.run(ROOT / "experiments/subsample.yaml")
    means = result.table("means")
    # Dropping harmful rows needs more validation rows than rows to choose from.
    ample = ermine.run(ROOT / "experiments/subsample.yaml", "subsample.validation=0.8", "subsample.fractions=0.9")
    assert ample.table("means")("subsample.harmful.0.9") < ample.table("means")("subsample.random.0.9") - 0.02
    assert means("subsample.dfbeta.0.2") < means("subsample.random.0.2")
    weights = result.table("cells/1/kept")("dfbeta_0.3")
    assert np.count_nonzero(weights) == pytest.approx(450, rel=0.15) and weights.sum() == pytest.approx(1500, rel=0.2)


def test_on_gaussian_rows_the_disputed_points_matter_most(ermine):
    plane = ermine.run(POOL, "design.d=100", "design.n=200", "steps=plane").summary["plane"]
    assert plane["most_helpful_disputed_share"] > 2 * plane["disputed_share"]


@pytest.mark.skipif(not FULL, reason="part of ./dev verify")
def test_error_reduction_never_loses_to_margin_and_wins_on_digits(ermine):
    real_data("spam.csv.gz")
    table = ermine.run(ROOT / "experiments/selector_quality.yaml").table("results")
    errors = np.array([table(f"select.error_at.{labels}") for labels in (30, 100, 200)]).reshape(3, 6, 2, 40)
    differences = (errors[:, :, 0] - errors[:, :, 1]).mean(axis=2)
    assert differences.max() <= 0.01 and differences[0, 2] <= -0.015
