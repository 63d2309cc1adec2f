"""The order of a reconstruction's work: rounds of tasks that may be performed side by side, anywhere.

It fits nothing itself, and takes the same path whenever it is sent the same results.
"""

import math
from collections.abc import Generator
from typing import Any, NamedTuple

from workers.motion.findings import Numbers
from workers.motion.performance import FOLDS
from workers.reconstruction.search import GeneticSearch
from workers.reconstruction.settings import Candidate, Settings

CANDIDATES_PER_TASK = 10
FEWEST_TASKS = 8


class Round(NamedTuple):
    activity: str
    tasks: list[tuple[str, dict[str, Any]]]
    """Methods of `procedure.Tasks` by name, each with its arguments."""
    until: float
    """The share of the work that is done when it ends."""
    preview: Numbers


def schedule(settings: Settings) -> Generator[Round, list[Any], Numbers]:
    """Yields each round, is sent its tasks' results, and returns the reconstruction's numbers."""
    search = GeneticSearch(settings.search)
    trials: list[Numbers] = []

    def seconds_left() -> float:
        return 60 * (settings.minutes or math.inf) - sum(trial["seconds"] for trial in trials)

    def fitting(
        candidates: list[Candidate], activity: str, until: float
    ) -> Generator[Round, list[Any], None]:
        hands = _dealt(candidates)
        seconds = seconds_left() / len(hands) if settings.minutes else None
        tasks = [("fit", {"candidates": hand, "seconds": seconds}) for hand in hands]
        preview = _search_state(search, trials, [])
        batches = yield Round(f"{activity}: {len(trials):,} candidates fitted", tasks, until, preview)
        fitted = [trial for batch in batches for trial in batch]
        trials.extend(fitted)
        search.tell({Candidate(*trial["candidate"]): trial["fitness"] for trial in fitted})

    while (candidates := search.ask()) and seconds_left() > 0:
        # Nobody knows how many generations are to come, but each needs fewer new fits than the last.
        generation = max(len(evolution.history) for evolution in search.evolutions) + 1
        yield from fitting(candidates, f"Generation {generation}", 0.6 * (generation + 1) / (generation + 5))
    drawn = search.random_draws() if settings.random_search and not candidates else []
    unfitted = search.unfitted([candidate for draws in drawn for candidate in draws])
    if unfitted and seconds_left() > 0:
        yield from fitting(unfitted, "Random search, for comparison", 0.9)
    cut_short = bool(candidates or search.unfitted(unfitted))
    state = _search_state(search, trials, [] if cut_short else drawn)

    bests = search.best_by_family()
    winner: dict[str, Any] = {"candidate": bests[0]}
    tasks = [("rebuild", winner), *(("assess", {"candidate": best}) for best in bests)]
    rebuilt, *families = yield Round("Testing the best models", tasks, 0.95, state)
    sweep, folds = [], []
    if settings.checks:
        tasks = [("sweep", winner), *(("check_fold", winner | {"fold": fold}) for fold in range(FOLDS))]
        sweep, *folds = yield Round("Checking on five folds, and at other PCA sizes", tasks, 1, state)
    return dict(state | rebuilt, families=families, sweep=sweep, folds=folds, cut_short=cut_short)


def _dealt(candidates: list[Candidate]) -> list[list[Candidate]]:
    """Hands that mix large and small models. The largest go first, so that the workers finish together."""
    hands = min(len(candidates), max(FEWEST_TASKS, math.ceil(len(candidates) / CANDIDATES_PER_TASK)))
    by_size = sorted(candidates, key=lambda each: (each.family == "gmm") * each.states * each.mixtures)
    return [by_size[-1 - hand :: -hands][::-1] for hand in range(hands)]


def _search_state(search: GeneticSearch, trials: list[Numbers], drawn: list[list[Candidate]]) -> Numbers:
    """Each search that has completed a generation, with the fitness of what it and its random rival tried."""
    searches = [
        {
            "best": evolution.best,
            "best_by_generation": evolution.history,
            "genetic": list(evolution.tried.values()),
            "random": [search.fitness[each] for each in drawn[repeat]] if drawn else [],
        }
        for repeat, evolution in enumerate(search.evolutions)
        if evolution.history
    ]
    return {"searches": searches, "trials": trials}
