"""TRC, the marker table of Motion Analysis, OpenSim and Pose2Sim."""

from itertools import dropwhile
from pathlib import Path

import numpy as np

from workers.errors import InputError
from workers.motion.capture import Capture
from workers.motion.corrections import Corrections
from workers.motion.readers.cells import is_numeric, number, numbers
from workers.motion.readers.vocabulary import UNITS
from workers.tables import numbered_rows
from workers.types import Progress

CLOCK_COLUMNS = 2


def read(path: Path, corrections: Corrections, progress: Progress) -> list[Capture]:
    rows = numbered_rows(path)
    try:
        keys = next(cells for _, cells in rows if cells[0].lower() == "datarate")
        header = dict(zip(map(str.lower, keys), next(rows)[1], strict=False))
        names = tuple(filter(None, next(rows)[1][CLOCK_COLUMNS:]))
        fps, promised = number(header["datarate"]), number(header["numframes"])
    except (KeyError, StopIteration, ValueError) as error:
        raise InputError(
            "The file does not start with TRC's DataRate, NumFrames and marker names; export it again."
        ) from error
    columns = range(CLOCK_COLUMNS, CLOCK_COLUMNS + 3 * len(names))
    frame_numbers, poses, cells = [], [], [""]
    for line, cells in dropwhile(lambda row: not is_numeric(row[1][0]), rows):
        frame_numbers += numbers(cells, [0], line)
        poses.append(np.array(numbers(cells, columns, line), np.float32))
    if len(poses) < promised or (len(cells) < columns.stop and (len(cells) - CLOCK_COLUMNS) % 3):
        raise InputError(
            f"The header promises {promised:,.0f} frames but the file ends in frame {len(poses):,}; "
            "copy or export it again."
        )
    units = header.get("units", "").lower()
    return [
        Capture(
            np.reshape(poses, (len(poses), len(names), 3)),
            names=names,
            fps=fps,
            frame_numbers=np.array(frame_numbers) if (np.diff(frame_numbers) > 0).all() else None,
            units=units if units in UNITS else "",
        )
    ]
