import pytest

from tests.cohort.adni_tree import AdniTree


@pytest.fixture
def tree(tmp_path):
    return AdniTree(tmp_path / "my download, [é]")
