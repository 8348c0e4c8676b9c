import pytest

from .driving import opened
from .driving import scripts as scripts


@pytest.fixture
def page(tab, net, tmp_path):
    return opened(tab, net.loss, tmp_path)
