import gzip
import html

import numpy as np
import pytest
from scipy.stats import rankdata

from runner import Table, on_file, real_data


def audit(ermine, path, *flags, draw=False):
    return ermine.command("audit", path, *flags, *([] if draw else ["figures=none"]))


def least_squares(ermine, path, target, *flags):
    return audit(ermine, path, "--target", target, "--penalty", "none", *flags)


TARGETS = {"sonar.csv": "Class", "ionosphere.csv": "Class", "spam.csv.gz": "type", "credit_data.csv": "Status",
           "pd_speech.csv.gz": "class", "riboflavin.csv.gz": "y", "ct_slices_first682.csv.gz": "reference",
           "classical/stackloss.csv": "stack.loss", "classical/LifeCycleSavings.csv": "sr",
           "classical/anscombe.csv": "y1", "classical/airquality.csv": "Ozone", "classical/vaso.csv": "Y",
           "classical/hbk.csv": "Y", "classical/starsCYG.csv": "log.light", "nist/Norris.csv": "y",
           "nist/Longley.csv": "y", "nist/Filip.csv": "y", "pneumoniamnist_balanced.npz": "test_labels"}


@pytest.mark.parametrize("name", TARGETS)
def test_the_target_is_all_that_it_takes(ermine, name):
    result = audit(ermine, real_data(name), "--target", TARGETS[name])
    assert result.summary["loo"]["max_inexactness"] < 1e-6 and result.summary["loo"]["undefined_rows"] == 0
    assert result.summary["loo"]["test_error"] < 1.2 * result.summary["diagnose"]["baseline_error"]
    assert all(part in result.text for part in ("so the loss is", "Tuned", "look most wrong", "move the coefficients"))
    assert not {"patientId", "country", "sample"} & set(result.table("coefficients")["name"])


def test_the_saved_spec_repeats_an_audit(ermine):
    first = audit(ermine, real_data("classical/vaso.csv"), "--target", "Y", "--holdout", 0.2)
    assert ermine.run(first.folder / "spec.yaml").samples == first.samples


def test_classical_measures_follow_their_definitions(ermine):
    rng, n = np.random.default_rng(0), 15
    X, y, weights = rng.standard_normal((n, 2)) * [1, 30] + 4, rng.standard_normal(n), rng.uniform(0.3, 3, n)
    result = least_squares(ermine, ermine.write_matrix(X, y=y, w=weights), "y", "--weights", "w", "--changes", "v1")
    A, b = np.c_[np.ones(n), X] * weights[:, None] ** 0.5, y * weights ** 0.5

    def fit(A, b):
        w, rss = np.linalg.lstsq(A, b, rcond=None)[:2]
        return w, rss[0] / (len(b) - 3), np.linalg.inv(A.T @ A)

    w, variance, G = fit(A, b)
    for i in range(n):
        w_i, variance_i, G_i = fit(np.delete(A, i, 0), np.delete(b, i))
        hat, residual = A[i] @ G @ A[i], b[i] - A[i] @ w
        expected = {"hat": hat, "rstandard": residual / (variance * (1 - hat)) ** 0.5,
                    "rstudent": residual / (variance_i * (1 - hat)) ** 0.5,
                    "dffits": A[i] @ (w - w_i) / (variance_i * hat) ** 0.5,
                    "cooks_distance": np.sum((A @ (w - w_i)) ** 2) / (3 * variance),
                    "covratio": np.linalg.det(variance_i * G_i) / np.linalg.det(variance * G),
                    **dict(zip(["dfbetas_(intercept)", "dfbetas_v0", "dfbetas_v1"],
                               (w - w_i) / np.sqrt(variance_i * np.diag(G))))}
        assert {name: result.table("classical")(name)[i] for name in expected} == pytest.approx(expected, rel=1e-9)
        assert result.table("changes")("change_v1")[i] == pytest.approx(w_i[2] - w[2])


def test_the_largest_changes_are_those_of_the_full_table(ermine):
    rng = np.random.default_rng(4)
    X = rng.standard_normal((90, 3)) * [1, 30, 0.1] + 4
    result = audit(ermine, ermine.write_matrix(X, y=rng.random(90) > 0.5), "--target", "y", "--lambda", 0.1,
                   "--changes", "all")
    changes = np.array([result.table("changes")(f"change_{name}") for name in ("(intercept)", "v0", "v1", "v2")])
    rows = np.abs(changes).argmax(axis=1)
    assert list(result.table("coefficients")("without_row")) == list(rows + 1)
    assert result.table("coefficients")("largest_change") == pytest.approx(changes[range(4), rows])
    moved = np.abs(changes[1:].T * X.std(axis=0)).argmax(axis=1)
    assert result.samples["most_moved"] == [f"v{j}" for j in moved]
    assert result.samples("moved_by") == pytest.approx(changes[moved + 1, range(90)])


