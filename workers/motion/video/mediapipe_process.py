"""Runs in the pose runtime, where nothing of Dancesite is installed.

Reads pictures from standard input, each two 32-bit sizes and then RGB bytes. Answers each with 33 rows of
float32: world x, y and z, visibility, and x and y in the picture; all NaN if nobody is there.
"""

import struct
import sys
from types import ModuleType

import numpy as np


def main() -> None:
    # MediaPipe imports these only to draw, and they are not installed.
    for name in ("cv2", "matplotlib", "matplotlib.pyplot"):
        sys.modules[name] = ModuleType(name)
    from mediapipe.python.solutions.pose import Pose

    source, answers = sys.stdin.buffer, sys.stdout.buffer
    with Pose() as pose:
        while header := source.read(8):
            height, width = struct.unpack("<II", header)
            found = pose.process(
                np.frombuffer(source.read(3 * height * width), np.uint8).reshape(height, width, 3)
            )
            rows = np.full((33, 6), np.nan, "<f4")
            if found.pose_landmarks:
                rows[:, :3] = [(point.x, point.y, point.z) for point in found.pose_world_landmarks.landmark]
                rows[:, 3:] = [
                    (point.visibility, point.x, point.y) for point in found.pose_landmarks.landmark
                ]
            answers.write(rows.tobytes())
            answers.flush()


if __name__ == "__main__":
    main()
