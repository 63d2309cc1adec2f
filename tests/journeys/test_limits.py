"""Files that are past a limit, or claim to be, are refused in far less memory than they would take."""

import io
import json
import sys
import zipfile

import numpy as np
import pytest

from tests.support.files import write_files
from tests.support.server import Installation

MEMORY_CAP_KB = 2**20


def huge_array_header():
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 17, 3)}
    )
    return file.getvalue()


def swelling_archive(member):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, huge_array_header())
        archive.getinfo(member).file_size = 3 * 2**30
    return file.getvalue()


FILES = {
    "array.npy": huge_array_header(),
    "arrays.npz": swelling_archive("positions.npy"),
    "clips.zip": swelling_archive("a.npy"),
    "sheet.xlsx": swelling_archive("xl/worksheets/sheet1.xml"),
    "nested.json": b"[" * 10**6 + b"]" * 10**6,
    "bytes.pkl": b"\x80\x04\x8e" + (2**40).to_bytes(8, "little"),
}


def test_they_are_refused_with_a_reason_under_a_memory_cap(tmp_path):
    if sys.platform != "linux":
        pytest.skip("needs Linux to cap memory")
    folder = write_files(tmp_path / "files", FILES)
    with (folder / "table.csv").open("wb") as table:
        table.truncate(3 * 2**30)  # a hole, which takes no disk
    capped = ["sh", "-c", f'ulimit -v {MEMORY_CAP_KB} && exec "$@"', "sh", sys.executable, "-m", "dancesite"]
    finished = Installation(tmp_path, capped).command("import_clips", folder, "--dataset", "A", "--json")
    reasons = {note["path"]: note["message"] for note in json.loads(finished.stdout)["notes"]}
    assert reasons.keys() == {f"files/{name}" for name in [*FILES, "table.csv"]}
    assert not any("Error" in reason for reason in reasons.values()), reasons
    assert "Traceback" not in finished.stderr
