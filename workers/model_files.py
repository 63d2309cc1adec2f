"""A model as one file: a NumPy archive of its weights, with its card and thresholds as JSON.

Anyone may have written such a file, so every part is checked before it is used.
"""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tokenize import TokenError
from typing import Any, Self

import numpy as np
import orjson

from workers.cards import Card
from workers.errors import InputError
from workers.evaluation.thresholds import NEVER
from workers.judgement import Thresholds
from workers.music.dances import Dance
from workers.music.ear import pretrained_ear
from workers.music.model import MusicModel
from workers.music.periodicity import TEMPI
from workers.npz import from_npz, to_npz
from workers.style import laban
from workers.style.descriptors import FIRST_VERSION, essential_columns, width
from workers.style.discriminant import MOST_CLASSES, Discriminant
from workers.style.model import GATE_ACTIVITIES, StyleModel
from workers.style.visibility import PARTS

Model = StyleModel | MusicModel

STARTERS = {
    "motion": Path(__file__).parent / "style" / "starter.npz",
    "audio": Path(__file__).parent / "music" / "starter.npz",
}
"""The weights that come with Dancesite, by medium. Each one's card is the JSON file beside it."""
MOST_BYTES = 256 * 2**20
"""Packed or unpacked. A style model of 100 classes has about half of this."""
MOST_JSON_BYTES = 2**20
MOST_DANCES = 500
MOST_HEADS = 12
LONGEST_LABEL = 200
NOT_A_MODEL = "This is not a model file, or it is damaged; give one that `save` wrote or a model's page gave."


