"""How a table happens to be written down must change no conclusion of an audit."""
import numpy as np
import pytest
from scipy.special import expit

from runner import FULL

MODELS = [("square", "ridge"), ("square", "lasso"), ("square", "elastic_net"), ("huber", "ridge"), ("huber", "lasso"),
          ("logistic", "ridge"), ("logistic", "lasso"), ("poisson", "ridge")]
NEW_NAMES = {"east": "zeta", "north": "alpha", "south": "mid", "f": "woman", "m": "man"}


def draw_table(rng, loss):
    n = rng.integers(120, 200)
    table = {"key": [f"k{i}" for i in range(n)], "dose": rng.uniform(1, 9, n), "size": rng.lognormal(0, 0.6, n),
             "noise": rng.standard_normal(n), "region": rng.choice(["east", "north", "south"], n, p=[0.5, 0.3, 0.2]),
             "sex": rng.choice(["f", "m"], n), "site": rng.integers(0, 25, n)}
    signal = (table["dose"] - 5) / 2 + (table["region"] == "north") + (table["sex"] == "m") / 2
    table["y"] = {"logistic": 1.0 * (rng.random(n) < expit(2 * signal)),
                  "poisson": rng.poisson(np.exp(1 + signal / 3))}.get(loss, signal + rng.standard_normal(n))
    if rng.random() < 0.5:
        table["dose"][3] = 9999
    if loss != "logistic" and rng.random() < 0.5:
        table["y"][8] += 40
    return {name: np.array(cells) for name, cells in table.items()}


def rewritten(rng, table, label_unit):
    changed = {**table, "dose": table["dose"] * 453.6, "size": table["size"] * 1.8 + 32, "y": table["y"] * label_unit,
               **{name: np.array([NEW_NAMES[cell] for cell in table[name]]) for name in ("region", "sex")}}
    order = rng.permutation(len(table["y"]))
    return {name: changed[name][order] for name in rng.permutation(list(changed))}


def conclusions(ermine, table, flags, label_unit=1):
    result = ermine.command("audit", ermine.write_table(**table), "--target", "y", "--id", "key", "--intervals",
                            "figures=none", *flags)
    samples, coefficients, diagnosis = result.samples, result.table("coefficients"), result.summary["diagnose"]
    order = np.argsort(samples["id"])
    words = {"doubtful": samples("doubtful")[order].tolist(), "leaks": result.summary["leaks"]["columns"],
             "wild": (result.summary["fit"]["wild_values"], result.summary["tune"]["rows_set_aside"]),
             **{key: diagnosis[key] for key in ("fragile_signs", "clearly_better", "left_out")}}
    numbers = {"loo_prediction": samples("loo_prediction")[order] / label_unit,
               "dfbeta": samples("dfbeta")[order] / label_unit ** 2,
               **{name: samples(name)[order] for name in ("suspicion", "wrong_probability")},
               "gain": (diagnosis["test_error"] or np.inf) / diagnosis["baseline_error"],
               "p_value": [coefficients("p_value")[coefficients["name"].index(name)]
                           for name in ("dose", "size", "noise")]}
    return words, numbers


@pytest.mark.parametrize("seed", range(12 if FULL else 2))
@pytest.mark.parametrize("loss, penalty", MODELS)
def test_order_names_and_units_change_nothing(ermine, loss, penalty, seed):
    rng = np.random.default_rng([seed, MODELS.index((loss, penalty))])
    table, label_unit = draw_table(rng, loss), rng.choice([1e-4, 3700]) if loss in ("square", "huber") else 1
    flags = ["--loss", loss, "--penalty", penalty, "--group" if seed % 2 else "--drop", "site"]
    words, numbers = conclusions(ermine, table, flags)
    other_words, other_numbers = conclusions(ermine, rewritten(rng, table, label_unit), flags, label_unit)
    assert other_words == words
    for name, values in numbers.items():
        np.testing.assert_allclose(other_numbers[name], values, rtol=1e-3, atol=1e-4, err_msg=name)
