from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from dancesite import command
from workers.audio.decoding import AUDIO_SUFFIXES, read_sound
from workers.errors import InputError
from workers.music.ear import PRETRAINED

LEAST_SONGS = 45


class Command(command.Command):
    help = "Train the networks that every music model starts from. It takes ten minutes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--music", type=Path, required=True, help="any real music; its labels are not used"
        )
        parser.add_argument("--rooms", type=Path, required=True, help="impulse responses")
        parser.add_argument("--crowds", type=Path, required=True, help="crowd noise")
        parser.add_argument(
            "--other",
            type=Path,
            required=True,
            help="other sounds, with “speech” or “applause” in such names",
        )
        parser.add_argument("--songs", type=int, default=8580, help="synthetic arrangements to learn from")
        parser.add_argument("--into", type=Path, default=PRETRAINED.parent, help="default: the source tree")

    def handle(self, music: Path, rooms: Path, crowds: Path, other: Path, into: Path, **options: Any) -> None:
        from workers.audio.halls import Hall
        from workers.music.pretraining import pretrain

        if options["songs"] < LEAST_SONGS:
            raise InputError(f"Give --songs at least {LEAST_SONGS}, so that it hears every kind of sound.")
        recordings = defaultdict(list, music=list(sounds_in(music).values()))
        noise = sounds_in(crowds)
        for path, samples in (noise | sounds_in(other)).items():
            kind = next((kind for kind in ("speech", "applause") if kind in path.name), "noise")
            recordings[kind].append(samples)
        hall = Hall(list(sounds_in(rooms).values()), list(noise.values()))
        into.mkdir(parents=True, exist_ok=True)
        ear = pretrain(recordings, hall, songs=options["songs"])
        np.savez(into / PRETRAINED.name, allow_pickle=False, **ear.arrays())
        self.stdout.write(f"Wrote {into / PRETRAINED.name}.")


def sounds_in(folder: Path) -> dict[Path, np.ndarray]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    if not paths:
        raise InputError(f"There are no sound files in “{folder}”; name a folder that has some.")
    return {path: read_sound(path).samples for path in paths}
