import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Compiled code outlives the throwaway home, or every test session would compile it again.
_CACHE = Path(os.environ.get("WHYBOARD_HOME") or Path(__file__).parents[1] / ".pytest_cache")
os.environ.setdefault("NUMBA_CACHE_DIR", str(_CACHE / "cache" / "numba"))
_HOME = tempfile.TemporaryDirectory(prefix="whyboard-tests-", ignore_cleanup_errors=True)
os.environ["WHYBOARD_HOME"] = _HOME.name
os.environ["WHYBOARD_OFFLINE"] = "1"

pytest_plugins = ["tests.pages", "tests.browser"]

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("WHYBOARD_DATA"):
        pytest.skip("Set WHYBOARD_DATA to the folder of real data (see docs/contributing.md).")
    return Path(os.environ["WHYBOARD_DATA"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, only a test that needs a GPU may skip."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"This test may not skip in CI: {report.longrepr}"
    return report
