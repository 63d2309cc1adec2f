"""Distances in terms of the body: centimetres where the clip's units are known, else its height."""

from dataclasses import dataclass

from workers.motion.motion import CENTIMETRES


@dataclass(frozen=True)
class Scale:
    factor: float
    unit: str

    @classmethod
    def of(cls, units: str, height: float) -> "Scale":
        return (
            cls(CENTIMETRES[units], "cm") if units in CENTIMETRES else cls(100 / (height or 1), "% of height")
        )

    def __call__(self, distance: float) -> float:
        return distance * self.factor

    def text(self, distance: float) -> str:
        return f"{self(distance):.1f}{' ' * self.unit.isalpha()}{self.unit}"
