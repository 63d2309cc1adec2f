from dataclasses import replace

import pytest

from workers.reconstruction.search import GeneticSearch
from workers.reconstruction.settings import PUBLISHED_BEST, SearchSettings


def bowl(candidate):
    return (candidate.family != "gmm") + abs(candidate.states - 8) / 10 + abs(candidate.mixtures - 25) / 30


def run(settings, fitness=bowl):
    search, asked = GeneticSearch(settings), []
    while batch := search.ask():
        asked += batch
        search.tell({candidate: fitness(candidate) for candidate in batch})
    return search, asked


def test_finds_the_best_and_asks_for_each_candidate_once():
    search, asked = run(SearchSettings())
    assert search.best_by_family()[0] == PUBLISHED_BEST
    assert {candidate.family for candidate in search.best_by_family()} == {"gaussian", "gmm", "multinomial"}
    assert len(asked) == len(set(asked)) < sum(len(evolution.tried) for evolution in search.evolutions)
    assert all(each.mixtures == 1 for each in asked if each.family == "gaussian")


def test_a_replay_asks_the_same_and_another_seed_does_not():
    assert run(SearchSettings())[1] == run(SearchSettings())[1] != run(SearchSettings(seed=1))[1]


def test_a_search_is_not_changed_by_those_that_share_its_fits():
    alone, together = (run(SearchSettings(repeats=repeats))[0].evolutions[0] for repeats in (1, 5))
    assert alone.history == together.history


@pytest.mark.parametrize(("generations", "expected"), [(100, 16), (7, 7)])
def test_stops_after_fifteen_generations_without_gain_or_at_the_limit(generations, expected):
    search, _ = run(SearchSettings(generations=generations), lambda candidate: 1.0)
    assert {len(evolution.history) for evolution in search.evolutions} == {expected}


def test_the_elite_survive_any_mutation():
    search, _ = run(SearchSettings(mutation=1))
    assert all(evolution.best in evolution.candidates for evolution in search.evolutions)


def test_random_search_gets_the_same_budget_and_does_worse():
    search, _ = run(SearchSettings(repeats=20))
    draws = search.random_draws()
    assert [len(set(drawn)) for drawn in draws] == [len(evolution.tried) for evolution in search.evolutions]
    assert sum(min(map(bowl, drawn)) for drawn in draws) > sum(bowl(each.best) for each in search.evolutions)


def test_a_range_of_one_candidate_ends():
    search, asked = run(replace(SearchSettings(), families=("gmm",), states=(8, 8), mixtures=(25, 25)))
    assert asked == [PUBLISHED_BEST]
    assert search.random_draws() == [[PUBLISHED_BEST]] * 5
