import sys

import pytest

from runner import Runner

sys.dont_write_bytecode = True  # the package is imported from the build, which tests leave alone


@pytest.fixture
def ermine(tmp_path):
    return Runner(tmp_path)
