"""A clip's features as named columns, for analysis in other tools."""

from collections import Counter
from functools import cache
from itertools import compress

import numpy as np

from workers.motion.motion import Motion, cuts_within
from workers.names import field_name
from workers.style.body import RATE
from workers.style.default_recipe import DefaultRecipe
from workers.style.descriptors import FIRST_VERSION, WINDOW, describe, feature_qualities, width
from workers.style.laban import MEASURES, STROKE, profile
from workers.style.paper_recipe import PaperRecipe
from workers.style.visibility import window_stops
from workers.types import FloatArray

Columns = dict[str, FloatArray]
StyleRecipe = DefaultRecipe | PaperRecipe

TIMES = {
    "start_seconds": ("seconds", "Where the row's stretch of the clip starts."),
    "stop_seconds": ("seconds", "Where it stops."),
}
SIZE, SPEED = "torso lengths", "torso lengths a second"
LABAN = {
    "Arm work": (SPEED, "The mean speed of the wrists, seen from the hips."),
    "Footwork": (SPEED, "The mean speed of the ankles, seen from the hips."),
    "Trunk work": (SPEED, "The mean speed of the shoulders, seen from the hips."),
    "Arms in unison": ("share", "The slower wrist's speed as a share of the faster one's."),
    "Weight": (
        "torso lengths a second squared",
        "The mean acceleration of elbows, wrists, knees and ankles.",
    ),
    "Time": ("per second", "Those joints' acceleration divided by their speed."),
    "Flow": ("ratio", "The standard deviation of those joints' speed, divided by its mean."),
    "Directness": ("share", "How far a hand gets in a third of a second, as a share of its path."),
    "Arm spread": (SIZE, "The mean distance between the wrists."),
    "Stance": (SIZE, "The mean level distance between the ankles."),
    "Rise and sink": (SPEED, "The mean vertical speed of the hips over the lower ankle."),
    "Lean": ("radians", "The mean angle between the spine and the vertical."),
    "Size of movement": (SIZE, "The standard deviation of the joint that ranges furthest."),
    "Hand level": (SIZE, "The mean height of the wrists over the lower ankle."),
    "Reach": (SIZE, "The mean distance from shoulder to wrist."),
    "Hip level": (SIZE, "The mean height of the hips over the lower ankle."),
    "Foot lift": (SIZE, "The mean difference in height between the ankles."),
    "Turning": (SPEED, "The mean level speed of one shoulder round the other."),
    "Travel": (SPEED, "The mean speed of the hips across the floor, where the recording shows it."),
}
_MOMENTS = "its mean (1), the logarithm of its standard deviation (2) and its skewness (3)"
QUALITIES = {
    "usual {}": "The mean of each channel of {}.",
    "range of {}": "The logarithm of the standard deviation of each channel of {}, then their skewness.",
    "speed of {}": "The mean logarithm of the speed of each channel of {}.",
    "attack in {}": "The mean logarithm of the acceleration of each channel of {}.",
    "accents in {}": "The skewness of the velocity of each channel of {}, then that of its acceleration.",
    "rhythm of {}": "The logarithm of the movement in each channel of {}, in four octaves from 5 Hz down.",
    "timing between {}": "The correlation between the vertical speeds of two joints, at once or 0.1 s apart.",
    "{} speed": f"The logarithm of the speed of the {{}}: {_MOMENTS}.",
    "{} attack": f"The logarithm of the acceleration of the {{}}: {_MOMENTS}.",
    "{} curves": f"The logarithm of the acceleration of the {{}} across its path: {_MOMENTS}.",
    "{} accents": f"The acceleration of the {{}} along its path: {_MOMENTS}.",
}
RANDOM_FEATURES = "One of many random Fourier features, which together tell what the {} does in short spells."


