"""How a table's columns become features, and which of its rows are drawn."""
import numpy as np
import pytest

from runner import on_file, ridge


def mixed_table(classes, n=90):
    rng = np.random.default_rng(1)
    site = rng.choice(["north", "south", "east", "west"], n)
    x, dose = rng.standard_normal(n), rng.integers(0, 4, n)
    y = x + (site == "east") + rng.standard_normal(n)
    return {"case": np.array([f"r{i}" for i in range(n)]), "x": x, "dose": dose, "site": site,
            "firm": np.array([f"f{k}" for k in rng.integers(0, 15, n)]),
            "y": np.where(y > 0, "yes", "no") if classes else y}


def disguised(table):
    """The same table with its rows shuffled, its columns reversed, its levels renamed and its units changed."""
    order = np.random.default_rng(2).permutation(len(table["y"]))
    other = {name: table[name][order] for name in reversed(table)}
    other["x"] = 32 + 1.8 * other["x"]
    for name in ("site", "firm"):
        other[name] = np.array([level[::-1] for level in other[name]])
    other["y"] = 1000 * other["y"] + 5 if other["y"].dtype.kind == "f" else np.where(other["y"] == "yes", "a", "b")
    return other


def statuses(ermine, table, loss, **design):
    ermine.write_table(**table)
    samples = ermine.run(on_file(loss=loss, penalty=ridge(1), design={"id": "case", **design}, steps=["fit"])).samples
    return dict(zip(samples["id"], samples["status"]))


@pytest.mark.parametrize("loss", ["square", "logistic"])
@pytest.mark.parametrize("design", [{"holdout": 0.3}, {"rows": 40, "holdout": 10}, {"holdout": 0.3, "group": "firm"}])
def test_the_rows_that_are_drawn_depend_only_on_their_content(ermine, loss, design):
    table = mixed_table(classes=loss == "logistic")
    drawn = statuses(ermine, table, loss, **design)
    assert "held out" in drawn.values()
    assert statuses(ermine, disguised(table), loss, **design) == drawn


def test_whole_groups_are_held_out(ermine):
    table = mixed_table(classes=False)
    held = np.array(list(statuses(ermine, table, "square", holdout=0.3, group="firm").values())) == "held out"
    assert not set(table["firm"][held]) & set(table["firm"][~held])
    assert abs(held.sum() - 27) <= 2


@pytest.mark.parametrize("intercept", [True, False])
def test_under_a_penalty_no_level_is_special(ermine, intercept):
    table = mixed_table(classes=False)
    table["arm"] = np.where(table.pop("dose") > 1, "drug", "placebo")
    spec = on_file(penalty="ridge", design={"drop": "firm"}, intercept=intercept, steps=["tune", "loo"])
    ermine.write_table(**table)
    first = ermine.run(spec)
    renamed = {name: np.char.replace(np.char.replace(table[name], "east", "zone"), "drug", "verum")
               for name in ("site", "arm")}
    ermine.write_table(**{**table, **renamed})
    second = ermine.run(spec)
    assert second.summary["tune"]["lambda"] == pytest.approx(first.summary["tune"]["lambda"], rel=1e-6)
    assert second.samples("loo_prediction") == pytest.approx(first.samples("loo_prediction"), abs=1e-6)
    assert "site=east" in first.table("coefficients")["name"]


@pytest.mark.parametrize("key", ["categorical", "features"])
def test_a_group_can_be_a_feature_too(ermine, key):
    ermine.write_table(state=list("aabbcc"), y=[1, 2, 4, 5, 8, 9])
    result = ermine.run(on_file(design={"group": "state", key: "state"}, steps=["fit"]))
    assert result.estimates == pytest.approx([1.5, 3, 7])
