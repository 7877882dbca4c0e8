import pytest

from support.kernel import Kernel


@pytest.fixture
def kernel(tmp_path, private_home, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(private_home / "ipython"))
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # with it, ipykernel leaves the output of child processes uncaptured
    with Kernel(tmp_path) as started:
        yield started
