"""What a song's player shows: its waveform, and the rhythm scores that give its tempo."""

import numpy as np

from workers.audio.sound import Sound
from workers.music.ear import WINDOW, pretrained_ear
from workers.music.listening import SILENCE, rhythm_of
from workers.types import FloatArray

OVERVIEW_KEY = "overview-1"
BARS = 240
TEMPO_SECONDS = 45


def overview(sound: Sound) -> dict[str, FloatArray]:
    """`levels` peak at 1. `rhythm` is missing where the sound is silent or shorter than a window."""
    levels = np.array([part.std() for part in np.array_split(sound.samples, min(BARS, len(sound.samples)))])
    arrays = {"levels": levels / max(levels.max(), SILENCE)}
    middle = sound.middle(TEMPO_SECONDS)
    if len(middle) >= WINDOW and middle.std() >= SILENCE:
        arrays["rhythm"] = rhythm_of(pretrained_ear(), middle)
    return arrays