def test_known_cooks_distances(ermine):
    x = np.arange(1, 11)
    ermine.write_table(x=x, g=(x <= 5) * 1, h=(x > 5) * 1, y=[1, 2, 1, 4, 6, 1, 7, 8, 1, 10])
    result = least_squares(ermine, "data.csv", "y")
    assert result.table("classical")("cooks_distance")[8] == pytest.approx(0.5493493, abs=1e-7)
    assert "combinations of earlier ones: h" in result.notes and "counts the rows" in result.notes
    ermine.write_table(x=range(1, 7), y=[1.1, 1.9, 3.4, 3.8, 5.3, 9], w=[1, 2, 0.5, 3, 1, 0.25])
    cook = least_squares(ermine, "data.csv", "y", "--weights", "w").table("classical")("cooks_distance")
    assert cook[[3, 5]] == pytest.approx([0.8248342, 0.3314721], abs=1e-7)


def test_known_measures_on_classical_data(ermine):
    air = least_squares(ermine, real_data("classical/airquality.csv"), "Ozone", "--features", "Wind,Temp")
    cook = air.table("classical")("cooks_distance")
    assert (len(cook), np.isnan(cook).sum(), np.nanargmax(cook) + 1) == (153, 37, 117)
    assert np.nanmax(cook) == pytest.approx(0.3149572, abs=1e-7)
    stack = least_squares(ermine, real_data("classical/stackloss.csv"), "stack.loss").table("classical")
    assert stack("cooks_distance")[20] == pytest.approx(0.6919999, abs=1e-7)
    savings = least_squares(ermine, real_data("classical/LifeCycleSavings.csv"), "sr").table("classical")
    libya = savings["id"].index("Libya")
    assert [savings("hat")[libya], savings("cooks_distance")[libya]] == pytest.approx([0.5314568, 0.2680704], abs=1e-7)


def test_a_group_shows_what_single_rows_mask(ermine):
    path = real_data("classical/hbk.csv")
    result = least_squares(ermine, path, "Y", "--delete", "1-10")
    assert set(np.argsort(-result.samples("cook"))[:4] + 1) == {11, 12, 13, 14}
    group = result.table("groups")
    assert group("error_left_out") > 5 * group("error_loo")
    assert group("dfbeta") > 20 * result.samples("dfbeta")[:10].sum()
    rest = ermine.run(on_file(path, "Y", design={"rows": ["11-75"]}))
    assert [group(name)[0] for name in group if name.startswith("estimate_")] == pytest.approx(rest.estimates)


def test_each_group_of_a_column_is_deleted(ermine):
    rng = np.random.default_rng(1)
    x, site = rng.standard_normal(30), np.repeat(["a", "b", "07"], 10)
    y = x + 3 * (site == "07") + 0.1 * rng.standard_normal(30)
    groups = least_squares(ermine, ermine.write_table(x=x, site=site, y=y), "y", "--group", "site").table("groups")
    assert groups["group"] == ["a", "b", "07"]
    assert groups("estimate_x")[2] == pytest.approx(np.polyfit(x[:20], y[:20], 1)[0])


def test_the_search_finds_the_rows_that_hold_a_sign(ermine):
    path = real_data("classical/starsCYG.csv")
    result = least_squares(ermine, path, "log.light", "--flip", "log.Te")
    rows, stars = result.table("search")("row").astype(int), Table(path)
    assert len(rows) == 2 and set(rows) < {11, 20, 30, 34}
    slope = np.polyfit(np.delete(stars("log.Te"), rows - 1), np.delete(stars("log.light"), rows - 1), 1)[0]
    assert result.summary["search"]["before"] < 0 < result.summary["search"]["after"] == pytest.approx(slope)


def test_the_search_finds_corrupted_rows_by_the_test_error(ermine):
    rng = np.random.default_rng(2)
    X = rng.standard_normal((700, 10))
    y = X.sum(axis=1) + 0.3 * rng.standard_normal(700) + 15 * (np.arange(700) < 6)
    ermine.write_matrix(X[200:], "test.csv", y=y[200:])
    result = audit(ermine, ermine.write_matrix(X[:200], y=y[:200]), "--target", "y", "--test", "test.csv", "--prune", 8,
                   "--lambda", 1e-3)
    assert set(range(1, 7)) <= set(result.table("search")("row"))
    assert result.samples["verdict"][:6].count("harmful") >= 4
    assert set(np.argsort(-result.samples("suspicion"))[:6]) == set(range(6))


def test_repeats_and_bad_scaling_are_named(ermine):
    X = np.random.default_rng(8).standard_normal((30, 3)) * [1, 1e7, 1]
    ermine.write_matrix(np.r_[X, X[:4]][:, :2], y=np.r_[X, X[:4]][:, 2])
    notes = audit(ermine, "data.csv", "--target", "y", "standardize=false").notes
    assert "4 rows" in notes and "repeat" in notes and "scales" in notes


