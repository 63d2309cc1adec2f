"""Small synthetic files, as users would bring them."""

import io
import zipfile
from itertools import product

import numpy as np

from workers.motion.synthetic import STYLES, synthetic_dance


def dance_file(style=STYLES[0], dancer=1, choreography=1, seconds=4.0):
    motion = synthetic_dance(style, dancer, choreography, seconds)
    file = io.BytesIO()
    np.savez(file, positions=motion.positions, fps=motion.fps)
    return file.getvalue()


def dance_files(styles=2, dancers=2, choreographies=2):
    """Files by path: a folder per style, and a manifest with the dancer and choreography."""
    files, rows = {}, ["file,dancer,choreography"]
    for style, dancer, number in product(STYLES[:styles], range(dancers), range(choreographies)):
        path = f"{style}/{style}-d{dancer}-c{number}.npz"
        files[path] = dance_file(style, dancer, number)
        rows.append(f"{path},d{dancer},{style} {number}")
    return files | {"manifest.csv": "\n".join(rows).encode()}


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return file.getvalue()


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder
