"""The family-aware genetic search, and the random search that it is compared with.

Neither fits anything. They ask for candidates and are told their fitness (lower is better), so the fits can
happen anywhere, and telling the same answers again replays the same search.
"""

import random
from collections.abc import Mapping
from typing import NamedTuple

from workers.reconstruction.settings import Candidate, SearchSettings

TOURNAMENT = 3


class Chromosome(NamedTuple):
    family: str
    states: int
    mixtures: int

    @property
    def candidate(self) -> Candidate:
        """A Gaussian HMM carries the third gene without expressing it."""
        return Candidate(self.family, self.states, 1 if self.family == "gaussian" else self.mixtures)


def random_chromosome(settings: SearchSettings, rng: random.Random) -> Chromosome:
    return Chromosome(
        rng.choice(settings.families), rng.randint(*settings.states), rng.randint(*settings.mixtures)
    )


class Evolution:
    """One seed's genetic algorithm."""

    def __init__(self, settings: SearchSettings, repeat: int) -> None:
        self.settings = settings
        self.rng = random.Random(f"evolution {settings.seed} {repeat}")
        self.population = [random_chromosome(settings, self.rng) for _ in range(settings.population)]
        self.history: list[float] = []
        """The best fitness so far, after each generation."""
        self.tried: dict[Candidate, float] = {}

    @property
    def finished(self) -> bool:
        history, patience = self.history, self.settings.patience
        stagnant = len(history) > patience and history[-1] >= history[-1 - patience]
        return stagnant or len(history) >= self.settings.generations

    @property
    def best(self) -> Candidate:
        return min(self.tried, key=self.tried.__getitem__)

    @property
    def candidates(self) -> list[Candidate]:
        return [chromosome.candidate for chromosome in self.population]

    def advance(self, fitness: Mapping[Candidate, float]) -> None:
        """Record this generation and breed the next."""
        candidates = self.candidates
        scores = [fitness[candidate] for candidate in candidates]
        self.tried.update(zip(candidates, scores, strict=True))
        self.history.append(min(self.tried.values()))
        ranked = [chromosome for _, chromosome in sorted(zip(scores, self.population, strict=True))]
        elite = ranked[: round(self.settings.elite * len(ranked))]
        self.population = elite + [self._child(ranked) for _ in range(len(ranked) - len(elite))]

    def _child(self, ranked: list[Chromosome]) -> Chromosome:
        """Tournament selection, uniform crossover, and a fresh draw for each gene that mutates."""
        rng, settings = self.rng, self.settings
        mother, father = (ranked[min(rng.choices(range(len(ranked)), k=TOURNAMENT))] for _ in range(2))
        genes = (
            map(rng.choice, zip(mother, father, strict=True)) if rng.random() < settings.crossover else mother
        )
        return Chromosome._make(
            new if rng.random() < settings.mutation else gene
            for gene, new in zip(genes, random_chromosome(settings, rng), strict=True)
        )


class GeneticSearch:
    """Several evolutions in step, sharing one table of fitness so that no candidate is fitted twice."""

    def __init__(self, settings: SearchSettings) -> None:
        self.settings = settings
        self.evolutions = [Evolution(settings, repeat) for repeat in range(settings.repeats)]
        self.fitness: dict[Candidate, float] = {}

    def ask(self) -> list[Candidate]:
        """The candidates that must be fitted before any evolution can go on; none when all have finished."""
        running = [evolution for evolution in self.evolutions if not evolution.finished]
        return self.unfitted([candidate for evolution in running for candidate in evolution.candidates])

    def tell(self, fitness: Mapping[Candidate, float]) -> None:
        """Take in results, and run each evolution on until it needs another."""
        self.fitness.update(fitness)
        for evolution in self.evolutions:
            while not evolution.finished and all(each in self.fitness for each in evolution.candidates):
                evolution.advance(self.fitness)

    def unfitted(self, candidates: list[Candidate]) -> list[Candidate]:
        return [candidate for candidate in dict.fromkeys(candidates) if candidate not in self.fitness]

    def random_draws(self) -> list[list[Candidate]]:
        """For each evolution, as many distinct candidates as it tried, drawn as its first generation was."""
        searches = []
        for repeat, evolution in enumerate(self.evolutions):
            rng = random.Random(f"random {self.settings.seed} {repeat}")
            drawn: dict[Candidate, None] = {}
            while len(drawn) < len(evolution.tried):
                drawn[random_chromosome(self.settings, rng).candidate] = None
            searches.append(list(drawn))
        return searches

    def best_by_family(self) -> list[Candidate]:
        """The fittest of each family that was tried, the fittest of all first."""
        best: dict[str, Candidate] = {}
        for candidate in sorted(self.fitness, key=lambda each: (self.fitness[each], each)):
            best.setdefault(candidate.family, candidate)
        return list(best.values())
