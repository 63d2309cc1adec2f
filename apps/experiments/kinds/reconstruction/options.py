from collections.abc import Mapping
from typing import Any, Self

from django import forms

from apps.datasets.models import Dataset
from apps.experiments.options import RECIPES, Choice, Names, Switch
from apps.experiments.performances.options import ClipOptions
from workers.errors import InputError
from workers.reconstruction.settings import FAMILIES, METRICS, Settings

USUAL = Settings()
RETIRED = "bits_per_second"
"""An option that stored runs and bundles may still have."""


def whole(initial: int, least: int, most: int, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(initial=initial, min_value=least, max_value=most, help_text=help_text)


def share(initial: float, help_text: str) -> forms.FloatField:
    return forms.FloatField(initial=initial, min_value=0, max_value=1, help_text=help_text)


def weight(metric: str) -> forms.FloatField:
    name = METRICS[metric]
    return forms.FloatField(
        label=f"{name} weight",
        initial=1.0,
        min_value=0,
        max_value=1000,
        help_text="How much this error counts.",
    )


class ReconstructionOptions(ClipOptions):
    everyday = ("clip", "recipe", "minutes")
    headings = {
        "components": "How poses are simplified first",
        "families": "Which models are tried",
        "mse_weight": "How a model is scored",
        "repeats": "The genetic search",
        "random_search": "Checks on the result",
    }

    recipe = Choice(RECIPES, help_text="The default does better on movement that it has not seen.")
    minutes = forms.FloatField(
        label="Time budget",
        initial=None,
        required=False,
        min_value=0.001,
        max_value=10_000,
        help_text="Minutes of computing for the search, summed over the workers. Left empty, no limit.",
    )
    components = whole(USUAL.components, 1, 200, "Principal components to keep.")
    variance_share = forms.FloatField(
        initial=None,
        required=False,
        min_value=0.01,
        max_value=1,
        help_text="Such as 0.99: keep as many components as explain this share instead.",
    )
    families = Names(USUAL.families, help_text="Any of gaussian, gmm and multinomial.")
    min_states = whole(USUAL.min_states, 1, 64, "States become the key poses.")
    max_states = whole(USUAL.max_states, 1, 64, "The paper's best model has 8.")
    min_mixtures = whole(
        USUAL.min_mixtures, 1, 64, "Components of each GMM state, or a multinomial's symbols."
    )
    max_mixtures = whole(USUAL.max_mixtures, 1, 64, "The paper's best model has 25.")
    em_steps = forms.IntegerField(
        label="EM steps",
        initial=USUAL.em_steps,
        min_value=1,
        max_value=1000,
        help_text="The most rounds of fitting that one model gets.",
    )
    mse_weight, dtw_weight, frechet_weight = map(weight, METRICS)
    repeats = whole(USUAL.repeats, 1, 20, "Searches with different seeds. They share their fits.")
    population = whole(USUAL.population, 2, 200, "Candidates in a generation.")
    generations = whole(USUAL.generations, 1, 300, "The most that a search runs for.")
    patience = whole(USUAL.patience, 1, 300, "A search stops after this many generations without gain.")
    crossover = share(USUAL.crossover, "The chance that a child has two parents.")
    mutation = share(USUAL.mutation, "The chance that a gene is drawn afresh.")
    elite = share(USUAL.elite, "The share of a generation that lives on unchanged.")
    random_search = Switch(initial=True, help_text="Compare with random search on the same budget.")
    checks = Switch(initial=True, help_text="Check the best model on five folds and at other PCA sizes.")

    @classmethod
    def from_values(cls, dataset: Dataset, given: Mapping[str, Any]) -> Self:
        if given.get(RETIRED):
            raise InputError(
                f"Option “{RETIRED}” has been removed. Leave it out, and raise max_states or max_mixtures "
                "for a closer copy."
            )
        return super().from_values(dataset, without_retired(given))

    def clean_families(self) -> list[str]:
        given = {name.lower() for name in self.cleaned_data["families"]}
        return [*(family for family in FAMILIES if family in given), *(given - FAMILIES.keys())]

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            for option, fault in settings_of(self.values()).faults().items():
                self.add_error(option, fault)
        return self.cleaned_data


def without_retired(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name != RETIRED}


def settings_of(options: dict[str, Any]) -> Settings:
    current = without_retired(options)
    return Settings(**{name: value for name, value in current.items() if name != "clip"})