@dataclass(frozen=True, eq=False)
class ModelFile:
    model: Model
    card: Card
    operating_point: Thresholds = field(default_factory=dict)

    @property
    def medium(self) -> str:
        return "motion" if isinstance(self.model, StyleModel) else "audio"

    def to_bytes(self) -> bytes:
        about = {"card": self.card.to_json(), "operating_point": _portable(self.operating_point)}
        written = np.frombuffer(orjson.dumps(about, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
        return to_npz({**self.model.stored_arrays(), "about": written}, compressed=True)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises InputError for anything but a whole model."""
        with _refusing_damage():
            arrays = _unpacked(data)
            model = _style_model(arrays) if "header" in arrays else _music_model(arrays)
            about = orjson.loads(arrays["about"].tobytes())
            return cls(model, _card(about["card"], model.labels), _operating_point(about["operating_point"]))

    @classmethod
    def starter(cls, medium: str) -> Self:
        kind = StyleModel if medium == "motion" else MusicModel
        return cls(kind.from_bytes(STARTERS[medium].read_bytes()), starter_card(medium))


def starter_card(medium: str) -> Card:
    return Card.from_json(orjson.loads(STARTERS[medium].with_suffix(".json").read_bytes()))


def check_size(size: int, when: str = "") -> None:
    if size > MOST_BYTES:
        raise InputError(f"The file has {size:,} bytes{when}, and a model has at most {MOST_BYTES:,}.")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """The sizes are checked first, so memory runs out only where an array's header lies about its shape."""
    broken_zip = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
    broken_contents = (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        SyntaxError,
        TokenError,
    )
    try:
        yield
    except (*broken_zip, *broken_contents) as error:
        raise InputError(NOT_A_MODEL) from error


def _require(holds: Any, part: str) -> None:
    if not holds:
        raise InputError(f"The model file has a fault in its {part}; save or download it again.")


def _unpacked(data: bytes) -> dict[str, np.ndarray]:
    check_size(len(data))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    check_size(sum(member.file_size for member in members), " once unpacked")
    # With other methods, `zipfile` unpacks more than a member declares.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError(NOT_A_MODEL)
    arrays = from_npz(data)
    texts = [arrays[name] for name in ("about", "header", "description") if name in arrays]
    _require(all(text.nbytes <= MOST_JSON_BYTES for text in texts), "description, which is too long")
    return arrays


def _numbers(array: np.ndarray, shape: tuple[int, ...], largest: float, *, gaps: bool = False) -> bool:
    if array.shape != shape or array.dtype not in (np.float32, np.float64):
        return False
    return bool(np.all((np.abs(array) <= largest) | (gaps & np.isnan(array))))


def _indices(array: np.ndarray, allowed: Any) -> bool:
    """Some of those allowed, in their order."""
    is_list = array.dtype.kind == "i" and array.ndim == 1 and len(array) > 0
    return is_list and np.array_equal(array, np.intersect1d(array, allowed))


def _between(value: Any, least: float, most: float) -> bool:
    return type(value) in (int, float) and least <= value <= most


def _texts(values: Any, longest: int = 5000) -> bool:
    """PostgreSQL stores no NUL."""
    return isinstance(values, list) and all(
        isinstance(text, str) and len(text) <= longest and "\0" not in text for text in values
    )


def _check_labels(labels: Any, most: int) -> None:
    are_distinct = _texts(labels, LONGEST_LABEL) and len(set(labels) - {""}) == len(labels)
    if not (are_distinct and 2 <= len(labels) <= most):
        raise InputError(f"A model needs 2 to {most} different labels of at most {LONGEST_LABEL} characters.")


def _style_model(arrays: Mapping[str, np.ndarray]) -> StyleModel:
    def fits(tables: Discriminant, classes: int, columns: Any) -> bool:
        return (
            _indices(tables.classes, range(classes))
            and len(tables.classes) == classes
            and _indices(tables.columns, columns)
            and _numbers(tables.weights, (classes * (classes - 1) // 2, len(tables.columns)), 1e9)
            and _numbers(tables.means, (classes, len(tables.columns)), 1e6)
            and (not tables.axes.size or _numbers(tables.axes, (len(tables.axes), len(tables.columns)), 1e6))
        )

    model = StyleModel.from_arrays(arrays)
    _check_labels(model.styles, MOST_CLASSES)
    styles, measures, size = len(model.styles), len(laban.MEASURES), laban.MEASURES.index(laban.SIZE)
    _require(
        1 <= len(model.heads) <= MOST_HEADS and isinstance(model.learnt_guessed_depth, bool), "description"
    )
    version = model.feature_version
    _require(
        type(version) is int and version >= FIRST_VERSION and model.body in ("all", *PARTS), "description"
    )
    for head in model.heads:
        _require(type(head.dimensions) is int and head.dimensions in (2, 3), "description")
        _require(fits(head.discriminant, styles, range(width(head.dimensions, version))), "weights")
        power, *limits = vars(head.limits).values()
        _require(_between(power, 0.001, 10) and all(_between(each, 0, 1e9) for each in limits), "calibration")
        quantiles, typical = head.norms.quantiles, head.norms.typical
        _require(
            _numbers(quantiles, (len(laban.RANKS), measures), 1e9, gaps=True)
            and _numbers(typical, (styles, 3, measures), 1.001, gaps=True)
            and np.isfinite([*quantiles[:, size], *typical[..., size].ravel()]).all(),
            "Laban norms",
        )
    _require(model.heads[-1].dimensions == 2, "weights")  # any recording can give a flat picture
    if gate := model.gate:
        flat = essential_columns(2, FIRST_VERSION)
        _require(fits(gate.discriminant, styles + len(GATE_ACTIVITIES), flat), "weights")
        _require(_between(gate.limit, 0, 1.001), "calibration")
    return model


def _music_model(arrays: Mapping[str, np.ndarray]) -> MusicModel:
    model, usual = MusicModel.from_arrays(arrays), pretrained_ear().arrays()
    _check_labels(model.labels, MOST_DANCES)
    _require(len(model.dances) <= MOST_DANCES and all(map(_is_dance, model.dances)), "dances")
    _require(
        model.classes.shape == (len(model.dances),)
        and model.classes.dtype.kind == "i"
        and set(model.classes.tolist()) == set(range(len(model.labels))),
        "dances",
    )
    ear, rhythms = model.ear.arrays(), len(model.ear.rhythms)
    shapes = {name: array.shape for name, array in usual.items()}
    # An earlier ear knows fewer rhythms.
    shapes |= {"rhythm_weights_2": (len(usual["rhythm_weights_2"]), rhythms), "rhythm_biases_2": (rhythms,)}
    _require(ear.keys() == shapes.keys() and all(_numbers(ear[n], shapes[n], 1e3) for n in shapes), "ear")
    priors = model.priors
    _require(_numbers(priors, (len(model.dances), len(TEMPI), rhythms), 1) and priors.min() > 1e-30, "tempi")
    labels = len(model.labels)
    _require(model.partners.shape == (labels, labels) and model.partners.dtype == bool, "dances")
    _require(_numbers(model.other_music, priors.shape[1:], 1e3), "tempi")
    size = labels + rhythms + len(usual["kind_weights_0"]) - 1  # all the ear's cues but one are texture
    _require(
        _numbers(model.centre, (size,), 1e4)
        and _numbers(model.scale, (size,), 1e4)
        and model.scale.min() > 1e-4
        and _numbers(model.weights, (size + 1, labels), 1e4),
        "weights",
    )
    sketch = model.sketch
    _require(
        _numbers(sketch.means, (labels, size), 1e4) and _numbers(sketch.scatter, (size, size), 1e6), "sketch"
    )
    _require(sketch.is_covariance, "sketch")
    return model


def _is_dance(dance: Dance) -> bool:
    metre, tempi = dance.beats_per_bar, dance.bars_per_minute
    return (
        _texts([dance.name, dance.hint, *dance.rhythms])
        and (metre is None or (type(metre) is int and 1 <= metre <= 100))
        and (tempi is None or (len(tempi) == 2 and all(_between(tempo, 0.1, 1000) for tempo in tempi)))
    )


def _card(fields: Any, labels: list[str]) -> Card:
    def rows(table: Any, width: int) -> bool:
        is_table = isinstance(table, list) and all(
            isinstance(row, list) and len(row) == width for row in table
        )
        return is_table and all(_between(value, 0, 1) for row in table for value in row)

    card = Card.from_json(fields)
    sentences = [card.data, card.protocol, *card.scores, *card.scores.values()]
    _require(all(map(_texts, (sentences, card.limits, card.credits, card.names))), "card")
    _require(card.classes == labels and len(card.names) in (0, len(labels)), "card")
    _require(rows(card.curve, 2) and rows(card.trade_offs, 3), "card")
    return card


def _portable(point: Thresholds) -> dict[str, Any]:
    """Without the number of its sweep, which means nothing in another installation."""
    return {name: value for name, value in point.items() if name != "sweep"}


def _operating_point(point: Any) -> dict[str, Any]:
    by_class = point.get("by_class", {})
    _require(
        point.keys() <= {"threshold", "by_class", "promise"}
        and _texts([point.get("promise", ""), *by_class])
        and all(_between(value, 0, NEVER) for value in (point.get("threshold", 0), *by_class.values())),
        "thresholds",
    )
    return point
