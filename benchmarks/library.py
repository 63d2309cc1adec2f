"""Tagging a folder, doubting labels, and a long recording's memory.

`python -m benchmarks.library [speed] [agreement] [labels] [memory]`
"""

import os
import subprocess
import sys
import wave
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, takewhile
from pathlib import Path

import av
import numpy as np
import soxr

from benchmarks.scale_work import PRINT_PEAK, figure
from benchmarks.sets import MODEL, SCORING, excerpts_of
from benchmarks.side_by_side import SAMPLES, Product, compare, processor_seconds, scratch
from workers.audio.decoding import SAMPLE_RATE, read_sound
from workers.music.dances import find_dance
from workers.music.labels import check_labels
from workers.music.overview import overview
from workers.music.recordings import judge_recording, tag

CD_RATE = 44_100
COPIES = 5


def encode(path: Path, blocks: list[np.ndarray], codec: str = "libmp3lame") -> Path:
    """In stereo at 192 kbit/s, as a ripped CD is."""
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, CD_RATE, layout="stereo")
        stream.bit_rate = 192_000
        for block in blocks:
            left = soxr.resample(block, SAMPLE_RATE, CD_RATE)
            frame = av.AudioFrame.from_ndarray(np.stack([left, np.roll(left, 5)]), "fltp", "stereo")
            frame.rate = CD_RATE
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


def beat_track(path: Path) -> None:
    import librosa

    samples, rate = librosa.load(path)
    librosa.beat.beat_track(y=samples, sr=rate)


def librosa_on(folder: str) -> None:
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(beat_track, sorted(Path(folder).iterdir())))


def speed() -> None:
    """The MP3s are real excerpts, each repeated to three minutes."""
    folder, excerpts = scratch(), excerpts_of(SCORING)
    songs = [
        encode(folder / f"{path.stem}.mp3", [np.resize(read_sound(path).samples, 180 * SAMPLE_RATE)])
        for path in excerpts[::8]
    ]
    kinds = {
        "Three-minute MP3s": songs,
        "60 s Opus excerpts": [path for path in excerpts if path.parts[-3] == "music"],
        "30 s Opus excerpts": [path for path in excerpts if path.parts[-3] != "music"],
    }
    if whole := os.environ.get("WHOLE_SONGS"):
        kinds["Whole songs"] = sorted(Path(whole).iterdir())[SCORING::2]
    for kind, paths in kinds.items():
        beat_track(paths[0])
        tag(MODEL, paths[0])
        ours = sum(processor_seconds(lambda path=path: tag(MODEL, path)) for path in paths)
        theirs = sum(processor_seconds(lambda path=path: beat_track(path)) for path in paths)
        compare(f"{kind} ({len(paths)}), warm", ours, theirs, "librosa")

    for song in songs:
        for copy in range(1, COPIES):
            song.with_stem(f"{song.stem} {copy}").hardlink_to(song)
    product = Product()
    product.json("predict", songs[0])
    before = children_seconds()
    product.command("predict", folder).check_returncode()
    between = children_seconds()
    script = f"from benchmarks.library import librosa_on; librosa_on({str(folder)!r})"
    subprocess.run([sys.executable, "-c", script], check=True)
    compare(
        f"`predict` on {COPIES * len(songs)} MP3s", between - before, children_seconds() - between, "librosa"
    )


def children_seconds() -> float:
    return os.times().children_user + os.times().children_system


def agreement() -> None:
    """Whether three passages give the answer that the whole file gives."""
    pairs = [
        (path, tag(MODEL, path)[0], judge_recording(MODEL, read_sound(path))) for path in excerpts_of(SCORING)
    ]
    print(
        "The same best guess:", sum(quick.label == whole.label for _, quick, whole in pairs), "of", len(pairs)
    )
    answered = [quick.label == whole.label for _, quick, whole in pairs if quick.answered and whole.answered]
    print("Where both answered:", sum(answered), "of", len(answered))
    for name, at in (("passages", 1), ("whole file", 2)):
        print(f"Right from the {name}:", sum(pair[at].label == pair[0].parent.name for pair in pairs))


def labels() -> None:
    """A tenth of the labels are changed at random. The thresholds were chosen on the ballroom songs."""
    for folder in ("music", "music_social"):
        paths = sorted(SAMPLES.glob(f"{folder}/*/*"))
        rhythms = [overview(read_sound(path))["rhythm"] for path in paths]
        truth = np.array([path.parent.name for path in paths])
        dances = {label: find_dance(label) for label in truth.tolist()}
        shares = []
        for seed in range(5):
            rng, given = np.random.default_rng(seed), truth.copy()
            for song in rng.choice(len(paths), len(paths) // 10, replace=False):
                given[song] = rng.choice([label for label in dances if label != truth[song]])
            doubted = np.array(
                [bool(each.likelier) for each in check_labels(given.tolist(), rhythms, dances)]
            )
            shares.append([doubted[given != truth].mean(), doubted[given == truth].mean()])
        print(
            f"{folder}: doubts {{:.0%}} of changed labels and {{:.0%}} of the others".format(
                *np.mean(shares, axis=0)
            )
        )


def memory() -> None:
    site, songs = Product(), [read_sound(path).samples for path in excerpts_of(SCORING)]
    site.command("sign_in_link")  # makes the data folder
    for minutes in (12, 120):
        with wave.open(str(path := site.folder / f"{minutes}.wav"), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            for song in takewhile(lambda _: file.getnframes() < minutes * 60 * SAMPLE_RATE, cycle(songs)):  # noqa: B023
                file.writeframes((song.clip(-1, 1) * 32767).astype("<i2").tobytes())
        for arguments in (["predict", path], ["import_clips", path, "--dataset", "Evenings"]):
            command, before = (
                [sys.executable, "-S", "-c", PRINT_PEAK, *site.program, *map(str, arguments)],
                children_seconds(),
            )
            printed = subprocess.run(command, env=site.environment, capture_output=True, check=True).stdout
            print(
                f"{arguments[0]}, {minutes} minutes:",
                figure(children_seconds() - before, int(printed.split()[-1]) * 1024),
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "agreement", "labels", "memory"):
        globals()[part]()