def test_users_text_stays_text(ermine):
    name = "a`touch ran`\"b'<i>_x%s"
    rng = np.random.default_rng(3)
    ermine.write_table(**{name: rng.standard_normal(60), "id": ["=1+1", *range(59)], "y": rng.standard_normal(60)})
    result = audit(ermine, "data.csv", "--target", "y", "--flip", name, "infer.level=0.9", draw=True)
    page = (result.folder / "report.html").read_text()
    assert not list(ermine.folder.rglob("ran")) and "<i>" not in page and name in html.unescape(page)
    for figure in ("intervals", "search"):
        assert name in html.unescape((result.folder / f"figures/{figure}.svg").read_text())
    assert result.samples["id"][0] == "'=1+1"


def area_under_curve(scores, flipped):
    return (rankdata(scores)[flipped].mean() - (flipped.sum() + 1) / 2) / (~flipped).sum()


@pytest.mark.large
def test_flipped_labels_are_found(ermine):
    images = np.frombuffer(gzip.decompress(real_data("mnist/t10k-images-idx3-ubyte.gz").read_bytes()), "u1", offset=16)
    digits = np.frombuffer(gzip.decompress(real_data("mnist/t10k-labels-idx1-ubyte.gz").read_bytes()), "u1", offset=8)
    ours, five_fold = [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        rows, flipped = rng.choice(10000, 1000, replace=False), rng.permutation(1000) < 100
        X, y = images.reshape(-1, 784)[rows], (digits[rows] % 2 == 0) ^ flipped
        np.savez(ermine.folder / "digits.npz", x=X, y=y)
        result = audit(ermine, "digits.npz", "--target", "y")
        ours.append(area_under_curve(result.samples("suspicion"), flipped))
        margins = np.empty(1000)
        for first in range(0, 1000, 200):
            strength = result.summary["tune"]["lambda"]
            w = ermine.run(result.folder / "spec.yaml", "steps=fit", f"penalty.lambda={strength}",
                           f"design.rows={[i + 1 for i in range(1000) if not first <= i < first + 200]}").estimates
            margins[first:first + 200] = w[0] + X[first:first + 200] @ w[1:]
        five_fold.append(area_under_curve(-margins * (2 * y - 1), flipped))
    print(f"mean area under the curve: {np.mean(ours):.4f}; five-fold: {np.mean(five_fold):.4f}")
    assert np.mean(ours) >= max(0.93, np.mean(five_fold))


def test_images_with_their_label_file(ermine):
    result = audit(ermine, real_data("mnist/t10k-images-idx3-ubyte.gz"), "--labels",
                   real_data("mnist/t10k-labels-idx1-ubyte.gz"), "--positive", "0,2,4,6,8", "--rows", 600)
    assert result.summary["data"]["positive"] == "0, 2, 4, 6, 8" and result.summary["loo"]["misclassification"] < 0.2


@pytest.mark.parametrize("penalty", ["lasso", "ridge", "slope"])
def test_tuning_goes_on_while_a_strong_signal_gains(ermine, penalty):
    rng = np.random.default_rng(5)
    X = rng.standard_normal((40, 3))
    ermine.write_matrix(X, y=X @ [3, 2, 2] + 1e-3 * rng.standard_normal(40))
    assert audit(ermine, "data.csv", "--target", "y", "--penalty", penalty).summary["loo"]["test_error"] < 3e-6


def test_rounding_and_separation_give_no_findings(ermine):
    X = np.random.default_rng(6).standard_normal((30, 4))
    exact = least_squares(ermine, ermine.write_matrix(X, y=2 * X[:, 0] + 1), "y", "infer.level=0.95")
    assert not exact.samples("dfbeta").any() and "fit is exact" in exact.summary["infer"]["refusal"]
    separated = audit(ermine, ermine.write_matrix(X, y=X[:, 0] > 0), "--target", "y", "--lambda", 1e-6, "steps=infer")
    assert separated.summary["infer"]["method"] == "none"


def test_totals_flags_and_the_baseline(ermine):
    X = np.random.default_rng(7).uniform(1, 2, (20, 3))
    X = np.r_[X, [X.sum(axis=0)]]
    result = audit(ermine, ermine.write_matrix(X), "--target", "v0", "--penalty", "lasso", "--lambda", 10)
    assert result.samples["status"][-2:] == ["ok", "totals row"]
    assert result.summary["diagnose"]["baseline_error"] == pytest.approx(result.summary["loo"]["test_error"])
    assert "search" in audit(ermine, "data.csv", "--target", "v0", "--flip", "v1", "steps=loo").summary
