import pytest

from runner import Runner


@pytest.fixture
def ermine(tmp_path):
    return Runner(tmp_path)
