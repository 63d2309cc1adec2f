"""Track lists of sets that are joined from real songs: `python -m benchmarks.sets [--fit] [FOLDER]`.

FOLDER holds whole songs, since the sample recordings are excerpts. Every second song is for fitting the
weights, and the others are for scoring.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.side_by_side import SAMPLES
from workers.audio.decoding import SAMPLE_RATE, read_sound
from workers.audio.halls import Hall, impulse_response
from workers.audio.sound import Sound
from workers.judgement import thresholds_of
from workers.model_files import ModelFile
from workers.music.boundaries import Division, Habits, Piece, joined
from workers.music.ear import WINDOW_SECONDS
from workers.music.listening import listen, timeline
from workers.music.recordings import answers_to, is_set, survey

SONGS = 10
JOINS = ("gaps", "crossfades", "cuts", "hall")
TUNING, SCORING = 0, 1
NEAR_SECONDS = 6
MODEL = ModelFile.starter("audio").model
THRESHOLDS = thresholds_of({}, MODEL.labels)


@lru_cache(32)
def samples_of(path: Path) -> np.ndarray:
    samples = read_sound(path).samples
    return samples * np.float32(0.1 / samples.std())  # as a DJ would, so that no change of level helps


def mixed(songs: list[Path], join: str, half: int, rng: np.random.Generator) -> tuple[Sound, list[float]]:
    """The set, and the second at which each song starts. A crossfade counts from its middle."""
    mix, starts = samples_of(songs[0]).copy(), [0.0]
    for song in songs[1:]:
        samples = samples_of(song).copy()
        overlap = int(rng.uniform(3, 8) * SAMPLE_RATE) if join == "crossfades" else 0
        pause = {"gaps": rng.uniform(1, 4), "hall": rng.uniform(4, 20)}.get(join, 0)
        mix = np.r_[mix, np.zeros(int(pause * SAMPLE_RATE), np.float32)]
        starts.append((len(mix) - overlap / 2) / SAMPLE_RATE)
        if overlap:
            turn = np.linspace(0, np.pi / 2, overlap)
            mix[-overlap:] = mix[-overlap:] * np.cos(turn) + samples[:overlap] * np.sin(turn)
        mix = np.r_[mix, samples[overlap:]]
    if join == "hall":
        part = "train" if half == TUNING else "test"
        room, crowd = (
            read_sound(rng.choice(sorted((SAMPLES / kind / part).iterdir()))).samples
            for kind in ("rooms", "crowds")
        )
        mix = Hall([impulse_response(room)], [crowd]).play(mix, rng, 10)
    return Sound(mix.astype(np.float32), SAMPLE_RATE), starts


def excerpts_of(half: int) -> list[Path]:
    return sorted([*SAMPLES.glob("music/*/*"), *SAMPLES.glob("music_social/*/*")])[half::2]


def whole_songs(half: int, folder: Path | None) -> list[Path]:
    return sorted(folder.iterdir())[half::2] if folder else []


def sets(half: int, whole: Path | None, count: int) -> Iterator[tuple[str, Sound, list[float]]]:
    """`count` of each kind. In a set of one dance, five songs of it are followed by five of another."""
    excerpts = excerpts_of(half)
    rng = np.random.default_rng(half)
    for join in JOINS:
        for _ in range(count):
            yield f"mixed dances, {join}", *mixed(list(rng.choice(excerpts, SONGS, False)), join, half, rng)
        for _ in range(count // 2):
            dances = rng.choice(["waltz", "chacha", "rumba"], 2, False)
            alike = [[each for each in excerpts if each.parent.name == dance] for dance in dances]
            songs = [song for each in alike for song in rng.choice(each, SONGS // 2, False)]
            yield f"five of a dance in a row, {join}", *mixed(songs, join, half, rng)
        for _ in range(count // 2 if whole else 0):
            songs = list(rng.choice(whole_songs(half, whole), SONGS, False))
            yield f"whole songs, {join}", *mixed(songs, join, half, rng)


def examples(division: Division, starts: list[float], habits: Habits | None) -> list[tuple[np.ndarray, bool]]:
    """The pairs that are weighed while the pieces are joined without a mistake, and which are one song."""
    pairs = []

    def song_of(piece: Piece) -> int:
        middles = (division.music_in(piece) + 0.5) * WINDOW_SECONDS
        return int(np.bincount(np.searchsorted(starts, middles)).argmax())

    def log_odds(first: Piece, second: Piece) -> float:
        cues, is_one = division.cues(first, second, habits), song_of(first) == song_of(second)
        pairs.append((cues, is_one))
        return 100 - cues[5] - cues[2] if is_one else -1  # the least change and the shortest piece first

    joined(division.pieces(), log_odds)
    return pairs


def fit(divisions: list[tuple[Division, list[float]]]) -> list[list[float]]:
    rng, weights = np.random.default_rng(0), []
    for has_habits in (False, True):
        pairs = []
        for division, starts in divisions:
            edges = [*(round(start / WINDOW_SECONDS) for start in starts), len(division.is_music)]
            length, lull = division.habits(list(pairwise(edges)))
            habits = Habits(length * rng.lognormal(0, 0.25), lull)  # a first division only estimates them
            pairs += examples(division, starts, habits if has_habits else None)
        cues, truth = zip(*pairs, strict=True)
        regression = LogisticRegression(C=3, fit_intercept=False, max_iter=2000).fit(cues, truth)
        weights.append(regression.coef_[0].round(2).tolist())
    return weights


def score(whole: Path | None) -> None:
    """Beside the live listener, which starts a new song where the rhythm changes or the music stops."""
    results = defaultdict(list)
    for kind, sound, starts in sets(SCORING, whole, 4):
        found = {
            "track list": answers_to(MODEL, sound, THRESHOLDS),
            "listener": timeline(listen(sound, MODEL, THRESHOLDS)),
        }
        for way, answers in found.items():
            rows = np.array([answer.start for answer in answers if answer.guess])
            near = sum(np.abs(rows - start).min() <= NEAR_SECONDS for start in starts[1:])
            for name in (kind, "all"):
                results[name, way].append((len(rows), near))
    for (kind, way), each in sorted(results.items()):
        counts, hits = np.array(each).T
        print(
            f"{kind}, {way}: ten rows in {(counts == SONGS).sum()} of {len(counts)}; "
            f"{np.abs(counts - SONGS).mean():.1f} rows off; {hits.mean() / (SONGS - 1):.0%} of starts found; "
            f"{counts if kind != 'all' else ''}"
        )
    for name, songs in (("excerpts", excerpts_of(SCORING)), ("whole songs", whole_songs(SCORING, whole))):
        split = sum(is_set(answers_to(MODEL, read_sound(song), THRESHOLDS)) for song in songs)
        print(f"Single {name} taken for sets: {split} of {len(songs)}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("whole", type=Path, nargs="?")
    parser.add_argument("--fit", action="store_true")
    given = parser.parse_args()
    if given.fit:
        print(
            *fit([(survey(MODEL.ear, sound)[0], starts) for _, sound, starts in sets(TUNING, given.whole, 8)])
        )
    else:
        score(given.whole)


if __name__ == "__main__":
    main()
