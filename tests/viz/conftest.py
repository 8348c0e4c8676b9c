import pytest

from micrograd_course import lecture


@pytest.fixture
def net():
    return lecture.worked_example()
