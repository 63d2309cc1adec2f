"""From all that was seen in a video to its dancers, the main one first, at an even frame rate."""

from itertools import islice
from typing import Any

import numpy as np
from scipy.ndimage import uniform_filter1d

from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.timeline import evenly_timed
from workers.motion.video.appearance import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS
from workers.motion.video.cuts import find_cuts
from workers.motion.video.identities import find_people
from workers.motion.video.mirrors import find_images
from workers.motion.video.sightings import Sightings
from workers.motion.video.steadying import IMAGE, VISIBILITY, WORLD, smoothed, with_sides_kept
from workers.motion.video.tracks import tracks_from
from workers.types import FloatArray, IntArray

MOST_DANCERS = 20
SHORTEST_SECONDS = 1.0
REAL_PRESENCE = 0.93
"""The network's mean belief in a real body is seldom lower, and in a ghost seldom higher."""
LIVELY = 0.05
"""How far a dancer's limbs stray from where they are in that second, as a share of the body's size."""
LEAST_STANDING = 0.25
"""Beside the main dancer's, of one who is not an onlooker."""
BRIDGED_SECONDS = 0.25


def find_dancers(seen: Sightings, stated_fps: float) -> Capture:
    places, fps = _even_frames(seen.times, stated_fps)
    cuts = find_cuts(seen, fps)
    people = find_people(seen, cuts, fps, _fewest_poses(seen, fps))
    images = find_images(seen, people, cuts, fps)
    dancers = _ranked(seen, people, images, fps)
    if not dancers:
        raise InputError(
            "Nobody could be found in the video; check that it shows a dancer from head to knees."
        )
    tracks = [_track(seen, people[each], cuts, places, fps) for each in dancers]
    frames, landmarks = (np.concatenate(each) for each in zip(*tracks, strict=True))
    ids = np.repeat(np.arange(len(tracks)), [len(each) for each, _ in tracks])
    order = np.argsort(frames, kind="stable")
    landmarks = landmarks[order]
    arrays: dict[str, Any] = {
        "points": landmarks[..., WORLD],
        "confidence": landmarks[..., VISIBILITY],
        "image_points": landmarks[..., IMAGE],
        "frame_numbers": frames[order],
        "person_ids": ids[order],
        "fps": fps,
        "total_frames": len(places),
        "cuts": np.searchsorted(places, cuts - 0.5),
        "notes": [
            _summary(len(dancers), len(cuts), len(places)),
            *(
                f"Person {number} moves like a mirror image of another, and so comes after the dancers."
                for number, each in enumerate(dancers, 1)
                if each in images
            ),
        ],
    }
    return tracks_from(arrays)


def _summary(dancers: int, cuts: int, frames: int) -> str:
    shots = f", which are cut into {cuts + 1:,} shots" if cuts else ""
    return (
        f"Tracked and smoothed {dancers} dancer{'s' * (dancers > 1)} in the video's {frames:,} frames{shots}."
    )


def _even_frames(times: FloatArray, stated_fps: float) -> tuple[FloatArray, float]:
    """Where each evenly spaced frame falls among the video's own, and their rate. In a dropout, halfway."""
    numbers = np.arange(len(times), dtype=float)[:, None, None]
    even = evenly_timed(Capture(numbers, times=times, fps=stated_fps if len(times) < 2 else None))
    places = even.points.ravel()
    return np.where(np.isnan(places), np.fmax.accumulate(places) + 0.5, places), even.fps or stated_fps


def _fewest_poses(seen: Sightings, fps: float) -> float:
    return min(SHORTEST_SECONDS * fps, len(seen.times) / 3)


def _ranked(seen: Sightings, people: list[IntArray], images: set[int], fps: float) -> list[int]:
    """Which people dance, by how long, how large and how lively they are. Mirror images come last."""
    lasting = {person: rows for person, rows in enumerate(people) if len(rows) >= _fewest_poses(seen, fps)}
    real = {person: rows for person, rows in lasting.items() if seen.presence[rows].mean() >= REAL_PRESENCE}
    real = real or dict(islice(lasting.items(), 1))
    largest = np.zeros(len(seen.times))
    for rows in real.values():
        np.maximum.at(largest, seen.frames[rows], seen.sizes[rows])
    standings = {
        person: np.mean(seen.sizes[rows] / largest[seen.frames[rows]]) * _liveliness(seen, rows, fps)
        for person, rows in real.items()
    }
    order = sorted(real, key=lambda person: (person in images, -standings[person] * len(real[person])))
    return [each for each in order if standings[each] >= LEAST_STANDING * standings[order[0]]][:MOST_DANCERS]


def _liveliness(seen: Sightings, rows: IntArray, fps: float) -> float:
    """From 0.1 for one who stands and watches to 1 for one who dances."""
    image, limbs = seen.image[rows], [*SHOULDERS, *ELBOWS, *WRISTS, *KNEES, *ANKLES]
    shape = (image[:, limbs] - image[:, HIPS].mean(axis=1, keepdims=True)) / seen.sizes[rows, None, None]
    brief, long = (uniform_filter1d(shape, max(1, round(seconds * fps)), axis=0) for seconds in (0.2, 1.5))
    strays = (np.linalg.norm(brief - long, axis=2) * seen.visibility[rows][:, limbs]).mean(axis=1)
    return float(np.clip(2 * strays / LIVELY, 0.1, 1).mean())


def _track(
    seen: Sightings, rows: IntArray, cuts: IntArray, places: FloatArray, fps: float
) -> tuple[IntArray, FloatArray]:
    """The even frames that show one person, and their landmarks. Nothing reaches across a cut or a gap."""
    frames = seen.frames[rows]
    given = np.dstack([seen.image[rows], seen.world[rows], seen.visibility[rows]])
    given[..., 0] /= seen.aspects[frames, None].astype(np.float32)
    is_apart = (np.diff(seen.times[frames]) > BRIDGED_SECONDS) | (
        np.diff(np.searchsorted(cuts, frames, "right")) > 0
    )
    given = np.concatenate(
        [with_sides_kept(run, fps) for run in np.split(given, np.flatnonzero(is_apart) + 1)]
    )
    shown, landmarks = [], []
    for run in np.split(np.arange(len(rows)), np.flatnonzero(is_apart | (np.diff(frames) > 1)) + 1):
        first, last = frames[run[[0, -1]]]
        even = np.arange(np.searchsorted(places, first - 1e-3), np.searchsorted(places, last + 1e-3))
        if len(even):
            before, share = np.divmod((places[even] - first).clip(0, last - first), 1)
            earlier, later = (
                given[run[(before.astype(int) + step).clip(max=len(run) - 1)]] for step in (0, 1)
            )
            between = earlier + share.astype(np.float32)[:, None, None] * (later - earlier)
            shown.append(even)
            landmarks.append(smoothed(between, float(np.median(seen.sizes[rows[run]])), fps))
    return np.concatenate(shown), np.concatenate(landmarks)
