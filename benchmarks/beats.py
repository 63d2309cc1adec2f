"""How well the Listen page counts: `python -m benchmarks.beats [FOLDER] [--tuning]`.

FOLDER holds NAME.beats.txt for each real song, as madmom's DBNDownBeatTracker writes it.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.count_training import hall
from benchmarks.grooves import arrange, grooves
from benchmarks.side_by_side import SAMPLES
from workers.audio.decoding import SAMPLE_RATE, read_sound
from workers.audio.halls import TEST_SIGNAL_TO_NOISE
from workers.audio.sound import Sound
from workers.judgement import thresholds_of
from workers.model_files import ModelFile
from workers.music.counting import MOST_BEATS, Count, Shown, find_count
from workers.music.ear import WINDOW_SECONDS
from workers.music.listening import Reply, listen
from workers.music.spectrum import FRAME, FRAME_RATE, HOP, REGISTERS, Stretch, spectrogram
from workers.types import FloatArray

SECONDS = 30
TOLERANCE = 0.07
DELAY = 0.25
"""A count is scored on the second that begins this long after the last sound that it heard."""

STARTER = ModelFile.starter("audio").model

Finder = Callable[[FloatArray, float, int | None], Count | None]
Told = tuple[float, float, int | None]
"""When the song began, its tempo, and the beats to its bar."""


@dataclass(frozen=True, eq=False)
class Song:
    samples: FloatArray
    beats: FloatArray
    numbers: FloatArray
    """Of each beat in its bar, from 1."""


def arrangements(use: str) -> Iterator[Song]:
    rng = np.random.default_rng(1)
    for groove in grooves(use)[::2]:  # neighbours are variations of one another
        played = arrange(groove, SECONDS + 4, rng)
        start = int(rng.integers(4 * SAMPLE_RATE))  # so that listening does not begin on beat one
        beats = np.arange(4 * (SECONDS + 4))
        yield Song(
            played.samples[start : start + SECONDS * SAMPLE_RATE],
            beats * 60 / played.beats_per_minute - start / SAMPLE_RATE,
            beats % played.beats_per_bar + 1,
        )


def recordings(collection: str, references: Path) -> Iterator[Song]:
    for path in sorted((SAMPLES / collection).glob("*/*.opus")):
        samples = read_sound(path, first_seconds=SECONDS).samples[: SECONDS * SAMPLE_RATE]
        yield Song(samples, *np.loadtxt(references / f"{path.stem}.beats.txt").T)


def told_by_starter(samples: FloatArray) -> list[Told | None]:
    """After each window, if the page then names a dance."""
    return [
        (each.start, each.guess.beats_per_minute, each.guess.dance.beats_per_bar)
        if each.guess and each.outcome == Reply.DANCE
        else None
        for each in listen(Sound(samples, SAMPLE_RATE), STARTER, thresholds_of({}, STARTER.labels))
    ]


def told_the_truth(song: Song) -> list[Told | None]:
    """The tempo is up to 2% out, as the ear's would be."""
    errors = np.random.default_rng(len(song.beats)).uniform(0.98, 1.02, SECONDS // WINDOW_SECONDS)
    return [(0, error * 60 / np.diff(song.beats).mean(), int(song.numbers.max())) for error in errors]


def loudest_pulse(magnitudes: FloatArray, tempo: float, beats_per_bar: int | None) -> Count | None:
    """The baseline, which is always sure: beats where the onsets are strongest, and one where the bass is."""
    if not beats_per_bar:
        return None
    onsets = Stretch.of(magnitudes[-int(MOST_BEATS / 2 * 60 / tempo * FRAME_RATE) :]).onsets @ REGISTERS
    ages = (np.arange(len(onsets))[::-1] / FRAME_RATE + FRAME / 2 / SAMPLE_RATE + 0.02) / 60  # onsets lag
    tempi = tempo * np.linspace(0.96, 1.04, 33)
    pulses = np.array(
        [np.bincount(np.round(ages * each * 16).astype(int) % 16, onsets.sum(axis=1), 16) for each in tempi]
    )
    best, phase = np.unravel_index(pulses.argmax(), pulses.shape)
    beats_ago = np.round(ages * tempi[best] - phase / 16).astype(int) % beats_per_bar
    one = np.bincount(beats_ago, onsets[:, :2].sum(axis=1)).argmax()
    return Count(one + phase / 16, tempi[best], beats_per_bar, 1, 1, 1)


def counts(magnitudes: FloatArray, told: list[Told | None], find: Finder) -> list[tuple[float, Count | None]]:
    """Once a second, as on the page: when the sound heard so far ends, and the count found in it."""
    found = []
    for second in range(WINDOW_SECONDS, int(len(magnitudes) / FRAME_RATE) + 1):
        frames, latest = (second * SAMPLE_RATE - FRAME) // HOP + 1, told[second // WINDOW_SECONDS - 1]
        count = latest and find(magnitudes[int(latest[0] * FRAME_RATE) : frames], *latest[1:])
        found.append((((frames - 1) * HOP + FRAME) / SAMPLE_RATE, count))
    return found


def tally(song: Song, found: list[tuple[float, Count | None]], least: Shown = Shown.COUNT) -> FloatArray:
    """Seconds in all and shown; beats shown, right and strictly right; and the same three for beat one."""
    totals, shown = np.zeros(8), Shown.NOTHING
    totals[0] = WINDOW_SECONDS + len(found)
    halves = np.interp(np.arange(2 * len(song.beats) - 1) / 2, np.arange(len(song.beats)), song.beats)
    beat_seconds, ones = np.median(np.diff(song.beats)), song.beats[song.numbers == 1]
    for now, count in found:
        shown = count.shown(shown) if count else Shown.NOTHING
        if not count or shown < least:
            continue
        period = 60 / count.beats_per_minute
        numbers = np.arange(np.ceil(count.beat + DELAY / period), count.beat + (DELAY + 1) / period)
        times = now + (numbers - count.beat) * period
        is_known = times < song.beats[-1] + TOLERANCE
        times, shown_ones = times[is_known], times[is_known & (numbers % count.beats_per_bar == 0)]
        # A dance may count twice as fast as the score does, or have two bars to each of its bars of four.
        is_doubled = abs(beat_seconds / period - 2) < 0.15
        is_split = song.numbers.max() == 4 and abs(count.beats_per_bar * period / beat_seconds - 2) < 0.15
        totals[1:] += [
            1,
            len(times),
            _near(times, halves if is_doubled else song.beats),
            _near(times, song.beats),
            len(shown_ones),
            _near(shown_ones, song.beats[song.numbers % 2 == 1] if is_split else ones),
            _near(shown_ones, ones),
        ]
    return totals


def _near(times: FloatArray, truth: FloatArray) -> int:
    return int((np.abs(times[:, None] - truth).min(axis=1) <= TOLERANCE).sum())


def summary(tallies: list[FloatArray]) -> str:
    """With 95% intervals from resampling the songs."""
    table = np.array(tallies)
    draws = table[np.random.default_rng(0).integers(len(table), size=(2000, len(table)))].sum(axis=1)

    def share(part: int, whole: int) -> str:
        low, high = np.percentile(100 * draws[:, part] / draws[:, whole].clip(min=1), [2.5, 97.5])
        return f"{table[:, part].sum() / max(table[:, whole].sum(), 1):.1%} ({low:.0f}–{high:.0f})"

    return (
        f"shown {share(1, 0)} | beats {share(3, 2)} | one {share(6, 5)}"
        f" | strictly {share(4, 2)}, {share(7, 5)}"
        f" | ever shown for {np.count_nonzero(table[:, 1])} of {len(table)}"
    )


def measure(name: str, songs: Iterable[Song], use: str) -> None:
    rng, place = np.random.default_rng(2), hall(use)
    tallies: dict[str, list[FloatArray]] = defaultdict(list)
    for song in songs:
        for condition, samples in (
            ("clean", song.samples),
            ("hall", place.play(song.samples, rng, TEST_SIGNAL_TO_NOISE)),
        ):
            magnitudes, by_starter = spectrogram(samples), told_by_starter(samples)
            trials = {"as on the page": (by_starter, find_count)}
            if condition == "hall":
                trials |= {
                    "baseline": (by_starter, loudest_pulse),
                    "told the tempo": (told_the_truth(song), find_count),
                }
            for method, (told, find) in trials.items():
                found = counts(magnitudes, told, find)
                tallies[f"{condition}, {method}"].append(tally(song, found))
                if method == "as on the page":
                    tallies[f"{condition}, count or pulse"].append(tally(song, found, Shown.PULSE))
    for row, each in tallies.items():
        print(f"{name}, {row}: {summary(each)}", flush=True)


def main() -> None:
    is_tuning = "--tuning" in sys.argv
    rooms = "train" if is_tuning else "test"
    measure("Synthetic", arrangements("tuning" if is_tuning else "test"), rooms)
    for folder in set(sys.argv[1:]) - {"--tuning"}:
        for collection in ("music_social",) if is_tuning else ("music", "music_social"):
            measure(collection, recordings(collection, Path(folder)), rooms)


if __name__ == "__main__":
    main()
