"""Synthetic files for `scale`."""

import shutil
import wave
from itertools import islice, product
from pathlib import Path

import numpy as np

from benchmarks.side_by_side import scratch
from tests.support.files import dance_file, write_files
from workers.audio.sound import sound_to_wav
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.music.synthetic import synthetic_song

CLIPS, SONGS, MINUTES, FRAMES = 1200, 50, 12, 3500
RHYTHMS = ("waltz", "tango", "jive", "samba", "chacha")


def write_inputs(size: int) -> Path:
    """A folder with clips.zip, songs.zip, capture.npz and evening.wav."""
    folder = scratch()
    for name, write, count in (("clips", write_clips, CLIPS), ("songs", write_songs, SONGS)):
        write(folder / name, count * size)
        shutil.make_archive(str(folder / name), "zip", folder / name)
        shutil.rmtree(folder / name)
    write_capture(folder / "capture.npz", FRAMES * size)
    write_evening(folder / "evening.wav", MINUTES * size)
    return folder


def write_clips(folder: Path, count: int) -> None:
    rows = ["file,dancer"]
    for dancer, number, style in islice(product(range(count), range(10), STYLES), count):
        path = f"{style}/{dancer}-{number}.npz"
        write_files(folder, {path: dance_file(style, dancer, number)})
        rows.append(f"{path},{dancer}")
    write_files(folder, {"manifest.csv": "\n".join(rows).encode()})


def write_songs(folder: Path, count: int) -> None:
    for seed, rhythm in islice(product(range(count), RHYTHMS), count):
        write_files(
            folder, {f"{rhythm}/{rhythm} {seed}.wav": sound_to_wav(synthetic_song(rhythm, seed=seed))}
        )


def write_capture(path: Path, frames: int) -> None:
    """An arm is lost for a second in every twenty."""
    capture = synthetic_dance(STYLES[0], 0, 0, seconds=frames / 30)
    positions = capture.positions.copy()
    arm = [capture.skeleton.joints.index(joint) for joint in ("left_elbow", "left_wrist")]
    positions[np.ix_(np.arange(len(positions)) // 30 % 20 == 10, arm)] = np.nan
    np.savez(path, positions=positions, fps=capture.fps)


def write_evening(path: Path, minutes: int) -> None:
    songs = [synthetic_song(rhythm, seconds=60) for rhythm in RHYTHMS]
    with wave.open(str(path), "wb") as writer:
        writer.setparams((1, 2, songs[0].rate, 0, "NONE", ""))
        for minute in range(minutes):
            song = songs[minute // 3 % len(songs)]
            writer.writeframes((song.samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
