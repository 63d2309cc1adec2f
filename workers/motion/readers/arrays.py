from dataclasses import replace
from pathlib import Path

import numpy as np

from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.types import Progress


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    try:
        loaded = np.load(path)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, OSError) as error:
        raise InputError(
            "The file is not a NumPy array of numbers; save it again with numpy.save."
        ) from error
    return captures_from_arrays(arrays, corrections)


def captures_from_arrays(arrays: dict[str, np.ndarray], corrections: Corrections) -> list[Capture]:
    fps = float(arrays["fps"]) if "fps" in arrays else None
    found = [Capture(a, fps=fps, part=k) for k, a in arrays.items() if a.ndim == 3 and a.shape[2] in (2, 3)]
    if not found:
        raise InputError("The file holds no array of poses; save one shaped (frames, joints, 3).")
    return found if len(found) > 1 else [replace(found[0], part="")]
