import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SAMPLE_DATA = Path(os.environ.get("DANCESITE_SAMPLES", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def samples():
    """The folder of real recordings, which is not part of the project."""
    if not SAMPLE_DATA.is_dir():
        pytest.skip("needs the real recordings: set DANCESITE_SAMPLES to their folder")
    return SAMPLE_DATA
