import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """Threads only slow matrices of this size down."""
    with threadpool_limits(1):
        yield
