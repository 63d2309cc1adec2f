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
    bell: str = ""
    """A second percussionist, where the band has one."""
    lilt: float = 0
    """The share of arrangements that swing within each half of a beat."""
    programmed: float = 0.3
    """The share of records whose drums come from a machine."""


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
    # A clave, the congas' tumbao, a bass that avoids beat one, and the piano's montuno.
    "salsa": Rhythm(
        4, (160, 216), swing=0, drums=1, legato=0.45, programmed=0.15,
        kick=". . ......x.....x... ......x.........",
        snare="o.o.X.o.o.o.X.X. o.o.X.o.o.o.X.X. o.o.X.X.X.o.X.X.o.o.X.o.o.o.X.X.",
        cymbal="X...x.x.X...x.x. X.x.x.x.X.x.x.x. X...x.X...x...x.X...X...x.x...x.",
        percussion="X...x.x.X...x.x. X...x...X...x.x.X...x.x.X...x.x. X...X...x.x.x.x...x.x.x.X...x.x. "
        "X...x.X...x...x.X...X...x.x...x.",
        bell=". X.....X.....X.......X...X....... X.....X.......X.....X...X....... X.......X.......",
        bass="......X.....X... ......X.....X... X.....X.....X... X.....X.....X.........X.....X...",
        chords="X...x.x...x...x...x...x...x...x. X...x...x.x...x...x...x...x...x. "
        "..x...x.x...x.....x...x...x...x. X.x.x.X...x.x.X...x.x.X...x.x.x.",
    ),
    # The güira's even scrape, a bongo that drops on four, and guitars in broken chords.
    "bachata": Rhythm(
        4, (114, 144), swing=0, drums=1, legato=0.5,
        kick=". . x.......x...x... x.....x.x...x...",
        snare=". X.o.x.o.X.o.x... x...x...x...x... x.x.x.x.x.x...x.",
        cymbal="X.x.X.x.X.x.X.x. X.x.X.x.X.x.X.x. X.x.x.x.X.x.x.x. X.x.X.xxX.x.X.xx X.xxX.xxX.xxX.xx",
        percussion="x.o.x.o.x.o.X.o. X.o.x.o.X.o.X.o. x...x.x.x...X...",
        bell=". ............X... ............X.x.",
        bass="X.....x.X...X... X.....x.X...X... X.......X...X... X.....x.X.....x. X.....x.X...X.x.",
        chords="X.x.x.x.X.x.X.x. x.x.x.x.x.x.x.x. ..x.x.x...x...x. X.x.X.x.X.x.X.x. x.xxx.x.x.x.x.x.",
    ),
    # The tambora's roll into beat one, under a galloping güira.
    "merengue": Rhythm(
        2, (118, 160), swing=0, drums=1, legato=0.3,
        kick="X...X... X...X... .",
        snare="X..xx.x.X.x.xxxx X..x..x.X.x.xxxx ...x..x. X..xX.x.",
        cymbal="X.xxX.xx X.xxX.xx XoxxXoxx X.xxX.xxX.xxXxxx",
        percussion="X..x..x.....XXXX ..x...XX x..xx.XX ...X..X.",
        bass="X...X... X...X... X...X...X..x..x. X..xX...",
        chords="x.xx.x.x.x.xx.x. xxxxxxxx x.xx.xx. .x.xx.x. x..x..x.",
    ),
    # A long and two short scrapes to the beat, with chords on the off-beat.
    "cumbia": Rhythm(
        2, (80, 108), swing=0, drums=1, legato=0.35,
        kick="X...X... X...x.x. .",
        snare=". ..x...x. ..x...xx ..x..xx.",
        cymbal="X.xxX.xx X.xxX.xx X.xoX.xo x.Xxx.Xx",
        percussion="..X...XX ..X...X. o.X.o.Xx ..X...X...X..XX.",
        bell=". X...X... X...x.x.",
        bass="X...x.x. X...x.x. X...X... X..xX.x. X...x.x.X...X...",
        chords="..X...X. ..X...X. ..X...Xx ..Xx..Xx",
    ),
    # Oom-pah, from a village band or a country one.
    "polka": Rhythm(
        2, (104, 130), swing=0, drums=0.9, legato=0.3, lilt=0.35, programmed=0.1,
        kick="X...X...",
        snare="..X...X. ..X...X. ooXoooXo ..X..oX. o.Xoo.Xo",
        cymbal="..x...x. x.X.x.X. x.Xxx.Xx xoXoxoXo",
        percussion=". . ..x...x.",
        bass="X...X... X...X... X...X...X.x.X.x. X.x.X.x.",
        chords="..X...X. ..X...X. o.X.o.X. o.Xoo.Xo xoxoxoxo",
    ),
    # A bass on one and three, a backbeat or a train's shuffle, and strummed strings.
    "country": Rhythm(
        4, (160, 204), swing=0.35, drums=0.95, legato=0.5, programmed=0.15,
        kick="X.......X....... X.......X....... X.....x.X....... X.......X.x.....",
        snare="....X.......X... ....X.......X... o.o.X.o.o.o.X.o. o.o.X.o.o.o.X.x. ....X.....o.X...",
        cymbal="x...X...x...X... x.o.X.o.x.o.X.o. x...X.x.x...X.x. ....x.......x...",
        percussion=". . ....x.......x...",
        bass="X.......X....... X.......X....... X.....o.X....... X.......X.......X.......X...x...",
        chords="o...X...o...X... o...X.o.o...X.o. ....X.......X... x.o.x.o.x.o.x.o. x...X.x...x.X.x.",
    ),
    # A bass drum on every beat, and an open cymbal between.
    "disco": Rhythm(
        4, (108, 132), swing=0, drums=1, legato=0.5, lilt=0.2, programmed=0.8,
        kick="X...X...X...X...",
        snare="....X.......X... ....X.......X... ....X..o....X..o",
        cymbal="..X...X...X...X. o.X.o.X.o.X.o.X. ooXoooXoooXoooXo o.Xoo.Xoo.Xoo.Xo",
        percussion=". ....x.......x... ..xx..x...xx..x. x..x..x...x..x..",
        bass="x.X.x.X.x.X.x.X. ..X...X...X...X. X..x..x...x.x... X.....xx..x.x.x. X...x..x.xx.x... "
        "X..x..X.X..x..x.",
        chords="x..x..x...x..... xoXoxoXoxoXoxoXo ..x...x...x...x. x.....x......... x.xx.x.x.xx.x.x.",
    ),
    # A backbeat over a syncopated bass drum, as in soul and rhythm and blues.
    "funk": Rhythm(
        4, (88, 118), swing=0, drums=1, legato=0.55, lilt=0.35, programmed=0.7,
        kick="X.......X.x..... X.....x...x..... X..x....X.x..... X.....x.X....... X......xX.x..... "
        "X.x.......x..x.. X.......X....... X..x..x...x.....",
        snare="....X.......X... ....X.......X... ....X..o.o..X...",
        cymbal="x.x.x.x.x.x.x.x. X.x.X.x.X.x.X.x. xoxoxoxoxoxoxoxo x.x.x.xox.x.x.xo .",
        percussion=". ....X.......X... ....X.......X...",
        bass="X.....x...x..... X..x....X.x..... X.......x.x...x. X..x..x.....x.x. X......xX.......",
        chords="x............... x.....x......... ....x.......x... x..x..x......... ..x..x....x..x.. "
        "x...x...x...x...",
    ),
    # Blues in triplets.
    "shuffle": Rhythm(
        4, (108, 152), swing=1, drums=1, legato=0.45,
        kick="X.......X....... X...X...X...X... X.....x.X....... X.....x.X.....x.",
        snare="....X.......X... ....X.......X... ..o.X.o...o.X.o.",
        cymbal="X.x.X.x.X.x.X.x. X.o.X.o.X.o.X.o. x...X.x.x...X.x.",
        percussion=". . ....X.......X...",
        bass="X...X...X...X... X.x.X.x.X.x.X.x. X.....x.X.....x.",
        chords="X.x.X.x.X.x.X.x. ..x...x...x...x. ....X.......X... x.o.X.o.x.o.X.o.",
    ),
    # Even quavers and a backbeat.
    "rock": Rhythm(
        4, (120, 160), swing=0, drums=1, legato=0.55,
        kick="X.......X....... X.....x.X....... X.......X.x..... X.....x.X.x.....",
        snare="....X.......X... ....X.......X... ....X.x.....X...",
        cymbal="X.x.X.x.X.x.X.x. x.x.x.x.x.x.x.x. x...x...x...x...",
        percussion=". . ....X.......X...",
        bass="x.x.x.x.x.x.x.x. X.....x.X....... X.....x.X...x... X...X...X...X...",
        chords="x.x.X.x.x.x.X.x. x...X.x...x.X.x. ....X.......X... X.....X.........",
    ),
    # A walking bass under a ride cymbal, with stabs from the brass.
    "swing": Rhythm(
        4, (146, 200), swing=1, drums=1, legato=0.45, programmed=0.1,
        kick=". o...o...o...o... x.......x.......",
        snare="....x.......x... ....X.......X... ....x.....o.x... x...X.x.x...X.x.",
        cymbal="x...X.o.x...X.o. x...X.x.x...X.x. x...X...x...X...",
        percussion=". . ....x.......x...",
        bass="X...X...X...X... X...X...X...X... X...x...X...x.o.",
        chords="x...X...x...X... x...x...x...x... X.....X......... ......X.........X.....X.......x. "
        "..x...x...x...x.",
    ),
    # Slow and held, often with no drummer.
    "ballad": Rhythm(
        4, (61, 82), swing=0, drums=0.6, legato=0.95,
        kick="X.......X....... X.....x.X....... X......xX....... X.....x.X.x.....",
        snare="....x.......x... ....o.......o... ............x...",
        cymbal="x.x.x.x.x.x.x.x. o.o.o.o.o.o.o.o. xoxoxoxoxoxoxoxo .",
        percussion=". . . ....x.......x...",
        bass="X.......X....... X.....x.X....... X............... X......oX.....o.",
        chords="x...x...x...x... x.o.x.o.x.o.x.o. xoooxoooxoooxooo x.oox.o.x.oox.o. x..o..o.x..o..o.",
    ),
    # A slow backbeat whose semiquavers mostly swing.
    "slow_shuffle": Rhythm(
        4, (72, 92), swing=0, drums=1, legato=0.65, lilt=0.7,
        kick="X......xX....... X.......X....... X.....x.X....... X..x...xX.x..... X......xX.x.....",
        snare="....X.......X... ....X.......X... ....X..o....X..o",
        cymbal="x.xox.xox.xox.xo x.x.x.x.x.x.x.x. xoxoxoxoxoxoxoxo",
        percussion=". . ....x.......x...",
        bass="X......xX....... X.....x.X.....x. X..x....X..x.... X......xX.x....x",
        chords="x.xoX.xox.xoX.xo x.x.X.xo.ox.X.xo ..x...x...x...x. x..oX..ox..oX..o",
    ),
    # Three, three and two: the beat of zouk, kizomba and reggaeton.
    "dembow": Rhythm(
        4, (72, 102), swing=0, drums=1, legato=0.7, programmed=0.95,
        kick="X...X...X...X... X...X...X...X... X..x....X....... X..x..x.X...x...",
        snare="...X..X....X..X. ...X..X....X..X. ...x..X.....X... ......X.......X.",
        cymbal=". x.x.x.x.x.x.x.x. x..x..x.x..x..x. xoxoxoxoxoxoxoxo",
        percussion=". . ...x..x....x..x. x..x..x...x.x...",
        bass="X............... X.......X....... X..x..x.X..x..x. X..x....X..x.... X...X...X...X...",
        chords="x............... x..x..x.x..x..x. x.o.x.o.x.o.x.o. ...x..x....x..x.",
    ),
    # A drum machine at half time, over a long deep bass.
    "trap": Rhythm(
        4, (62, 90), swing=0, drums=1, legato=0.85, programmed=1,
        kick="X......x..x..... X..x......x..... X.....x..x...... X.........xx.... X......x.x....x.",
        snare="....X.......X... ....X.......X..o ....X..o.o..X...",
        cymbal="xxxxxxxxxxxxxxxx xoxoxoxoxoxoxoxo x.x.x.xxx.x.xxx.",
        percussion=". . ...x.....x....x.",
        bass="X......x..x..... X............... X..x......x..... X.....x.........",
        chords="x............... x.......x....... x.o.x.o.x.o.x.o. x..x..x.x..x..x.",
    ),
}  # fmt: skip
"""New ones go at the end: a rhythm's place seeds its songs, and names its score in every stored ear."""
