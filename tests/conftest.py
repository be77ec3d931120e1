"""Command-line options, Hypothesis profiles and fixtures for all tests."""

import hashlib
import pickle
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    # `too_slow` depends on the machine's load, and the strategies filter out costly parameters.
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.filter_too_much],
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=1000)
settings.load_profile("quick")
pytest.register_assert_rewrite(
    "tests.support.app_driver",
    "tests.support.caption_invariants",
    "tests.support.csv_oracle",
    "tests.support.lesson_view",
)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="include the slow and e2e tests")
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption(
        "--every-large-file", action="store_true", help="with --all, test 30 large files, not 5"
    )


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        return item.path.parent.name == "e2e" or item.get_closest_marker("slow")

    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [item for item in items if not is_slow(item)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True, scope="session")
def temporary_room_database(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OVERFIT_LAB_DATABASE", f"sqlite:///{tmp_path_factory.mktemp('rooms')}/db")
        yield


@pytest.fixture(autouse=True)
def disable_progress_delays(monkeypatch):
    for constant_name in ("PAINT_DELAY_SECONDS", "FIRST_PAINT_DELAY_SECONDS"):
        monkeypatch.setattr(f"app.ui.runtime.progress.{constant_name}", 0)


@pytest.fixture
def preview_frames():
    """Make rendered pages compute their slider preview frames."""


@pytest.fixture(autouse=True)
def disable_preview_frames(monkeypatch, request):
    """Frames cost more than their page, so a test must request `preview_frames` to get them."""
    if "preview_frames" not in request.fixturenames:
        monkeypatch.setattr("app.ui.live.sliders._send_frame_batches", lambda *_: None)


@pytest.fixture(scope="session")
def cached_network_trial(request, tmp_path_factory):
    """`run_network_trial` with a disk cache that the xdist workers of one run share."""
    from core.experiments.network import run_network_trial

    base_directory = tmp_path_factory.getbasetemp()
    is_worker = hasattr(request.config, "workerinput")
    cache_directory = (base_directory.parent if is_worker else base_directory) / "networks"
    cache_directory.mkdir(exist_ok=True)

    def load_or_train(*arguments):
        path = cache_directory / hashlib.sha256(repr(arguments).encode()).hexdigest()
        if path.exists():
            return pickle.loads(path.read_bytes())
        result = run_network_trial(*arguments)
        with tempfile.NamedTemporaryFile(dir=cache_directory, delete=False) as file:
            pickle.dump(result, file)
        Path(file.name).replace(path)  # Atomic, so no worker reads a partial file.
        return result

    return load_or_train


@pytest.fixture(autouse=True)
def share_trained_networks(monkeypatch, request):
    """Train each network once for all lesson and page tests. Tests of `core` are unaffected."""
    if request.path.parent.name in ("integration", "lessons"):
        cached_trial = request.getfixturevalue("cached_network_trial")
        monkeypatch.setattr("core.experiments.network.run_network_trial", cached_trial)
