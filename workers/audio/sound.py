"""The one shape that every audio format becomes, and its stored form."""

import io
import struct
import wave
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from workers.errors import InputError
from workers.types import FloatArray

_MAGIC = b"DSND"
_VERSION = 1
_HEADER = struct.Struct("<4sHIf")  # magic, version, rate, peak
_FULL_SCALE = 32767
_BLOCK = 2**20


class Recording:
    """Sound that is read a part at a time, since an evening is 0.5 GB."""

    rate: int

    @property
    def length(self) -> int:
        """In samples."""
        raise NotImplementedError

    def part(self, start: int, stop: int) -> FloatArray:
        """Those of these samples that there are."""
        raise NotImplementedError

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    @property
    def peak(self) -> float:
        """1 for silence, so that it can be divided by."""
        return float(max((np.abs(block).max() for block in self.blocks()), default=0)) or 1.0

    def blocks(self, size: int = _BLOCK) -> Iterator[FloatArray]:
        return (self.part(start, start + size) for start in range(0, self.length, size))

    def middle(self, seconds: int) -> FloatArray:
        """The samples of at most this many seconds."""
        start = max(self.length - seconds * self.rate, 0) // 2
        return self.part(start, start + seconds * self.rate)


@dataclass(frozen=True, eq=False)
class Sound(Recording):
    samples: FloatArray
    """Mono float32, with full scale at 1."""
    rate: int

    @property
    def length(self) -> int:
        return len(self.samples)

    def part(self, start: int, stop: int) -> FloatArray:
        return self.samples[start:stop]


class SoundFile(Recording):
    """Samples that fill an open file from `offset` on, each to be multiplied by `scale`."""

    def __init__(self, file: IO[bytes], rate: int, dtype: str, offset: int = 0, scale: float = 1) -> None:
        self.rate = rate
        self._file, self._dtype, self._offset, self._scale = file, np.dtype(dtype), offset, np.float32(scale)
        file.seek(0, io.SEEK_END)
        self._length = (file.tell() - offset) // self._dtype.itemsize

    @property
    def length(self) -> int:
        return self._length

    def part(self, start: int, stop: int) -> FloatArray:
        self._file.seek(self._offset + start * self._dtype.itemsize)
        data = self._file.read(max(min(stop, self.length) - start, 0) * self._dtype.itemsize)
        return np.frombuffer(data, self._dtype) * self._scale


def write_stored(sound: Recording, file: IO[bytes]) -> None:
    peak = sound.peak
    file.write(_HEADER.pack(_MAGIC, _VERSION, sound.rate, peak))
    for block in _sixteen_bits(sound, peak):
        file.write(block)


def open_stored(file: IO[bytes]) -> SoundFile:
    file.seek(0)
    header = file.read(_HEADER.size)
    if len(header) < _HEADER.size or _HEADER.unpack(header)[:2] != (_MAGIC, _VERSION):
        raise InputError(
            "The stored sound is in a format that this version cannot read; import the clip again."
        )
    _, _, rate, peak = _HEADER.unpack(header)
    return SoundFile(file, rate, "<i2", _HEADER.size, peak / _FULL_SCALE)


def sound_to_bytes(sound: Sound) -> bytes:
    write_stored(sound, file := io.BytesIO())
    return file.getvalue()


def sound_from_bytes(data: bytes) -> Sound:
    stored = open_stored(io.BytesIO(data))
    return Sound(stored.part(0, stored.length), stored.rate)


def write_wav(sound: Recording, file: IO[bytes]) -> None:
    """A file that every browser plays, at full volume."""
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, sound.rate, 0, "NONE", ""))
        for block in _sixteen_bits(sound, sound.peak):
            writer.writeframes(block)


def sound_to_wav(sound: Recording) -> bytes:
    write_wav(sound, file := io.BytesIO())
    return file.getvalue()


def _sixteen_bits(sound: Recording, peak: float) -> Iterator[bytes]:
    """Scaled to the peak, so that quiet sound keeps its detail."""
    return (np.rint(block / peak * _FULL_SCALE).astype("<i2").tobytes() for block in sound.blocks())
