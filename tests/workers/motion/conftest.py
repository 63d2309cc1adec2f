import numpy as np
import pytest

from workers.motion.reading import Corrections, read_motions
from workers.motion.synthetic import synthetic_dance


@pytest.fixture(scope="session")
def dance():
    """Two seconds of a synthetic COCO-17 dance at 30 fps, in metres."""
    motion = synthetic_dance("Kick", dancer=1, choreography=1, seconds=2)
    motion.positions.setflags(write=False)
    return motion


@pytest.fixture
def read_all(tmp_path):
    """Write text, bytes, an array or a dictionary of arrays to a file, and read its clips."""

    def read(name, content, **corrections):
        path = tmp_path / name
        match content:
            case str():
                path.write_text(content, encoding="utf-8", newline="")
            case bytes():
                path.write_bytes(content)
            case dict():
                np.savez(path, **content)
            case _:
                np.save(path, content)
        return read_motions(path, Corrections.from_json(corrections))

    return read


@pytest.fixture
def read(read_all):
    def read_one(*arguments, **corrections):
        [reading] = read_all(*arguments, **corrections)
        return reading

    return read_one


@pytest.fixture
def assert_is_dance(dance):
    def check(reading, expected=dance.positions):
        assert reading.motion.skeleton.joints == dance.skeleton.joints
        np.testing.assert_allclose(reading.motion.positions, expected, atol=1e-4)

    return check
