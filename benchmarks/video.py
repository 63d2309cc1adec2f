"""The video tracker: against MediaPipe itself, on synthetic composites with known truth, and on real groups.

Name some of `solo`, `composites`, `mirrors`, `dissolves`, `groups` and `memory` to run only those. `design`
scores composites of the dancers on whom the tracker was adjusted. MediaPipe is installed for the comparison,
unless MEDIAPIPE_PYTHON names a Python that has it.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice, permutations
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import linear_sum_assignment
from uv import find_uv_bin

from benchmarks.composites import CASTS, HEIGHT, WIDTH, Truth, compose
from benchmarks.reconstruction_accuracy import ratio
from benchmarks.side_by_side import SAMPLES, compare, scratch
from tests.support.video import write_video
from workers.motion.capture import Capture
from workers.motion.corrections import NO_CORRECTIONS
from workers.motion.interpretation import interpret
from workers.motion.skeletons import LIMB_JOINTS
from workers.motion.video.appearance import axis
from workers.motion.video.cuts import find_dissolves, grey, thumbnail
from workers.motion.video.networks import Networks, Region
from workers.motion.video.pictures import describe, pictures
from workers.motion.video.sightings import Sightings
from workers.motion.video.tracking import piece_count, tracks_of, watch
from workers.motion.video.tracks import JOINTS
from workers.motion.video.weights import PACKAGE
from workers.restoration.rehearsal import rehearse
from workers.restoration.settings import LIMBS
from workers.types import FloatArray, ignore_progress

SOLO = SAMPLES / "video" / "solo.mp4"
VISIBLE, NEAR = 0.7, 0.1
"""The share of a dancer that is shown, and how far a pose may lie from them as a share of their height."""
SEEDS = {"design": [0, 10, 20], "scoring": [100, 110, 120]}

# The loop from MediaPipe's own guide. It is handed decoded pictures, so it does less than we do.
BARE_MEDIAPIPE = """
import sys, time, types
for name in ("cv2", "matplotlib", "matplotlib.pyplot"):
    sys.modules[name] = types.ModuleType(name)
import numpy
from mediapipe.python.solutions.pose import Pose
pictures = numpy.memmap(sys.argv[1], "uint8", "r").reshape(-1, *map(int, sys.argv[3:]))
clock, processor = time.perf_counter(), time.process_time()
with Pose() as pose:
    found = [(each.pose_landmarks, each.pose_world_landmarks) for each in map(pose.process, pictures)]
print(time.perf_counter() - clock, time.process_time() - processor)
rows = numpy.full((len(found), 33, 5), numpy.nan)
for row, (image, world) in zip(rows, found):
    if image:
        row[:] = [(i.x, i.y, w.x, w.y, w.z) for i, w in zip(image.landmark, world.landmark)]
