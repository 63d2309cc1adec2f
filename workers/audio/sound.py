"""The one shape that every audio format becomes, and its stored form."""

import io
import struct
import wave
from dataclasses import dataclass

import numpy as np

from workers.errors import InputError
from workers.types import FloatArray

_MAGIC = b"DSND"
_VERSION = 1
_HEADER = struct.Struct("<4sHIf")  # magic, version, rate, peak
_FULL_SCALE = 32767


@dataclass(frozen=True, eq=False)
class Sound:
    samples: FloatArray
    """Mono float32, with full scale at 1."""
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def middle(self, seconds: int) -> FloatArray:
        """The samples of at most this many seconds."""
        spare = max(len(self.samples) - seconds * self.rate, 0)
        return self.samples[spare // 2 :][: seconds * self.rate]


def sound_to_bytes(sound: Sound) -> bytes:
    peak, steps = _sixteen_bits(sound)
    return _HEADER.pack(_MAGIC, _VERSION, sound.rate, peak) + steps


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
        writer.writeframes(_sixteen_bits(sound)[1])
    return file.getvalue()


def _sixteen_bits(sound: Sound) -> tuple[float, bytes]:
    """16-bit samples scaled to their peak, so that quiet sound keeps its detail and none is clipped."""
    peak = float(np.abs(sound.samples).max(initial=0)) or 1.0
    scaled = sound.samples / peak
    scaled *= _FULL_SCALE
    return peak, np.rint(scaled, out=scaled).astype("<i2").tobytes()
