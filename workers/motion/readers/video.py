"""Video, tracked by MediaPipe.

Tracking is sequential, so a longer video is cut in two and the halves are tracked at once. The second
tracker starts a little early. If by the cut it is not on the same person, the first one carries on instead.
"""

import math
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from workers import limits
from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.video.pictures import cut_short, describe, pictures
from workers.motion.video.tracker import LANDMARKS, open_tracker
from workers.types import FloatArray, Progress

SHORTEST_SPLIT_SECONDS = 6
HEAD_START_SECONDS = 0.5
SAME_PERSON = 0.05
"""How far apart two trackers' landmarks may usually be, as a share of the picture."""


class Pass:
    """One tracker working through the video from some moment on."""

    def __init__(self, path: Path, start: float, resources: ExitStack) -> None:
        self.track = resources.enter_context(open_tracker())
        self.pictures = resources.enter_context(closing(pictures(path, start)))
        self.landmarks: dict[float, FloatArray] = {}
        self.seconds_done = 0.0
        self.is_cancelled = False
        self.start = start

    def run(self, until: float) -> None:
        for picture in self.pictures:
            self.landmarks[picture.time] = self.track(picture.pixels)
            self.seconds_done = picture.time - self.start
            limits.check_limit(len(self.landmarks), limits.FRAMES, "frames or more")
            if picture.time >= until or self.is_cancelled:
                return


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    footage = describe(path)
    landmarks = _track(path, footage.seconds, progress)
    if not landmarks:
        raise InputError("The video has no frames that can be decoded; save it again as MP4.")
    times, rows = np.array(list(landmarks)), np.array(list(landmarks.values())).reshape(-1, *LANDMARKS)
    if times[-1] < 0.9 * footage.seconds - 1:  # the rest is there, but cannot be decoded
        raise cut_short(times[-1], footage.seconds)
    found = np.count_nonzero(~np.isnan(rows[:, 0, 0]))
    return [
        Capture(
            rows[..., :3],
            rows[..., 3],
            scheme="MediaPipe-33",
            fps=footage.fps if len(times) < 2 else None,
            times=times,
            up_axis="-y",
            units="m",
            image_points=rows[..., 4:],
            notes=(f"MediaPipe found a person in {found:,} of the video's {len(rows):,} frames.",),
        )
    ]


def _track(path: Path, seconds: float, progress: Progress) -> dict[float, FloatArray]:
    cut = seconds / 2 if seconds >= SHORTEST_SPLIT_SECONDS else math.inf
    with ExitStack() as resources:
        first = Pass(path, 0, resources)
        if cut == math.inf:
            _run({first: math.inf}, seconds, progress)
            return first.landmarks
        second = Pass(path, cut - HEAD_START_SECONDS, resources)
        _run({first: cut, second: math.inf}, seconds, progress)
        last = max(first.landmarks, default=math.nan)
        if last in second.landmarks and _agree(first.landmarks[last], second.landmarks[last]):
            return first.landmarks | {time: rows for time, rows in second.landmarks.items() if time > last}
        _run({first: math.inf}, seconds, progress)
        return first.landmarks


def _agree(first: FloatArray, second: FloatArray) -> bool:
    """If the first tracker has nobody, there is nobody to lose."""
    return bool(
        np.isnan(first).all() or np.median(np.linalg.norm((first - second)[:, 4:], axis=1)) < SAME_PERSON
    )


def _run(passes: dict[Pass, float], seconds: float, progress: Progress) -> None:
    """Run each pass until its time. Progress is told from this thread, since it may use the database."""
    with ThreadPoolExecutor(len(passes)) as pool:
        running = {pool.submit(each.run, until) for each, until in passes.items()}
        try:
            while running:
                finished, running = wait(running, timeout=0.5, return_when=FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                progress(min(1, sum(each.seconds_done for each in passes) / seconds) if seconds else 0)
        except BaseException:
            for each in passes:
                each.is_cancelled = True
            raise
