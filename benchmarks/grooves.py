"""Synthetic arrangements with exact beats: the accompaniment grooves of MMA, played by FluidSynth.

It needs Debian's mma, fluidsynth, fluid-soundfont-gm and timgm6mb-soundfont.
"""

import re
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workers.audio.decoding import SAMPLE_RATE
from workers.types import FloatArray

LIBRARY = Path("/usr/share/mma/lib")
SOUND_FONTS = [f"/usr/share/sounds/sf2/{name}.sf2" for name in ("FluidR3_GM", "FluidR3_GM", "TimGM6mb")]
NO_SONG = re.compile("zoom/|metronome|none|intro|end|fill|break|count(?!ry)", re.IGNORECASE)
"""Drum machines' patterns, and the parts that a band plays only for a bar or two."""
TEMPI = {
    "vien|fastwaltz|frenchwaltz|fastjazzwaltz": (160, 186),
    "jazzwaltz|broadwaywaltz": (120, 170),
    "waltz|lullaby": (82, 110),
    "samba|quick|polka|mereng|march|bluegrass|charleston|2beat|zydeco": (190, 232),
    "salsa|mambo|son|jive|fast|twist|bebop|dixie|bog|boog|ska|gypsy|western|rag": (152, 200),
    "slow|ballad|68|128|hymn|16|hop": (68, 104),
    "rhumba|bolero|beguine|funk": (88, 116),
    "cha|tango|fox|dance|disco|house|tran|techno|rave": (112, 134),
    "swing|band|jazz|shuffle": (112, 176),
    "": (92, 148),
}
"""Beats a minute, by the first pattern that the name of a groove's file holds."""
SINGERS = "VoiceOohs ChoirAahs SynthVox TenorSax AltoSax Trumpet Violin Accordion Piano1 Flute CleanGuitar"
CHORDS = (["C", "F", "G", "G7", "Am", "Dm", "Em", "C", "D7"], ["Am", "Dm", "E7", "Am", "G", "F", "C", "Em"])


@dataclass(frozen=True)
class Groove:
    file: str
    name: str
    beats_per_bar: int

    @property
    def use(self) -> str:
        """Files whose names begin alike, such as salsa and salsa2, are on the same side."""
        family = re.sub("[^a-z0-9]", "", Path(self.file).name.lower())[:4]
        return {0: "test", 4: "test", 1: "tuning"}.get(zlib.crc32(family.encode()) % 8, "training")


@dataclass(frozen=True, eq=False)
class Arrangement:
    samples: FloatArray
    """Beat one falls on the first."""
    beats_per_minute: float
    beats_per_bar: int


def grooves(use: str) -> list[Groove]:
    found = []
    for path in sorted(LIBRARY.glob("*/*.mma")):
        file, metre = str(path.relative_to(LIBRARY).with_suffix("")), ""
        for command, word in re.findall(r"(?im)^\s*(time|defgroove)\s+(\S+)", path.read_text("latin-1")):
            if command.lower() == "time":
                metre = word.removesuffix("/4")
            elif metre in ("3", "4") and not NO_SONG.search(f"{file} {word}"):
                found.append(Groove(file, word, int(metre)))
    return [groove for groove in found if groove.use == use]


def arrange(groove: Groove, seconds: float, rng: np.random.Generator) -> Arrangement:
    """With random chords, a random tune and a random balance between the players."""
    usual = next(tempi for pattern, tempi in TEMPI.items() if re.search(pattern, groove.file.lower()))
    tempo = int(rng.integers(*usual))
    bars = int(seconds * tempo / 60 / groove.beats_per_bar) + 1
    with TemporaryDirectory() as folder:
        Path(folder, "song.mma").write_text("\n".join(_score(groove, tempo, bars, rng)) + "\n")
        play = f"-niq -R0 -C0 -r {SAMPLE_RATE} -o synth.dynamic-sample-loading=1 -T raw -O float -F song.raw"
        for command in (
            ["mma", "song.mma"],
            ["fluidsynth", *play.split(), rng.choice(SOUND_FONTS), "song.mid"],
        ):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        stereo = np.fromfile(Path(folder, "song.raw"), np.float32).reshape(-1, 2)
    return Arrangement(stereo[: int(seconds * SAMPLE_RATE)].mean(axis=1), tempo, groove.beats_per_bar)


def _score(groove: Groove, tempo: int, bars: int, rng: np.random.Generator) -> list[str]:
    lines = [
        f"RndSeed {rng.integers(10**6)}",
        f"Tempo {tempo}",
        f"Use {groove.file}",
        f"Groove {groove.name}",
        f"Transpose {rng.integers(-5, 7)}",
        *(f"AllTracks {part} Volume {rng.integers(35, 140)}" for part in ("Drum", "Bass Walk", "Chord")),
        f"Solo Voice {rng.choice(SINGERS.split())}",
        f"Solo Octave {rng.integers(4, 6)}",
        f"Solo Volume {rng.integers(60, 170)}",
        "Solo RTime 15",
    ]
    chords, bars_per_chord = CHORDS[rng.integers(2)], rng.choice([1, 1, 2] if tempo < 150 else [1, 2, 2, 4])
    splitting, syncopation, resting = rng.uniform(0, [0.3, 0.6, 0.6])
    for bar in range(bars):
        if bar % bars_per_chord == 0:
            chord = rng.choice(chords)
        if rng.random() > resting:
            lines.append(f"Solo Riff {_tune(groove.beats_per_bar, syncopation, rng)}")
        splits = bars_per_chord == 1 and rng.random() < splitting
        lines.append(f"{chord} / {rng.choice(chords)}" if splits else chord)
    return lines


def _tune(beats: int, syncopation: float, rng: np.random.Generator) -> str:
    """One bar. A singer often comes in late, or between the beats."""
    sung = rng.random(2 * beats) < np.resize([0.75 - syncopation / 2, syncopation], 2 * beats)
    starts = sorted({0, *np.flatnonzero(sung)})
    return "".join(
        "+".join("8" * eighths) + (rng.choice(list("cdefgab")) if sung[start] else "r") + ";"
        for start, eighths in zip(starts, np.diff([*starts, 2 * beats]), strict=True)
    )
