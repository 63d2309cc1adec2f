"""Reading BVH against pybvh, and tracking video against bare MediaPipe."""

import subprocess
import warnings
from itertools import cycle, islice
from pathlib import Path

import pybvh

from benchmarks.side_by_side import SAMPLES, compare, scratch, seconds
from workers.motion.reading import read_motions
from workers.motion.video.pictures import pictures
from workers.motion.video.runtime import pose_python

# The loop from MediaPipe's own guide. It is handed decoded pictures, so it does less than we do.
BARE_MEDIAPIPE = """
import sys, types
for name in ("cv2", "matplotlib", "matplotlib.pyplot"):
    sys.modules[name] = types.ModuleType(name)
import numpy
from mediapipe.python.solutions.pose import Pose
with Pose() as pose:
    for picture in numpy.memmap(sys.argv[1], "uint8", "r").reshape(-1, *map(int, sys.argv[2:])):
        pose.process(picture)
"""


def lengthened(path: Path, frames: int) -> Path:
    hierarchy, _, motion = path.read_text().partition("MOTION")
    _, frame_time, *lines = motion.strip().splitlines()
    rows = "\n".join(islice(cycle(lines), frames))
    (longer := scratch() / path.name).write_text(
        f"{hierarchy}MOTION\nFrames: {frames}\n{frame_time}\n{rows}\n"
    )
    return longer


def bvh(path: Path, repeats: int) -> None:
    frames = read_motions(path)[0].motion.frames  # the first read in a process loads the compiled loops
    with warnings.catch_warnings(action="ignore"):
        baseline = seconds(lambda: pybvh.read_bvh_file(path).joint_positions(), repeats)
    ours = seconds(lambda: read_motions(path), repeats)
    compare(f"BVH of {frames:,} frames to a clip", ours, baseline, "pybvh", "floor 2, target 4")


def video(path: Path) -> None:
    decoded = scratch() / "pictures"
    with decoded.open("wb") as file:
        for picture in pictures(path):
            file.write(picture.pixels.data)
    command = [str(pose_python()), "-c", BARE_MEDIAPIPE, str(decoded), *map(str, picture.pixels.shape)]
    baseline = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    ours = seconds(lambda: read_motions(path))
    compare(f"Tracking {path.name}", ours, baseline, "bare MediaPipe", "floor 0.9, target 1.5 on two cores")


def main() -> None:
    small = SAMPLES / "motion_formats" / "cmu_modern.bvh"
    bvh(small, repeats=20)
    bvh(lengthened(small, 100_000), repeats=3)
    video(SAMPLES / "video" / "solo.mp4")


if __name__ == "__main__":
    main()
