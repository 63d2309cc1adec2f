"""The starter's recipe at a social evening: tonight's dances, shared music, and music that it must refuse."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.side_by_side import SAMPLES
from workers.audio.decoding import read_sound
from workers.audio.sound import Sound, sound_from_bytes, sound_to_bytes
from workers.evaluation.metrics import with_interval
from workers.evaluation.recipe import Features
from workers.evaluation.sample import Sample
from workers.judgement import LEAST_CONFIDENCE
from workers.music.dances import DANCES, Dance, share_music
from workers.music.default_recipe import DefaultRecipe, estimate, train_model
from workers.music.listening import Answer, Reply, listen, main_answer, timeline
from workers.music.model import ANY_MUSIC, MusicModel
from workers.music.recipe import CONDITIONS, PHRASES, Halls
from workers.music.repertoire import repertoire_of
from workers.music.results import fold_arrays, trial_of
from workers.music.songs import Songs

SEEDS = 5
HALLS = {"test room": "rooms/test", "test crowd": "crowds/test"}
FILES = sorted([*SAMPLES.glob("music/*/*.opus"), *SAMPLES.glob("music_social/*/*.opus")])
BALLROOM, SOCIAL = ({path.name for path in (SAMPLES / name).glob("*/")} for name in ("music", "music_social"))
EVERY_DANCE = BALLROOM | SOCIAL

HeldOut = list[tuple[MusicModel, list[int]]]
"""Each fold's model, with the positions of the songs that it has not learnt."""


@cache
def sound(file: Path | str) -> Sound:
    """As a dataset would give it back."""
    return sound_from_bytes(sound_to_bytes(read_sound(Path(file))))


@cache
def recipe() -> DefaultRecipe:
    recordings = [
        (role, str(path)) for role, name in HALLS.items() for path in sorted((SAMPLES / name).iterdir())
    ]
    return DefaultRecipe(songs_of(EVERY_DANCE).repertoire, Halls(recordings, sound))


@cache
def features(position: int) -> Features:
    return recipe().features(sound(FILES[position]))


def songs_of(dances: Collection[str]) -> Songs:
    labels = sorted(dances)
    sample = Sample([file.parent.name for file in FILES], {}, contents=[file.stem for file in FILES])
    return Songs(sample, labels, repertoire_of({label: DANCES[label] for label in labels}))


def trained(songs: Songs, positions: Sequence[int]) -> MusicModel:
    return train_model(songs.examples(positions, features), songs.repertoire)


def held_out(songs: Songs) -> HeldOut:
    folds = [fold for seed in range(SEEDS) for fold in songs.deal(repeat=seed)]
    return [(trained(songs, fold.train.tolist()), fold.test.tolist()) for fold in folds]


def of_dances(positions: Sequence[int], dances: Collection[str]) -> list[int]:
    return [position for position in positions if FILES[position].parent.name in dances]


def after_a_phrase(songs: Songs, folds: HeldOut, tonight: Collection[str]) -> Iterator[str]:
    """Every dance counts equally in each figure."""
    tested = []
    for model, test in folds:
        played, ticked = of_dances(test, tonight), model.only(tonight)
        tested.append(fold_arrays(played, [[estimate(ticked, features(song)) for song in played]]))
    for condition in CONDITIONS:
        first, named = (trial_of(songs, tested, condition, PHRASES, shared=each) for each in (False, True))
        best, either = (trial.right_answers(balanced=True).score for trial in (first, named))
        weights = 1 / np.bincount(named.truth)[named.truth]
        answered = named.guesses.confidence >= LEAST_CONFIDENCE
        yield (
            f"{condition} {with_interval(best, first.interval(best, balanced=True))}, among those named "
            f"{either:.1%}, answered {np.average(answered, weights=weights):.0%}, of which right "
            f"{np.average(named.guesses.right, weights=weights * answered):.0%}"
        )


def answer(model: MusicModel, position: int) -> Answer:
    thresholds = [LEAST_CONFIDENCE] * len(model.labels)
    return main_answer(timeline(listen(sound(FILES[position]), model, thresholds)))


def share_answered(answers: Sequence[Answer]) -> str:
    count = sum(each.outcome == Reply.DANCE for each in answers)
    ends = binomtest(count, len(answers)).proportion_ci(method="wilson")
    return f"{count} of {len(answers)}, {with_interval(count / len(answers), ends)}"


def strangers_to(known: Collection[str]) -> set[str]:
    others = EVERY_DANCE - {*known}
    return {dance for dance in others if not any(share_music(DANCES[dance], DANCES[each]) for each in known)}


def refusal(name: str, repertoires: Sequence[set[str]]) -> None:
    """Whole songs of the dances that each model lacks, and that share music with none of its own."""
    tests = [
        (model, position)
        for songs in map(songs_of, repertoires)
        for model in [trained(songs, songs.positions)]
        for position in of_dances(range(len(FILES)), strangers_to(songs.labels))
    ]
    rules = {
        "as it is": lambda model: model.other_music,
        "against music at large alone": lambda model: ANY_MUSIC * model.ear.prior,
        "without refusal": lambda model: 0 * model.other_music,
    }
    for rule, other in rules.items():
        answers = [answer(replace(model, other_music=other(model)), song) for model, song in tests]
        print(f"{name}, {rule}: answered {share_answered(answers)}", flush=True)


def under_other_names(dances: Collection[str]) -> str:
    """A model of dances whose tempo and rhythm it must learn from their songs alone. One seed."""
    renamed = {label: Dance(f"Dance {number}") for number, label in enumerate(sorted(dances))}
    songs = replace(songs_of(dances), repertoire=repertoire_of(renamed))
    folds = [(trained(songs, fold.train.tolist()), fold.test) for fold in songs.deal(repeat=0)]
    own = [answer(model, song) for model, test in folds for song in test.tolist()]
    model = trained(songs, songs.positions)
    others = [answer(model, song) for song in of_dances(range(len(FILES)), strangers_to(dances))]
    return f"answered its own {share_answered(own)}, and others {share_answered(others)}"


def small_models(dances: int, each: int, count: int) -> str:
    """Of random dances, as a school's first model would be."""
    random, own, others = np.random.default_rng(1), [], []
    for _ in range(count):
        songs = songs_of(random.permutation(sorted(EVERY_DANCE))[:dances].tolist())
        dealt = [random.permutation(of_dances(songs.positions, {label})).tolist() for label in songs.labels]
        model = trained(songs, [song for some in dealt for song in some[:each]])
        own += [answer(model, song) for some in dealt for song in some[each : each + 2]]
        strangers = random.permutation(of_dances(range(len(FILES)), strangers_to(songs.labels)))
        others += [answer(model, song) for song in strangers[:10].tolist()]
    return f"answered its own {share_answered(own)}, and others {share_answered(others)}"


def salsas_called_samba(folds: HeldOut, tonight: Collection[str]) -> str:
    answers = [
        answer(model.only(tonight), song) for model, test in folds for song in of_dances(test, {"salsa"})
    ]
    said = [each.guess for each in answers if each.guess and each.outcome == Reply.DANCE]
    sambas = [guess.confidence for guess in said if guess.label == "samba"]
    return (
        f"of {len(answers)} hearings, {sum(guess.label == 'salsa' for guess in said)} salsa and "
        f"{len(sambas)} samba, {sum(confidence > 0.8 for confidence in sambas)} at over 80%"
    )


def main() -> None:
    songs = songs_of(EVERY_DANCE)
    folds = held_out(songs)
    for name, tonight in {"all": EVERY_DANCE, "ballroom": BALLROOM, "social": SOCIAL}.items():
        print(f"23 dances, {name} ticked", *after_a_phrase(songs, folds, tonight), sep=" | ", flush=True)
        print(f"Salsas, {name} ticked:", salsas_called_samba(folds, tonight))
    for name, dances in {"ballroom": BALLROOM, "social": SOCIAL}.items():
        own = songs_of(dances)
        print(f"A {name} model", *after_a_phrase(own, held_out(own), dances), sep=" | ", flush=True)
    all_but_one = [EVERY_DANCE - {dance} for dance in sorted(EVERY_DANCE)]
    refusal("One dance left out", list(filter(strangers_to, all_but_one)))
    refusal("A ballroom model", [BALLROOM])
    print("Four dances of three songs:", small_models(4, 3, count=30))
    for half in (sorted(SOCIAL)[::2], sorted(SOCIAL)[1::2]):
        print("Under other names,", *half, under_other_names(half))


if __name__ == "__main__":
    main()
