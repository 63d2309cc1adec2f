"""How bands play for each dance: the patterns from which synthetic arrangements are drawn.

A pattern has four steps to the beat and repeats: X is an accent, x a note, o a soft note and a dot a rest.
Spaces separate a part's alternatives.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rhythm:
    beats_per_bar: int
    beats_per_minute: tuple[float, float]
    swing: float
    """The share of arrangements whose off-beats are late."""
    drums: float
    """The share of arrangements with a drummer."""
    legato: float
    """From 0, where every note is clipped, to 1, where every note is held."""
    kick: str
    snare: str
    cymbal: str
    percussion: str
    bass: str
    chords: str


RHYTHMS = {
    "waltz": Rhythm(
        3, (80, 98), swing=0.35, drums=0.5, legato=0.9,
        kick="X........... X.........o.",
        snare="....o...o... ........x... ....o.o.o... ....x...x...",
        cymbal="....x...x... x...x.o.x... o...o...o... x.o.x.o.x.o. x...x.o.x.o.",
        percussion=". . . ....o...o...",
        bass="X........... X........... X.......o... X.........o.",
        chords="....x...x... ....x...x... x.o.o.o.o.o. x...x...x... ..o.x.o.x... x.o.x...x... xoo.xoo.xoo.",
    ),
    "viennese": Rhythm(
        3, (160, 190), swing=0.15, drums=0.55, legato=0.7,
        kick="X........... X...................o...",
        snare="....x...x... ............X........... ....o...o...",
        cymbal="....x...x... x...o...o... x...o.o.o...",
        percussion=". . . ....o...o...",
        bass="X........... X........... X...................o...",
        chords="....x...x... ....x...x... x...o...o... x...x...x...",
    ),
    "tango": Rhythm(
        4, (116, 134), swing=0, drums=0.65, legato=0.15,
        kick="X...x...X...x... X.......X....... X.....x.X...x...",
        snare="x...x...x...x.X. x...x...x...xoXo x...x...x...x... o.....x.x...x... x...x...x.x.x.x.",
        cymbal=". x...x...x...x... x...x...x...x.x.",
        percussion=". . . x.....x.x...x...",
        bass="X...x...X...x... X...x...X...x.x. X.....x.X...x... X.......X.....x. X.....X.....X...",
        chords="X...X...X...X... X...X...X...X.x. X.....x.X...X... X...x...X...x...X.X...x.X...x.x.",
    ),
    "foxtrot": Rhythm(
        4, (108, 138), swing=1, drums=0.95, legato=0.65,
        kick="x.......x....... o...o...o...o... x.....o.x.......",
        snare="....x.......x... ....X.......X... ....x.....o.x...",
        cymbal="x...X.o.x...X.o. ....x.......x... x...X...x...X.o.",
        percussion=". . ....x.......x...",
        bass="X.......X....... X...x...X...x... X.....o.X.....o. X...x...X...x.o.",
        chords="....x.......x... o...x...o...x... x.....x......... ......x.......x.x.....x.........",
    ),
    "quickstep": Rhythm(
        4, (188, 212), swing=0.9, drums=1, legato=0.35,
        kick="X.......X....... x...o...x...o...",
        snare="....x.......x... ....X.......X... ....x.......x.o.",
        cymbal="x...X.o.x...X.o. ....x.......x... x...X...x...X.o.",
        percussion=". . x...x.o.x...x...",
        bass="X.......X....... X.......X....... X...x...X...x...",
        chords="....X.......X... o...X...o...X... x.....x.........",
    ),
    "chacha": Rhythm(
        4, (104, 130), swing=0, drums=1, legato=0.4,
        kick="X...X...X...X... X.....x.X....... X.......X....... X.....x.X...x...",
        snare="....X.......X... ....x.......x.x. ....X.......X... .",
        cymbal="X.x.X.x.X.x.X.x. X...x.x.X...x.x. o.X.o.X.o.X.o.X. xoxoxoxoxoxoxoxo",
        percussion="X...X...X...X... o.o.X.o.o.o.X.X. X...X...X...X.x. X...x.x.X...x.x.",
        bass="X.....x.X...x... X.....x.....x... X.......X...x.x. X.....x.X....... x.x.x.x.x.x.x.x.",
        chords="..x...x...x...x. x...x.x...x...x. X...x...x...x.x. x..x..x...x.x... ....x.x.....x.x.",
    ),
    "samba": Rhythm(
        2, (94, 108), swing=0, drums=1, legato=0.35,
        kick="x..oX..o X...X... x...X... X..xX..x",
        snare="...x..x. x..x..x. x.x..x.x.x.x.x.. x..x..x...x..x.. XooxXoox",
        cymbal="XooxXoox xoXoxoXo x.xxx.xx ..x...x.",
        percussion="x.x.xx.x.x.x.xx. X..x..x. xooXxooX x.xx.xx. ...x..x.",
        bass="x..oX..o X...X... X..x..x. X..xX...",
        chords="x.x..x.x.x.x.x.. x..x..x. ...x..x. .x.x..x. x..x..x...x.x...",
    ),
    "rumba": Rhythm(
        4, (80, 108), swing=0, drums=0.95, legato=0.85,
        kick="x.......x...x... x.....o.x....... . x.....x.....x...",
        snare=". . o.....o.....o.......o...o....... ..o...o.....o...",
        cymbal="x.oox.x.x.x.x.x. x.o.x.o.x.o.x.o. x.xxx.x.x.x.x.x.",
        percussion="o.oox.o.o.x.X.X. x.....x.....x.......x...x....... o.x.o.x.o.o.X.x. ..x...x...x.X.X.",
        bass="X.......x...x... X.....x.....x... X.....o.X...x... X.....o.X.......",
        chords="..x.o.x...x...x. x.o.o.o.o.o.o.o. ..x...x...x...x. x.....x.....x...",
    ),
    "paso_doble": Rhythm(
        2, (114, 128), swing=0, drums=0.95, legato=0.25,
        kick="X...X... X...x...",
        snare="..x...x. x.xxx.x. ..xx..x. X.xxX.xxX.x.X.x. ..x...x...xxx.x.",
        cymbal="X...X... ..x...x. X.......",
        percussion=". x.xxx.x. xoooX.x. x.xxx.xx",
        bass="X...X... X...X... X...X...X.x.X...",
        chords="..X...X. ..X...X. ..xx..X. X.xxX.x. ..X...X...xxX.X.",
    ),
    "jive": Rhythm(
        4, (152, 182), swing=0.65, drums=1, legato=0.35,
        kick="X.......X....... X...X...X...X... X.....x.X....... X.......X.x.....",
        snare="....X.......X... ....X.......X... ....X.x.....X... ..o.X.o...o.X.o.",
        cymbal="X.x.X.x.X.x.X.x. x...X.x.x...X.x. x...x...x...x...",
        percussion=". ....X.......X...",
        bass="X...X...X...X... X.x.X.x.X.x.X.x. X.....x.X...x... X.......X.......",
        chords="..x...x...x...x. x.x.X.x.x.x.X.x. ....X.......X... X.....X.........",
    ),
    # Music in four with no dance in mind, so that a beat is found at any tempo.
    "pop": Rhythm(
        4, (62, 200), swing=0.15, drums=0.85, legato=0.6,
        kick="X.......X....... X...X...X...X... X..x....X.x..... X.....x...x..... X.........x..x..",
        snare="....X.......X... ....X..o.o..X... ........X.......",
        cymbal="x.x.x.x.x.x.x.x. x...x...x...x... xoxoxoxoxoxoxoxo ..x...x...x...x.",
        percussion=". . ..x..x..x..x..x. x..x..x...x.x...",
        bass="X............... x.x.x.x.x.x.x.x. X..x....X.x..... ......x.....x...",
        chords="x...x...x...x... x.o.x.o.x.o.x.o. x..x..x.x..x..x. x.x..x.x.x.x.x.x",
    ),
}  # fmt: skip
