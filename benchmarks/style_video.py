"""How much our tracker, and the starter's answer, change when a real video is saved in another way."""

from dataclasses import replace
from itertools import islice

import av
import numpy as np

from benchmarks.side_by_side import SAMPLES, scratch
from workers.model_files import STARTERS
from workers.motion.motion import Motion
from workers.motion.reading import read_motions
from workers.style.body import NOSE, length, mirrored, standard_body
from workers.style.judging import judge
from workers.style.model import StyleModel
from workers.style.signals import velocity
from workers.types import FloatArray

EXCERPTS = (("solo", 100, 350), ("solo", 500, 750), ("solo", 1000, 1250), ("squat", 0, 200), ("duet", 0, 150))
"""A video, its first frame, and the first after the excerpt."""
COPIES = {"mirrored": (True, 1, 18), "half the size": (False, 0.5, 18), "compressed": (False, 1, 35)}
"""Whether it is flipped, its scale, and the encoder's rate factor."""


def tracked(name: str, start: int, stop: int, flip: bool = False, scale: float = 1, crf: int = 18) -> Motion:
    path = scratch() / "copy.mp4"
    with av.open(SAMPLES / "video" / f"{name}.mp4") as source, av.open(path, "w") as copy:
        video = source.streams.video[0]
        stream = copy.add_stream("libx264", video.average_rate, {"crf": str(crf), "preset": "ultrafast"})
        stream.width, stream.height = (int(side * scale) // 2 * 2 for side in (video.width, video.height))
        for frame in islice(source.decode(video), start, stop):
            pixels = frame.to_ndarray(format="rgb24", width=stream.width, height=stream.height)
            copy.mux(stream.encode(av.VideoFrame.from_ndarray(pixels[:, :: -1 if flip else 1].copy())))
        copy.mux(stream.encode())
    return read_motions(path)[0].motion


def picture(motion: Motion) -> FloatArray:
    return standard_body(replace(motion, positions=motion.positions[..., :2])).points


def main() -> None:
    starter = StyleModel.from_bytes(STARTERS["motion"].read_bytes())
    errors, speeds, shifts, same = [], [], [], []
    for excerpt in EXCERPTS:
        original = tracked(*excerpt)
        first = judge(starter, original)
        print(f"{excerpt}: {first.message}", flush=True)
        for name, (flip, scale, crf) in COPIES.items():
            copy = tracked(*excerpt, flip, scale, crf)
            again = judge(starter, copy)
            print(f"    {name}: {again.message}", flush=True)
            same.append((first.answered and first.label) == (again.answered and again.label))
            shifts.append(sum(abs(p - again.probabilities[s]) for s, p in first.probabilities.items()) / 2)
            one, other = picture(original), mirrored(picture(copy)) if flip else picture(copy)
            if one.shape == other.shape:
                errors.append((one - other)[:, :NOSE] / np.sqrt(2))  # both of them err
                speeds.append(length(velocity(one[:, :NOSE])))
    print(f"The same answer: {sum(same)} of {len(same)}; probability that moves: {np.mean(shifts):.1%}")

    error = np.concatenate(errors, axis=2)
    by_pair = error.reshape(2, 6, -1)
    print("Error in torso lengths, of shoulders, elbows, wrists, hips, knees and ankles")
    print("    median:", np.median(np.abs(by_pair), axis=(0, 2)).round(3))
    print("    root mean square:", np.sqrt(np.mean(by_pair**2, axis=(0, 2))).round(3))
    print(f"Lasting offset: {np.sqrt(np.mean([each.mean(axis=2) ** 2 for each in errors])):.3f}")
    wander = np.concatenate([each - each.mean(axis=2, keepdims=True) for each in errors], axis=2)
    for lag in (1, 3, 15):
        alike = np.mean(wander[..., lag:] * wander[..., :-lag]) / np.mean(wander**2)
        print(f"Correlation with the error {lag} frames later: {alike:.2f}")
    with_speed = np.corrcoef(length(wander).ravel(), np.hstack(speeds).ravel())[0, 1]
    print(f"Correlation of its size with the joint's speed: {with_speed:.2f}")


if __name__ == "__main__":
    main()