def features(clip: Motion, dimensions: int | None = None, body: str = "all") -> Columns:
    """The default recipe's features by name, each of shape (windows,). `pandas.DataFrame` takes them.

    A window lasts 2 s, and one starts about every second. The columns are its times, the Laban measures in
    torso lengths and seconds, and what the classifier learns from. `dimensions=2` sees a 3D clip flat,
    and `body` may be "legs", "arms" or "trunk". A column that needs a joint which is not seen is NaN,
    or is left out, as those of feet and hands are.
    """
    return feature_table(clip, DefaultRecipe(dimensions or clip.dimensions, body))[1]


def feature_table(clip: Motion, recipe: StyleRecipe) -> tuple[Columns, Columns]:
    """Columns with one row for the whole clip, and the same with a row for each window or segment.

    The whole clip has its own Laban measures, and the mean of every other feature. NaN is unknown.
    """
    if isinstance(recipe, PaperRecipe):
        found = recipe.features(clip)
        names = [*TIMES, *_numbered([name.decode() for name in found["names"].tolist()])]
        edges = np.cumsum([0, *map(len, np.array_split(range(clip.frames), recipe.segments))]) / clip.fps
        rows = np.column_stack([edges[:-1], edges[1:], found["values"]])
        whole = np.r_[0, clip.seconds, np.ma.masked_invalid(found["values"]).mean(axis=0).filled(np.nan)]
    else:
        names = list(column_meanings(recipe.dimensions))
        points, starts, seen, body = recipe.view(clip)
        described = describe(points, starts, body.cuts)
        measures = [_window_profile(points, start, body.cuts) for start in starts.tolist()]
        stops = window_stops(starts, body.cuts, len(seen))
        rows = np.column_stack([starts / RATE, stops / RATE, measures, described])
        whole = np.r_[0, clip.seconds, profile(points, seen, body.cuts), described.mean(axis=0)]
        # Most skeletons have no feet or hands, and their tables should not be full of holes.
        kept = np.isfinite(whole)
        kept[: len(TIMES) + len(MEASURES) + width(recipe.dimensions, FIRST_VERSION)] = True
        names, rows, whole = list(compress(names, kept)), rows[:, kept], whole[kept]
    return dict(zip(names, whole[:, None], strict=True)), dict(zip(names, rows.T, strict=True))


@cache
def column_meanings(dimensions: int) -> dict[str, tuple[str, str]]:
    """The unit and meaning of each of the default recipe's columns. Left and right sides are averaged."""
    laban = {
        field_name(f"laban {each.name}"): (LABAN[each.name][0], f"{each.category}. {LABAN[each.name][1]}")
        for each in MEASURES
    }
    qualities = feature_qualities(dimensions)
    names = _numbered([quality.format(subject) for subject, quality in qualities])
    meanings = [("", QUALITIES.get(quality, RANDOM_FEATURES).format(each)) for each, quality in qualities]
    return TIMES | laban | dict(zip(names, meanings, strict=True))


def meaning_of(column: str, recipe: StyleRecipe) -> tuple[str, str]:
    """Its unit, if it has one, and a sentence."""
    if isinstance(recipe, DefaultRecipe) or column in TIMES:
        return column_meanings(recipe.dimensions)[column]
    unit = "radians" if "lean" in column else "centimetres, where the clip's units are known"
    rates = {"speed": "a second, in ", "acceleration": "a second squared, in "}
    return rates.get(
        column.split("_")[0], ""
    ) + unit, f"The paper's “{column.replace('_', ' ')}” in a segment."


def _window_profile(points: FloatArray, start: int, cuts: tuple[int, ...]) -> FloatArray:
    """With a margin, so that speeds and strokes at its edges are those of the whole clip."""
    around = slice(max(start - 2, 0), start + WINDOW + STROKE)
    passage = points[..., around]
    frames = np.arange(passage.shape[2]) + around.start
    return profile(passage, (start <= frames) & (frames < start + WINDOW), cuts_within(around, cuts))


def _numbered(names: list[str]) -> list[str]:
    """As column names. Those that repeat end in 1, 2 and so on."""
    columns = list(map(field_name, names))
    totals, seen, numbered = Counter(columns), Counter[str](), []
    for column in columns:
        seen[column] += 1
        numbered.append(f"{column}_{seen[column]}" if totals[column] > 1 else column)
    return numbered
