"""What a reconstruction run can be told, and the candidates that it tries. The defaults are the paper's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workers.errors import InputError

MOST_FRAMES = 250_000
MOST_MODELLED_FRAMES, LEAST_MODELLED_FPS = 40_000, 24

FAMILIES = {"gaussian": "Gaussian HMM", "gmm": "GMM-HMM", "multinomial": "Multinomial HMM"}

METRICS = {"mse": "MSE", "dtw": "DTW", "frechet": "Fréchet"}
PHASES = ("opening", "middle", "close")
POSITIVE = (
    "minutes",
    "components",
    "variance_share",
    "min_states",
    "min_mixtures",
    "repeats",
    "population",
    "generations",
    "patience",
    "em_steps",
)


def check_length(frames: int) -> None:
    if frames > MOST_FRAMES:
        raise InputError(
            f"The clip has {frames:,} frames, and a reconstruction takes {MOST_FRAMES:,} at most; "
            "trim it, or find its motifs instead."
        )


def modelled_stride(frames: int, fps: float) -> int:
    """A long clip at a high rate is modelled on every so many frames: DTW's cost grows as their square."""
    return max(min(math.ceil(frames / MOST_MODELLED_FRAMES), int(fps / LEAST_MODELLED_FPS)), 1)


class Candidate(NamedTuple):
    family: str
    states: int
    mixtures: int
    """Components for each state of a GMM-HMM, the codebook's size for a Multinomial HMM, otherwise 1."""

    def __str__(self) -> str:
        third = {"gmm": f" × {self.mixtures} mixtures", "multinomial": f", {self.mixtures} symbols"}
        return f"{FAMILIES[self.family]} ({self.states} states{third.get(self.family, '')})"


PUBLISHED_BEST = Candidate("gmm", 8, 25)


@dataclass(frozen=True)
class ModelSettings:
    recipe: str = "default"
    components: int = 30
    variance_share: float | None = None
    """Keep as many components as explain this share of the variance, in place of `components`."""
    weights: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """Of MSE, DTW and Fréchet distance in the fitness."""
    em_steps: int = 50
    seed: int = 0


@dataclass(frozen=True)
class SearchSettings:
    families: tuple[str, ...] = tuple(FAMILIES)
    states: tuple[int, int] = (4, 16)
    mixtures: tuple[int, int] = (2, 32)
    population: int = 30
    crossover: float = 0.8
    mutation: float = 0.05
    elite: float = 0.1
    generations: int = 100
    patience: int = 15
    repeats: int = 5
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Under the names of a run's options, which `dancesite experiment_kinds` explains."""

    recipe: str = ModelSettings.recipe
    minutes: float | None = None
    components: int = ModelSettings.components
    variance_share: float | None = None
    families: Sequence[str] = SearchSettings.families
    min_states: int = SearchSettings.states[0]
    max_states: int = SearchSettings.states[1]
    min_mixtures: int = SearchSettings.mixtures[0]
    max_mixtures: int = SearchSettings.mixtures[1]
    mse_weight: float = 1.0
    dtw_weight: float = 1.0
    frechet_weight: float = 1.0
    repeats: int = SearchSettings.repeats
    population: int = SearchSettings.population
    generations: int = SearchSettings.generations
    patience: int = SearchSettings.patience
    crossover: float = SearchSettings.crossover
    mutation: float = SearchSettings.mutation
    elite: float = SearchSettings.elite
    em_steps: int = ModelSettings.em_steps
    random_search: bool = True
    checks: bool = True
    seed: int = 0

    def faults(self) -> dict[str, str]:
        """What cannot work, by option."""
        faults = {
            name: "It must be above zero."
            for name in POSITIVE
            if (value := getattr(self, name)) is not None and not value > 0
        }
        if self.recipe not in ("default", "paper"):
            faults["recipe"] = "Choose from default, paper."
        if not self.families or set(self.families) - FAMILIES.keys():
            faults["families"] = f"Choose from {', '.join(FAMILIES)}."
        for gene, (least, most) in {"states": self.search.states, "mixtures": self.search.mixtures}.items():
            if least > most:
                faults[f"max_{gene}"] = f"It is below min_{gene}, which is {least}."
        if not any(self.model.weights):
            faults["mse_weight"] = "Give at least one metric a weight above zero."
        return faults

    def checked(self) -> "Settings":
        for option, fault in self.faults().items():
            raise InputError(f"Option “{option}”: {fault}")
        return self

    @property
    def model(self) -> ModelSettings:
        plain = ("recipe", "components", "variance_share", "em_steps", "seed")
        weights = self.mse_weight, self.dtw_weight, self.frechet_weight
        return ModelSettings(weights=weights, **{name: getattr(self, name) for name in plain})

    @property
    def search(self) -> SearchSettings:
        plain = ("population", "crossover", "mutation", "elite", "generations", "patience", "repeats", "seed")
        return SearchSettings(
            families=tuple(family for family in FAMILIES if family in self.families),
            states=(self.min_states, self.max_states),
            mixtures=(self.min_mixtures, self.max_mixtures),
            **{name: getattr(self, name) for name in plain},
        )