numpy.save(sys.argv[2], rows)
"""


def mediapipe_python() -> str:
    if given := os.environ.get("MEDIAPIPE_PYTHON"):
        return given
    python, uv = (folder := scratch()) / "bin" / "python", [find_uv_bin(), "--quiet"]
    subprocess.run([*uv, "venv", "--no-project", "--python", ">=3.10,<3.13", folder], check=True)
    needed = [PACKAGE, "numpy<2", "protobuf<5", "absl-py", "attrs"]
    subprocess.run([*uv, "pip", "install", "--no-deps", "--python", python, *needed], check=True)
    return str(python)


def bare_mediapipe(path: Path) -> tuple[FloatArray, float, float]:
    """Its landmarks in the picture and in the world, and its seconds by the clock and of processor."""
    decoded, found = (folder := scratch()) / "pictures", folder / "landmarks.npy"
    with decoded.open("wb") as file:
        for picture in pictures(path):
            file.write(picture.pixels.data)
    command = [
        mediapipe_python(),
        "-I",
        "-c",
        BARE_MEDIAPIPE,
        decoded,
        found,
        *map(str, picture.pixels.shape),
    ]
    clock, processor = map(float, subprocess.run(command, check=True, capture_output=True).stdout.split())
    return np.load(found), clock, processor


def track(path: Path) -> tuple[Capture, Sightings]:
    footage = describe(path)
    seen = watch(path, footage, range(piece_count(footage)), ignore_progress)
    return tracks_of(footage, [seen]), seen


def solo() -> None:
    theirs, their_clock, their_processor = bare_mediapipe(SOLO)
    networks, picture = Networks(), next(pictures(SOLO))  # neither side's time includes its imports
    networks.find_people(picture.pixels, Region(np.zeros(2), np.ones(2)))
    clock, processor = time.perf_counter(), time.process_time()
    tracks, seen = track(SOLO)
    compare(
        "Processor time", time.process_time() - processor, their_processor, "MediaPipe", "floor 1.3, target 2"
    )
    compare("By the clock", time.perf_counter() - clock, their_clock, "MediaPipe", "target 3 on two cores")

    ours, main = np.full_like(theirs, np.nan), tracks.take(np.flatnonzero(tracks.person_ids == 0))
    ours[main.frame_numbers.astype(int)] = np.dstack([main.image_points, main.points])
    print(f"{tracks.person_ids.max() + 1:.0f} people, {len(tracks.cuts)} cuts, {len(main.points)} frames")
    limbs = [JOINTS.index(joint) for joint in LIMB_JOINTS]
    for name, part, scale in (("picture", slice(2), [seen.aspects[0], 1]), ("world", slice(2, 5), 1)):
        both = np.array([ours, theirs])[..., part] * scale
        height = np.nanmedian(np.ptp(both[1, ..., 1], axis=1))
        apart = np.nanmedian(np.linalg.norm(both[0] - both[1], axis=2)) / height
        jitters = (
            np.nanmedian(np.linalg.norm(np.diff(both[:, :, limbs], 2, axis=1), axis=3), axis=(1, 2)) / height
        )
        print(
            f"In the {name}: a median {apart:.2%} of body height from MediaPipe (floor 2%); "
            f"median second difference {jitters[0]:.3%}, against its {jitters[1]:.3%}"
        )

    with patch("workers.motion.video.dancers.smoothed", lambda landmarks, size, fps: landmarks):
        unsmoothed = tracks_of(describe(SOLO), [seen])
    for name, capture in (("as stored", tracks), ("without smoothing", unsmoothed)):
        motion, rng = interpret(capture, NO_CORRECTIONS).motion, np.random.default_rng(0)
        rehearsals = [each for limb in LIMBS for each in rehearse(motion, limb, 75, rng)]
        print(f"Restoration, {name}: {ratio(rehearsals):.2f} of linear's error (floor 0.60, target 0.45)")


def identity(tracks: Capture, truth: Truth) -> tuple[int, int, int]:
    """How often a dancer is visible, is then followed under their own number, and has another's body drawn.

    Numbers are matched to dancers once, for the whole video.
    """
    frames, ids = tracks.frame_numbers.astype(int), tracks.person_ids.astype(int)
    found = axis(tracks.image_points * [WIDTH, HEIGHT])
    misses = np.linalg.norm(found[:, None] - truth.axes[frames], axis=3).mean(axis=2) / truth.heights[frames]
    is_on = (misses < NEAR) & (misses == misses.min(axis=1, keepdims=True))
    hits = np.zeros((ids.max() + 1, is_on.shape[1]), int)
    np.add.at(hits, ids, is_on & (truth.shown[frames] >= VISIBLE))
    numbers, dancers = linear_sum_assignment(hits, maximize=True)
    strays = sum(
        np.count_nonzero((ids == number) & is_on.any(axis=1) & (misses[:, dancer] >= NEAR))
        for number, dancer in zip(numbers, dancers, strict=True)
    )
    return np.count_nonzero(truth.shown >= VISIBLE), hits[numbers, dancers].sum(), strays


def composites(cast: str = "scoring") -> None:
    totals, cuts, colourless = np.zeros((6, 3), int), np.zeros(3, int), np.zeros(3, int)
    for seed in SEEDS[cast]:
        for dancers in range(2, 6):
            truth = compose(path := scratch() / "composite.mp4", CASTS[cast][:dancers], seed + dancers)
            started = time.process_time()
            tracks, seen = track(path)
            seconds = time.process_time() - started
            visible, right, strays = counts = identity(tracks, truth)
            totals[dancers] += counts
            colourless += identity(
                tracks_of(describe(path), [replace(seen, colours=0 * seen.colours)]), truth
            )
            cuts += (
                len(truth.cuts),
                len(set(truth.cuts) & set(tracks.cuts)),
                len(set(tracks.cuts) - set(truth.cuts)),
            )
            print(
                f"{dancers} dancers, as {tracks.person_ids.max() + 1:.0f}: {right / visible:.1%} right, "
                f"{strays} strays, {seconds:.1f} s of processor",
                flush=True,
            )
    print("With 2, 3, 4 and 5 dancers:", *(f"{right / visible:.1%}" for visible, right, _ in totals[2:]))
    print(f"When the trails are joined without their colours: {colourless[1] / colourless[0]:.1%}")
    visible, right, strays = totals.sum(axis=0)
    print(f"In all: {right / visible:.1%} of {visible:,} right (floor 90%, target 98%); {strays} strays")
    print(f"Cuts: {cuts[1]} of {cuts[0]} found at their frame, and {cuts[2]} false")


def mirrors() -> None:
    """The image is always in view, and its dancer is not."""
    for seed, dancer in enumerate(CASTS["scoring"], 200):
        truth = compose(path := scratch() / "mirror.mp4", [dancer, replace(dancer, is_mirrored=True)], seed)
        tracks, _ = track(path)
        main = tracks.take(np.flatnonzero(tracks.person_ids == 0))
        found = axis(main.image_points * [WIDTH, HEIGHT])[:, None]
        misses = np.linalg.norm(found - truth.axes[main.frame_numbers.astype(int)], axis=3).mean(axis=2)
        print(f"{dancer.video}: {np.mean(misses.argmin(axis=1) == 0):.0%} of Person 1 is the dancer")


def dissolves() -> None:
    """From each real video into each other."""
    videos = [
        np.array([grey(thumbnail(picture.pixels)) for picture in pictures(path)])
        for path in sorted(SOLO.parent.glob("*.mp4"))
    ]
    print(f"Found in the videos themselves: {sum(len(find_dissolves(each, 25)) for each in videos)}")
    for frames in (6, 12, 25, 50):
        share, found = ((np.arange(frames) + 0.5) / frames)[:, None, None], []
        for one, other in permutations((each[-100:] for each in videos), 2):
            blend = np.uint8(one[-frames:] * (1 - share) + other[:frames] * share)
            middles = find_dissolves(np.concatenate([one[:-frames], blend, other[frames:]]), 25)
            found.append(len(middles) == 1 and 100 - frames <= middles[0] <= 100)
        print(f"Over {frames} frames: {sum(found)} of {len(found)} found")


def groups() -> None:
    """Nobody has labelled these, so whether each number stays on one person is for the eye to judge."""
    for name in ("duet", "acrobat_and_spotter", "social_floor"):
        tracks, _ = track(SAMPLES / "video" / f"{name}.mp4")
        shares = np.bincount(tracks.person_ids.astype(int)) / tracks.total_frames
        print(f"{name}: seen in {shares.round(2)} of the frames; {len(tracks.cuts)} cuts")


def memory() -> None:
    opening = [picture.pixels for picture in islice(pictures(SOLO), 250)]
    for seconds in (25, 75):
        frames = list(islice(cycle(opening + opening[::-1]), 25 * seconds))
        path = write_video(scratch() / "long.mp4", frames, range(0, 40 * len(frames), 40))
        subprocess.run(
            [sys.executable, "-c", "import dancesite, sys; dancesite.read_motion(sys.argv[1])", path],
            check=True,
        )
        print(f"{seconds} s: at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    # Memory comes first, since the system keeps one peak for all of a process's children.
    parts: dict[str, Callable[[], None]] = {
        each.__name__: each for each in (memory, solo, composites, mirrors, dissolves, groups)
    }
    for name in sorted(sys.argv[1:], key=lambda name: name != "memory") or list(parts):
        (parts | {"design": lambda: composites("design")})[name]()


if __name__ == "__main__":
    main()
