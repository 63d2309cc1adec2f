"""A kind of experiment declares its options once, as a form. The page, the API and the command all use it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self

from django import forms
from django.forms.utils import pretty_name
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from apps.datasets.labelling import clean
from apps.datasets.models import Dataset
from dancesite.template_filters import option_value, words
from workers.errors import InputError

RECIPES = {"default": "Default recipe", "paper": "The paper's recipe"}
YES, NO = ("true", "on", "yes", "1"), ("false", "off", "no", "0")


class Choice(forms.ChoiceField):
    """The first choice is the default."""

    def __init__(self, choices: Mapping[str, str], **kwargs: Any) -> None:
        kwargs.setdefault("initial", next(iter(choices)))
        super().__init__(choices=list(choices.items()), **kwargs)

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).strip().lower()

    def validate(self, value: str) -> None:
        if not self.valid_value(value):
            raise forms.ValidationError(f"Choose from {', '.join(titles_of(self))}.")


class Switch(forms.Field):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(widget=forms.Select(choices=[("true", "Yes"), ("false", "No")]), **kwargs)

    def prepare_value(self, value: Any) -> str:
        return str(value).lower()

    def to_python(self, value: Any) -> bool:
        word = str(value).strip().lower()
        if word not in YES + NO:
            raise forms.ValidationError("Say true or false.")
        return word in YES


class Names(forms.CharField):
    """A list, typed with commas or given as a JSON list."""

    def __init__(self, initial: Iterable[str] = (), **kwargs: Any) -> None:
        super().__init__(required=False, initial=list(initial), **kwargs)

    def prepare_value(self, value: Any) -> str:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:  # type: ignore[override]
        names = value if isinstance(value, list) else str(value or "").split(",")
        return list(dict.fromkeys(filter(None, (clean(str(name)) for name in names))))


class Suggesting(forms.TextInput):
    """A text box that offers values without insisting on them."""

    def __init__(self, suggestions: Iterable[str]) -> None:
        super().__init__()
        self.suggestions = list(suggestions)

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        box = super().render(name, value, {**(attrs or {}), "list": f"{name}-suggestions"}, renderer)
        offered = format_html_join("", '<option value="{}">', ([text] for text in self.suggestions))
        return format_html('{}<datalist id="{}-suggestions">{}</datalist>', box, name, offered)


def titles_of(field: forms.Field) -> dict[str, str]:
    return {str(value): str(title) for value, title in getattr(field.widget, "choices", [])}


class Options(forms.Form):
    """Every field has an `initial` and a line of help, and cleans to JSON that it accepts back."""

    everyday: ClassVar[tuple[str, ...]] = ()
    """The options in plain view. The others are folded away."""
    headings: ClassVar[dict[str, str]] = {}
    """Divides a long list of folded options: each heading, by the option that it stands above."""
    only_with: ClassVar[dict[str, tuple[str, str]]] = {}
    """Options that need another to have some value, such as {"classifier": ("recipe", "paper")}."""

    seed = forms.IntegerField(
        initial=0, min_value=0, max_value=2**31, help_text="The same seed gives the same numbers."
    )

    def __init__(self, dataset: Dataset, data: Mapping[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(data, label_suffix="", **kwargs)
        self.dataset = dataset
        self.order_fields(list(self.in_order()))

    @classmethod
    def from_values(cls, dataset: Dataset, given: Mapping[str, Any]) -> Self:
        """Options from the API or the command line, where whatever is not given takes its default."""
        given = {name.strip().lower().replace("-", "_"): value for name, value in given.items()}
        blank = cls(dataset)
        if unknown := [name for name in given if name not in blank.fields]:
            raise InputError(f"There is no option “{unknown[0]}”; choose from {', '.join(blank.fields)}.")
        implied = dict(cls.only_with[name] for name in given if name in cls.only_with)
        form = cls(dataset, {field.name: field.initial for field in blank} | implied | given)
        for name, errors in form.errors.items():
            raise InputError(f"Option “{name}”: {errors[0]}" if name in form.fields else str(errors[0]))
        for name in given.keys() - form.values().keys():
            raise InputError("Option “{}” needs {}={}.".format(name, *cls.only_with[name]))
        return form

    def values(self) -> dict[str, Any]:
        """The cleaned options that apply."""
        return {name: value for name, value in self.cleaned_data.items() if self.applies(name)}

    def applies(self, name: str) -> bool:
        other, wanted = self.only_with.get(name, ("", ""))
        return not other or self.cleaned_data.get(other) == wanted

    def everyday_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.everyday]

    def expert_groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        """The folded options, under their headings. The seed stands apart, beside the run's name."""
        groups: list[tuple[str, list[forms.BoundField]]] = []
        for field in self:
            if field.name not in (*self.everyday, "seed"):
                if field.name in self.headings or not groups:
                    groups.append((self.headings.get(field.name, ""), []))
                groups[-1][1].append(field)
        return groups

    @classmethod
    def in_order(cls) -> dict[str, forms.Field]:
        """As the page has them: the everyday ones first, and the seed last."""
        names = [*cls.everyday, *sorted(cls.base_fields, key=lambda name: name == "seed")]
        return {name: cls.base_fields[name] for name in names}

    @classmethod
    def in_words(cls, values: Mapping[str, Any]) -> dict[str, str]:
        """Stored options as the form words and orders them. PostgreSQL keeps no order of its own."""
        names = [name for name in cls.in_order() if name in values]
        return {cls.label_of(name): cls.value_in_words(name, values[name]) for name in names}

    @classmethod
    def label_of(cls, name: str) -> str:
        return str(cls.base_fields[name].label or pretty_name(name))

    @classmethod
    def value_in_words(cls, name: str, value: Any) -> str:
        field = cls.base_fields[name]
        text = option_value(value)
        if isinstance(field, Switch):
            return "Yes" if text.lower() in YES else "No"
        return titles_of(field).get(text.lower(), words(text) if isinstance(field, Names) else text)

    @classmethod
    def describe(cls) -> Iterator[dict[str, Any]]:
        for name, field in cls.in_order().items():
            yield {
                "name": name,
                "default": field.initial,
                "choices": list(titles_of(field)),
                "help": field.help_text,
            }
