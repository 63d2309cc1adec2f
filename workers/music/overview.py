"""What a song's player shows: its waveform, and the rhythm scores that give its tempo."""

from itertools import pairwise

import numpy as np

from workers.audio.sound import Recording
from workers.music.ear import WINDOW, pretrained_ear
from workers.music.listening import SILENCE, rhythm_of
from workers.types import FloatArray

BARS = 240
TEMPO_SECONDS = 45


def overview_key() -> str:
    return f"overview-2-{pretrained_ear().key}"


def overview(sound: Recording) -> dict[str, FloatArray]:
    """`levels` peak at 1. `rhythm` is missing where the sound is silent or shorter than a window."""
    edges = np.linspace(0, sound.length, min(BARS, sound.length) + 1).astype(int)
    levels = np.array([sound.part(start, stop).std() for start, stop in pairwise(edges)])
    arrays = {"levels": levels / max(levels.max(), SILENCE)}
    middle = sound.middle(TEMPO_SECONDS)
    if len(middle) >= WINDOW and middle.std() >= SILENCE:
        arrays["rhythm"] = rhythm_of(pretrained_ear(), middle)
    return arrays
