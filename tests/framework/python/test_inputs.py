import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io

from runner import BUILD

sys.path.insert(0, str(BUILD / "python"))
package = pytest.importorskip("ermine", reason="this build has no Python package")

RNG = np.random.default_rng(0)
X, Y = RNG.standard_normal((30, 3)), RNG.standard_normal(30)


def test_a_masked_entry_is_missing():
    with pytest.raises(package.InputError, match="row 5, column 2: the value is missing"):
        package.fit(np.ma.masked_equal(X, X[4, 1]), Y)
    for labels in (Y > 0, np.where(Y > 0, "yes", "no")):
        chosen = package.suggest(X, np.ma.array(labels, mask=np.arange(30) >= 27), loss="logistic").chosen
        assert sorted(chosen) == [27, 28, 29]


@pytest.mark.parametrize("dtype", ["float64", "Float64"])
def test_a_gap_in_a_frame_is_named(dtype):
    frame = pd.DataFrame(X, columns=["a", "age", "c"]).astype(dtype)
    frame.loc[2, "age"] = None
    with pytest.raises(package.InputError, match="row 3, column 'age'"):
        package.fit(frame, Y)


@pytest.mark.parametrize("loss, y", [("square", Y), ("logistic", (Y > 0) * 1.0)])
def test_arrays_from_matlab(tmp_path, loss, y):
    scipy.io.savemat(tmp_path / "data.mat", {"X": X, "y": y})
    loaded = scipy.io.loadmat(tmp_path / "data.mat")
    assert list(package.fit(loaded["X"], loaded["y"], loss=loss).coef) == list(package.fit(X, y, loss=loss).coef)
