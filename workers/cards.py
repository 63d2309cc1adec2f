"""A model's card: what someone should know before trusting it, in whole sentences."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from workers.evaluation.design import EVERY_CLIP, subset_in_words
from workers.evaluation.fields import field_for
from workers.evaluation.results import Result
from workers.evaluation.sample import Sample
from workers.evaluation.thresholds import accuracy_curve, trade_offs
from workers.music.dances import Repertoire
from workers.music.results import MusicResult
from workers.style.model import StyleModel
from workers.style.training import EVERYDAY_SHARE, STRANGE_SHARE
from workers.style.validation import StyleResult
from workers.style.visibility import SHORTEST_SECONDS

UNTESTED = "It was fitted in Python without a held-out test, so nothing here says how often it is right."
EVERYDAY_CREDIT = (
    "Its check for everyday movement learnt from the Bandai-Namco-Research-Motiondataset (Bandai Namco "
    "Research Inc., CC BY-NC 4.0) and from AIST++ (Google LLC, CC BY 4.0; for research use). That check "
    "comes with Dancesite, and holds no clips."
)
EAR_CREDIT = (
    "Its ear learnt rhythms from synthetic arrangements. It learnt to tell music from other sound with "
    "ESC-10 (Piczak, CC BY 3.0), LibriSpeech (CC BY 4.0), OpenAIR's rooms (Creative Commons), crowd "
    "recordings and excerpts of commercial recordings. It holds no audio."
)


@dataclass(frozen=True)
class Card:
    classes: list[str]
    data: str
    protocol: str
    scores: dict[str, str]
    limits: list[str]
    credits: list[str] = field(default_factory=list)
    curve: list[list[float]] = field(default_factory=list)
    """Rows of [coverage, accuracy] in cross-validation."""
    trade_offs: list[list[float]] = field(default_factory=list)
    """Rows of [threshold, coverage, accuracy] in cross-validation, for its owner to choose from."""
    names: list[str] = field(default_factory=list)
    """The classes as people write them, where the model knows."""

    def to_json(self) -> dict[str, Any]:
        """With the scores as pairs, because PostgreSQL reorders an object's keys."""
        return asdict(self) | {"scores": list(self.scores.items())}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), scores=dict(fields["scores"]))


@dataclass(frozen=True)
class Source:
    """The dataset that a model learnt from. Clips in a program have none."""

    name: str = ""
    synthetic: bool = False

    def count(self, number: int, things: str) -> str:
        of = f" of “{self.name}”" if self.name else ""
        return f"{number:,} {'synthetic ' if self.synthetic else ''}{things}{of}"


def style_card(
    model: StyleModel, learnt: Sample, seconds: Sequence[float], source: Source, result: StyleResult | None
) -> Card:
    dancers = set(learnt.fields.get(field_for("dancer", learnt.fields), ())) - {""}
    by = f", by {len(dancers):,} dancers" if len(dancers) > 1 else ""
    data = f"{source.count(len(learnt), 'clips')}, {sum(seconds) / 60:,.0f} min in all{by}."
    limits = [
        f"It needs {SHORTEST_SECONDS:g} seconds of one dancer, and is less often right about a short clip or "
        "one that hides part of the body."
        + ("" if model.body == "all" else f" It looks only at the {model.body}."),
        f"It turns away up to {STRANGE_SHARE:.0%} of held-out clips as unlike their style, and up to "
        f"{EVERYDAY_SHARE:.0%} as too like everyday movement, such as walking or waving. "
        "A style that it does not know often passes for a close one.",
    ]
    if not (result and result.holds_out_dancers):
        limits.append("Dancers were not held out, so it may be less right about strangers than it is sure.")
    if result is None:
        return Card(learnt.classes, data, UNTESTED, {}, limits, [EVERYDAY_CREDIT])
    if result.design.train_on.casefold() not in EVERY_CLIP:
        data += f" It learnt only {subset_in_words(result.design.train_on)}."
    if model.heads[0].dimensions == 3:
        limits.append(
            "The scores are for recordings like those it learnt from. Expect less of other skeletons, "
            "of 2D keypoints and of video."
        )
    card = Card(learnt.classes, data, " ".join(result.notes()), result.scores(), limits, [EVERYDAY_CREDIT])
    return _with_curves(card, result)


def music_card(
    repertoire: Repertoire, songs: int, clips: int, source: Source, result: MusicResult | None
) -> Card:
    untested = result.numbers["training_only"] if result else 0
    of_which = f", of which {untested:,} were never tested" if untested else ""
    card = Card(
        classes=repertoire.labels,
        data=f"{source.count(songs, 'songs')}, also played at simulated balls, in {clips:,} clips{of_which}.",
        protocol=UNTESTED,
        scores={},
        limits=[
            "It refuses music whose rhythm and tempo fit none of its dances, but a close one may pass.",
            "Many songs suit several dances, and those far from strict tempo are often mistaken.",
        ],
        credits=[EAR_CREDIT],
        names=repertoire.names,
    )
    if result is None:
        return card
    protocol = f"Balanced accuracy on held-out songs, in {result.numbers['folds']} folds. {result.hall_note}"
    return _with_curves(replace(card, protocol=protocol, scores=result.scores()), result)


def _with_curves(card: Card, result: Result) -> Card:
    *_, hardest = result.answers("phrases").values()
    return replace(card, curve=accuracy_curve(hardest.guesses), trade_offs=trade_offs(hardest.guesses))
