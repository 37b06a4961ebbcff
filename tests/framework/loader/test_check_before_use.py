"""An outside loss or penalty is checked before it gives any result."""
import numpy as np
import pytest

from runner import BUILD, on_file

PATHS = ["--plugin-path", BUILD / "faulty_plugins", "--plugin-path", BUILD / "plugins"]
WEIGHTED = {"name": "non_negative_lasso", "weights": [0.05, 0.1, 0.1]}


@pytest.fixture(autouse=True)
def table(ermine):
    random = np.random.default_rng(1)
    X = random.standard_normal((60, 3))
    ermine.write_matrix(X, y=np.exp(X @ [0.5, -0.5, 0.3] + random.normal(0, 0.3, 60)))


@pytest.mark.parametrize("part, plugin, check", [
    ("loss", {"name": "wrong_loss", "fault": "slope"}, "slope is the derivative of value"),
    ("loss", {"name": "wrong_loss", "fault": "curvature"}, "curvature is the derivative of slope"),
    ("loss", {"name": "wrong_loss", "fault": "concave"}, "it is convex"),
    ("loss", {"name": "wrong_loss", "fault": "prox"}, "prox is optimal"),
    ("loss", {"name": "awkward_loss", "shape": "absolute"}, "it is differentiable"),
    ("loss", {"name": "awkward_loss", "shape": "false_trait"}, "the trait piecewise_quadratic is not misdeclared"),
    ("penalty", {"name": "wrong_penalty", "fault": "elastic"}, "its elastic weights describe it"),
    ("penalty", {"name": "wrong_penalty", "fault": "scaled"}, "scaled multiplies it"),
    ("penalty", {**WEIGHTED, "prox_factor": 1.1}, "prox is optimal"),
])
def test_a_wrong_plugin_gives_no_results(ermine, part, plugin, check):
    message = ermine.refuses(on_file(**{"penalty": "ridge", part: plugin}), *PATHS)
    assert f"'{plugin['name']}' would give wrong results" in message and f"'{check}'" in message


@pytest.mark.parametrize("loss", [{"name": "awkward_loss", "shape": "gamma"}, "awkward_loss",
                                  {"name": "log_cosh", "width": 1e5}, {"name": "log_cosh", "width": 1e-3}])
def test_a_right_loss_is_not_refused(ermine, loss):
    assert ermine.run(on_file(loss=loss, penalty="ridge", steps=["fit"]), *PATHS).summary["fit"]["optimality"] < 1e-8


def test_a_penalty_with_a_domain_and_a_size_of_its_own_passes(ermine):
    assert "WRONG" not in ermine("plugins", "check",
                                 BUILD / "faulty_plugins/non_negative_lasso/non_negative_lasso.so").stdout
    result = ermine.run(on_file(penalty=WEIGHTED, steps=["tune", "loo"]), *PATHS)
    assert result.estimates[1] > 0 and result.estimates[2] == 0
    assert set(result.samples["status"]) == {"ok"}
