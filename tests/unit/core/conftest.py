import pytest
from threadpoolctl import threadpool_limits

from core.work.process import PROCESS


@pytest.fixture(autouse=True, scope="package")
def single_blas_thread():
    """The reference solvers use small matrices, on which extra BLAS threads only busy-wait."""
    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture(autouse=True)
def library_process(monkeypatch):
    """Run `core` as a library, even if an earlier test has called `dedicate_process`."""
    monkeypatch.setattr(PROCESS, "dedicated", False)


@pytest.fixture
def dedicated_process(library_process, monkeypatch):
    """Schedule work as the app does, without the permanent tuning of `dedicate_process`."""
    monkeypatch.setattr(PROCESS, "dedicated", True)
