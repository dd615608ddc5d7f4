import pytest
from threadpoolctl import threadpool_limits

from tests.report import folders


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """A simulated run with diagnosis and pages. Tests only read it."""
    rows = folders.people()
    for number, row in enumerate(rows):
        row |= {"adnimerge_hippocampus_mm3": 6000 + number, "adnimerge_icv_mm3": 1_400_000}
    built = folders.build(tmp_path_factory.mktemp("run"), rows, input="demo")
    with threadpool_limits(1):
        folders.diagnose(built)
    folders.write_pages(built)
    return built
