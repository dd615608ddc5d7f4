import pytest

from tests.cohort.adni_tree import AdniTree


@pytest.fixture
def tree(tmp_path):
    return AdniTree(tmp_path / "my download, [é]")


@pytest.fixture
def root(tmp_path):
    return tmp_path / "bids"
