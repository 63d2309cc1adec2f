"""Comparing two performances: `python -m benchmarks.comparison [--design]`.

The thresholds were chosen with `--design`: five of AIST++'s styles, and the training rooms and crowds.
Without it, the other five styles are used, with the test rooms and crowd.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from benchmarks import search
from benchmarks.search import DESIGN_STYLES, Take, filmed
from benchmarks.side_by_side import SAMPLES
from workers.audio.decoding import read_sound
from workers.audio.halls import excerpt, impulse_response, reverberate
from workers.audio.sound import Sound
from workers.motion.motion import Motion
from workers.steps.comparison import compare
from workers.steps.matching import match
from workers.steps.music_offset import music_offsets
from workers.steps.passages import CLEAR_LIKENESS
from workers.steps.tracks import partial_body

PAIRS, DELAYS, SONGS = 150, 40, 30
IS_DESIGN = "--design" in sys.argv
random = np.random.default_rng(0)


def pairs(count: int, related: Callable[[Take, Take], bool]) -> Iterator[tuple[Take, Take]]:
    """Always of two different dancers."""
    takes = [take for take in search.takes() if (take.style in DESIGN_STYLES) == IS_DESIGN]
    every = [(one, two) for one in takes for two in takes if one.dancer != two.dancer and related(one, two)]
    return (every[number] for number in random.choice(len(every), count, replace=False))


def verdicts() -> None:
    relations: dict[str, Callable[[Take, Take], bool]] = {
        "The same choreography": lambda one, two: one.is_basic and one.choreography == two.choreography,
        "Another of the same style": lambda one, two: (
            one.style == two.style and one.choreography != two.choreography
        ),
        "Another style": lambda one, two: one.style != two.style,
    }
    for title, related in relations.items():
        found = [
            match(partial_body(one.motion), partial_body(two.motion)) for one, two in pairs(PAIRS, related)
        ]
        clear = np.array([each.likeness >= CLEAR_LIKENESS for each in found if each], bool)
        print(
            f"{title}, {PAIRS} pairs: {clear.sum()} the same dance, {(~clear).sum()} loosely alike, "
            f"{PAIRS - len(clear)} not the same",
            flush=True,
        )


def delayed(motion: Motion, seconds: float) -> Motion:
    frames = (np.arange(motion.frames) - seconds * motion.fps).clip(0)
    whole, share = frames.astype(int), (frames % 1)[:, None, None]
    later = motion.positions.take(whole + 1, axis=0, mode="clip")
    return replace(motion, positions=(1 - share) * motion.positions[whole] + share * later)


def heard(samples: np.ndarray, rate: int, phone: int) -> Sound:
    """In a room, with a crowd 5 dB below the music. Phones 0 and 1 hear different halves of the crowd."""
    part = "train" if IS_DESIGN else "test"
    room, crowd = (
        read_sound(random.choice(sorted((SAMPLES / kind / part).iterdir()))).samples  # type: ignore[arg-type]
        for kind in ("rooms", "crowds")
    )
    crowd = np.array_split(crowd, 2)[phone]
    music, noise = reverberate(samples, impulse_response(room)), excerpt(crowd, len(samples), random)
    return Sound(music + noise * music.std() / noise.std() / 10 ** (5 / 20), rate)


def songs() -> list[Sound]:
    files = sorted((SAMPLES / ("music_social" if IS_DESIGN else "music")).glob("*/*.*"))
    return [read_sound(files[number], first_seconds=25) for number in random.choice(len(files), SONGS, False)]


def report(title: str, errors: list[float]) -> None:
    sizes = 1000 * np.abs(errors)
    print(
        f"{title}: {(sizes <= 40).sum()} of {len(sizes)} within 40 ms; median {np.median(sizes):.0f} ms; "
        f"{np.isinf(sizes).sum()} not reported; worst of the rest {sizes[np.isfinite(sizes)].max():.0f} ms",
        flush=True,
    )


def music(played: list[Sound]) -> None:
    errors, mistaken = [], 0
    for song, another in zip(played, played[1:] + played[:1], strict=True):
        skipped = random.integers(3 * song.rate)
        ours = heard(song.samples[skipped:][: 15 * song.rate], song.rate, 0)
        found = music_offsets(ours, heard(song.samples, song.rate, 1))
        errors.append(found[0] - skipped / song.rate if found else np.inf)
        mistaken += bool(music_offsets(ours, heard(another.samples, song.rate, 1)))
    report("The offset of one song in two noisy rooms", errors)
    print(f"Different songs taken for the same: {mistaken} of {len(played)}")


def delays(played: list[Sound]) -> None:
    def error(clip: Motion, other: Motion, expected: float, sounds: tuple = (None, None)) -> float:
        summary = compare(clip, other, sounds=sounds).summary
        is_told = summary["music_offset_seconds" if sounds[0] else "delay_seconds"] is not None
        return summary["delay_seconds"] - expected if is_told else np.inf

    errors: dict[str, list[float]] = {}
    together = pairs(DELAYS, lambda one, two: (one.choreography, one.music) == (two.choreography, two.music))
    for number, (one, two) in enumerate(together):
        planted, song = random.uniform(0.1, 0.5), played[number % len(played)]
        late = delayed(one.motion, planted)
        started_later = replace(late, positions=late.positions[round(1.5 * late.fps) :])
        sounds = (
            heard(song.samples, song.rate, 0),
            heard(song.samples[round(1.5 * song.rate) :], song.rate, 1),
        )
        cases = {
            "A delayed copy": error(one.motion, late, planted),
            "Both in noisy 2D": error(filmed(one.motion, random), filmed(late, random), planted),
            "By music in two noisy rooms, from a later start": error(
                one.motion, started_later, planted, sounds
            ),
        }
        if np.isfinite(own := error(one.motion, two.motion, 0, (song, song))):
            title = "Another dancer by the music, beyond her own lateness"
            cases[title] = error(one.motion, delayed(two.motion, planted), own + planted, (song, song))
        for title, value in cases.items():
            errors.setdefault(title, []).append(value)
    for title, values in errors.items():
        report(title, values)


if __name__ == "__main__":
    verdicts()
    music(played := songs())
    delays(played)
