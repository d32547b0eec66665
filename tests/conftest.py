import pytest

import rstack as rs


@pytest.fixture
def iris():
    return rs.data("iris")
