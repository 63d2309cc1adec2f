import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.app",
    "tests.support.services",
    "tests.support.server",
    "tests.support.browser",
]

# Two test processes share the cores, as the workers do.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SAMPLE_DATA = Path(os.environ.get("DANCESITE_SAMPLES", Path(__file__).parents[2] / "shared" / "data"))
NO_SAMPLES = "needs the real recordings: set DANCESITE_SAMPLES to their folder"


@pytest.fixture(scope="session")
def samples():
    """The folder of real recordings, which is not part of the project."""
    if not SAMPLE_DATA.is_dir():
        pytest.skip(NO_SAMPLES)
    return SAMPLE_DATA


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, unless it is for want of the real recordings."""
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP") and NO_SAMPLES not in str(report.longrepr):
        report.outcome = "failed"
    return report
