"""What recognition needs from each medium."""

from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, ClassVar, Self, TypeVar

from apps.experiments.models import Run
from apps.experiments.report import Report
from apps.jobs.workflow import import_all
from apps.recognition import methods
from apps.recognition.models import ModelVersion, Prediction
from workers.types import Progress


@dataclass(frozen=True)
class Card:
    """What someone should know before trusting a model, in whole sentences."""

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
class Verdict:
    label: str | None
    """The best guess, even when it abstains. None when there was nothing to judge."""
    confidence: float
    answered: bool
    message: str
    """The answer in a sentence, or why there is none."""
    probabilities: dict[str, float]
    details: dict[str, Any] = field(default_factory=dict)


class Method:
    medium: ClassVar[str]
    starter_name: ClassVar[str]
    """Its starter model is starters/<medium>.npz, with the card in starters/<medium>.json."""
    threshold: ClassVar[float | None] = None
    """The one that it answers from until another is chosen. None where the weights hold their own rule."""
    model_template: ClassVar[str] = ""
    """Included in the page of a model, for what only this medium offers."""
    batches: ClassVar[int] = 0
    """Into how many `prepare` is split, for workers to share."""

    def can_train(self, run: Run) -> bool:
        raise NotImplementedError

    def prepare(self, run: Run, batch: int, progress: Progress) -> None:
        """Cache the features that training needs and the run did not."""
        raise NotImplementedError

    def train(self, run: Run, progress: Progress) -> tuple[bytes, Card]:
        raise NotImplementedError

    def load(self, weights: bytes) -> Any:
        raise NotImplementedError

    def judge(self, version: ModelVersion, clip: bytes, progress: Progress) -> Verdict:
        """`clip` is a motion or sound in its stored form."""
        raise NotImplementedError

    def report(self, prediction: Prediction) -> Report:
        raise NotImplementedError


_registered: dict[str, Method] = {}
M = TypeVar("M", bound=type[Method])


def register(method: M) -> M:
    _registered[method.medium] = method()
    return method


@cache
def all_methods() -> dict[str, Method]:
    import_all(methods)
    return _registered


def method_of(version: ModelVersion) -> Method:
    return all_methods()[version.model.medium]


def loaded(version: ModelVersion) -> Any:
    """The version's weights as its method's object, kept in memory between requests."""
    return _load(version.model.medium, version.checksum)


@lru_cache(maxsize=16)
def _load(medium: str, checksum: str) -> Any:
    weights = ModelVersion.objects.filter(checksum=checksum).values_list("weights", flat=True)[0]
    return all_methods()[medium].load(bytes(weights))
