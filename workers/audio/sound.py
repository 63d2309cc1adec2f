"""The one shape that every audio format becomes, and its stored form."""

import io
import struct
import wave
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workers.errors import InputError
from workers.types import FloatArray

_MAGIC = b"DSND"
_VERSION = 1
_HEADER = struct.Struct("<4sHIf")  # magic, version, rate, peak
_FULL_SCALE = 32767
_BLOCK = 2**20


@dataclass(frozen=True, eq=False)
class Sound:
    samples: FloatArray
    """Mono float32, with full scale at 1."""
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def peak(self) -> float:
        """1 for silence, so that it can be divided by."""
        return float(max(self.samples.max(initial=0), -self.samples.min(initial=0))) or 1.0

    def middle(self, seconds: int) -> FloatArray:
        """The samples of at most this many seconds."""
        spare = max(len(self.samples) - seconds * self.rate, 0)
        return self.samples[spare // 2 :][: seconds * self.rate]


def sound_to_bytes(sound: Sound) -> bytes:
    file = io.BytesIO()
    file.write(_HEADER.pack(_MAGIC, _VERSION, sound.rate, sound.peak))
    file.writelines(_sixteen_bits(sound))
    return file.getvalue()


def sound_from_bytes(data: bytes) -> Sound:
    if len(data) < _HEADER.size or _HEADER.unpack_from(data)[:2] != (_MAGIC, _VERSION):
        raise InputError(
            "The stored sound is in a format that this version cannot read; import the clip again."
        )
    _, _, rate, peak = _HEADER.unpack_from(data)
    steps = np.frombuffer(data, "<i2", offset=_HEADER.size)
    return Sound(steps * np.float32(peak / _FULL_SCALE), rate)


def sound_to_wav(sound: Sound) -> bytes:
    """A file that every browser plays, at full volume."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, sound.rate, 0, "NONE", ""))
        for block in _sixteen_bits(sound):
            writer.writeframes(block)
    return file.getvalue()


def _sixteen_bits(sound: Sound) -> Iterator[bytes]:
    """Scaled to the peak, so that quiet sound keeps its detail. In blocks, since an evening is 0.5 GB."""
    peak = sound.peak
    for start in range(0, len(sound.samples), _BLOCK):
        yield np.rint(sound.samples[start : start + _BLOCK] / peak * _FULL_SCALE).astype("<i2").tobytes()
