"""A study's grid: “fft=yes,no; segments=5,10” to scripts, and boxes to tick on the page."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from apps.experiments.options import Names, titles_of
from apps.experiments.style.options import RecipeOptions
from workers.errors import InputError

AXES = {name: field for name, field in RecipeOptions.in_order().items() if name != "seed"}


def parse_grid(grid: str) -> dict[str, list[str]]:
    axes = {}
    for axis in filter(str.strip, grid.replace("\n", ";").split(";")):
        name, _, typed = axis.partition("=")
        name, values = name.strip().lower().replace("-", "_"), Names().to_python(typed)
        if name not in AXES or name in axes or not values:
            raise InputError(
                f"“{axis.strip()}” is no part of a grid; write as in “classifier=lr,rf; segments=5,10”, "
                f"with each of {', '.join(AXES)} at most once."
            )
        axes[name] = values
    return axes


def grid_in_words(grid: str) -> str:
    """Such as “Random forest or Neural network; Segments: 5 or 10”."""
    parts = []
    for name, values in parse_grid(grid).items():
        label = RecipeOptions.label_of(name)
        titles = " or ".join(RecipeOptions.value_in_words(name, value) for value in values)
        parts.append(titles if name in ("recipe", "classifier", "combine") else f"{label}: {titles}")
    return "; ".join(parts)


class GridBoxes(forms.Widget):
    def id_for_label(self, id_: str) -> str:
        return ""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = {}
        with suppress(InputError):
            chosen = parse_grid(value or "")
        axes = [
            {
                "name": f"{name}-{axis}",
                "label": RecipeOptions.label_of(axis),
                "help": field.help_text,
                "titles": [(key, title) for key, title in titles_of(field).items() if key != "auto"],
                "typed": ", ".join(chosen.get(axis, ())),
                "chosen": [RecipeOptions.value_in_words(axis, each) for each in chosen.get(axis, ())],
            }
            for axis, field in AXES.items()
        ]
        return render_to_string("experiments/grid.html", {"axes": axes})

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        if name in data:
            return data[name]
        boxes = {
            axis: forms.SelectMultiple().value_from_datadict(data, files, f"{name}-{axis}") for axis in AXES
        }
        return "; ".join(f"{axis}={','.join(ticked)}" for axis, ticked in boxes.items() if any(ticked or ()))
