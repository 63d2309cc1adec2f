"""Features of a run's songs, with its own rooms and crowds."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from apps.datasets.dances import CROWD, ROOM, TEST_CROWD, TEST_ROOM, hall_role
from apps.datasets.files import DatasetFiles
from apps.experiments.experiment import ClipRecord
from workers.audio.sound import Sound
from workers.errors import InputError

if TYPE_CHECKING:
    from workers.music.recipe import Arrays, Halls, Recipe

CROWD_SECONDS = 300


@dataclass
class Describer:
    """A recipe with the run's hall recordings, as `Classification` caches it."""

    recipe: "Recipe"
    recordings: list[ClipRecord]
    files: DatasetFiles

    @cached_property
    def feature_key(self) -> str:
        used = repr([(hall_role(clip.label), clip.content) for clip in self.recordings])
        return f"{self.recipe.key}-{hashlib.sha256(used.encode()).hexdigest()[:16]}"

    def features(self, sound: Sound, /) -> "Arrays":
        if sound.seconds < self.recipe.window_seconds:
            raise InputError(f"It is shorter than one window of {self.recipe.window_seconds} s.")
        return self.recipe.describe(sound, self.halls)

    @cached_property
    def halls(self) -> "Halls":
        from workers.audio.halls import Hall, impulse_response
        from workers.music.recipe import Halls

        def sounds(role: str) -> list[np.ndarray]:
            chosen = (clip for clip in self.recordings if hall_role(clip.label) == role)
            return [self.files.sound(clip.content).middle(CROWD_SECONDS).copy() for clip in chosen]

        def hall(rooms: str, crowds: str) -> Hall:
            return Hall([impulse_response(clap) for clap in sounds(rooms)], sounds(crowds))

        return Halls(hall(ROOM, CROWD), hall(TEST_ROOM, TEST_CROWD))
