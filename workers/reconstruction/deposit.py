"""A deposit for an archive: a zipped BagIt bag (RFC 8493), which `sha256sum -c` is enough to verify."""

import hashlib
import io
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

CHUNK_BYTES = 1 << 20
DECLARATION = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"


def write_deposit(
    target: IO[bytes], name: str, record: Mapping[str, str], files: Mapping[str, bytes | IO[bytes]]
) -> None:
    """`record` describes it ("Performer", "Rights"); `files` are streamed to their paths under data/."""
    folder = safe_name(name)
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:

        def add(path: str, content: bytes | IO[bytes]) -> str:
            source, checksum = (
                io.BytesIO(content) if isinstance(content, bytes) else content,
                hashlib.sha256(),
            )
            with archive.open(f"{folder}/{path}", "w", force_zip64=True) as entry:
                while chunk := source.read(CHUNK_BYTES):
                    checksum.update(chunk)
                    entry.write(chunk)
            return f"{checksum.hexdigest()}  {path}\n"

        tags = {
            "bagit.txt": DECLARATION,
            "bag-info.txt": "".join(
                f"{label}: {' '.join(value.split())}\n" for label, value in record.items()
            ),
            "manifest-sha256.txt": "".join(
                add(_payload_path(path), content) for path, content in files.items()
            ),
        }
        add(
            "tagmanifest-sha256.txt",
            "".join(add(path, text.encode()) for path, text in tags.items()).encode(),
        )


def safe_name(name: str) -> str:
    """A name that every file system takes, and that cannot lead out of its folder."""
    return re.sub(r"[^\w .()-]", "_", name).strip(" .") or "unnamed"


def _payload_path(path: str) -> str:
    return "/".join(["data", *map(safe_name, PurePosixPath(path).parts)])
