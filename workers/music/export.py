"""Every constant, filter and weight that listening uses, as JSON, for a browser to apply by itself."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from workers.music import counting, ear, listening, model, periodicity, spectrum

_CONSTANTS = {
    spectrum: "SAMPLE_RATE FRAME HOP TAPER BANDS REGISTERS TINY QUIET_BAND ONSET_RISE ONSET_MEMORY",
    periodicity: "LAGS TEMPI BEAT_LAGS BEAT_BLUR PITCH_CLASSES PARTS PAIRS "
    "LEAST_WEIGHT OVERLAP_DAMPING LEAST_HARMONY LEAST_SPREAD",
    ear: "CHANGE_LAGS HOLD_LAGS LEAST_MAGNITUDE LEAST_SIZE WINDOW PHRASE_WINDOWS KINDS",
    model: "FORMAT FIRMNESS LEAST_SHARE TEMPO_REACH ALSO_NAMED SURELY_UNTICKED",
    listening: "SILENCE MUSIC_STARTS MUSIC_STOPS MEMORY LEAST_AGREEMENT NEW_SONG_DOUBT ALSO_FITS",
}


def export(music_model: model.MusicModel, thresholds: Sequence[float]) -> dict[str, Any]:
    """Constants keep their Python names. An array is its shape, and little-endian float32 in Base64."""
    values = {name: getattr(module, name) for module, names in _CONSTANTS.items() for name in names.split()}
    values |= music_model.arrays() | {
        "RHYTHM_PRIOR": music_model.ear.prior,
        "partners": music_model.partners,
        "unticked": list(music_model.unticked),
        "labels": music_model.labels,
        "dances": [asdict(dance) for dance in music_model.dances],
        "thresholds": list(thresholds),
        "counter": counting.exported(),
    }
    return {
        name: _encoded(value) if isinstance(value, np.ndarray) else value for name, value in values.items()
    }


def _encoded(array: np.ndarray) -> dict[str, Any]:
    return {"shape": array.shape, "float32": b64encode(array.astype("<f4").tobytes()).decode()}
