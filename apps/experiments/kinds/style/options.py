"""The options of a style run. A study shares those of its folds, and varies those of its recipe."""

from typing import Any

from django import forms

from apps.datasets.models import Dataset
from apps.datasets.summary import summarise
from apps.experiments.kinds.style.spans import named_tiers, usual_tier
from apps.experiments.options import RECIPES, Choice, Names, Options, Suggesting, Switch
from workers.evaluation.design import subset_in_words
from workers.names import field_name
from workers.spans.span import LONGEST_TIER
from workers.style.classifiers import CLASSIFIERS
from workers.style.validation import PAPER_OPTIONS

SUBSET_OPTIONS = ("train_on", "test_on")


def depth_option() -> Choice:
    return Choice(
        {"auto": "3D if every clip has depth", "3": "3D", "2": "2D"},
        help_text="In 2D, clips are tested as a camera in front would see them.",
    )


class FoldOptions(Options):
    hold_out = Names(
        initial=["auto"],
        help_text="What a test clip may not share with any training clip. "
        "“auto” tests on dancers and choreographies that it has not seen; “none” lets them be shared.",
    )
    folds = forms.IntegerField(
        label="Most folds",
        initial=5,
        min_value=2,
        max_value=20,
        help_text="Parts that are tested in turn. Fewer, where a style has fewer dancers.",
    )
    fold_field = forms.CharField(
        initial="",
        required=False,
        max_length=50,
        help_text="A field that holds your own folds, or train and test.",
    )
    dimensions = depth_option()

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        names = list(summarise(dataset).fields)
        self.fields["hold_out"].widget = Suggesting(["auto", *names, "none"])
        self.fields["fold_field"].widget = Suggesting(names)
        if self.initial.get("hold_out") == []:
            self.initial["hold_out"] = "none"

    def clean_hold_out(self) -> list[str]:
        return [field_name(name) for name in self.cleaned_data["hold_out"] if name.lower() != "none"]

    def clean_fold_field(self) -> str:
        name = field_name(self.cleaned_data["fold_field"])
        if name and self.cleaned_data.get("hold_out") not in ([], ["auto"]):
            raise forms.ValidationError("Give either your own folds or fields to hold out.")
        return name


class RecipeOptions(Options):
    """What a study can vary."""

    only_with = dict.fromkeys(PAPER_OPTIONS, ("recipe", "paper"))

    recipe = Choice(
        RECIPES,
        help_text="The default is made for dancers it has not seen, and can become a model. "
        "The paper is Hamscher et al., on Laban-inspired features.",
    )
    classifier = Choice(
        {name: classifier.title for name, classifier in CLASSIFIERS.items()},
        initial="gb",
        help_text="One of the paper's four, with its settings.",
    )
    dimensions = depth_option()
    body = Choice(
        {"all": "All that the clips show", "legs": "Legs", "arms": "Arms", "trunk": "Trunk and head"},
        label="Part of the body",
        help_text="Learn from one part alone, to see where the styles differ.",
    )
    train_on = forms.CharField(
        initial="all",
        required=False,
        max_length=250,
        help_text="All clips, or some, such as “source=public”.",
    )
    test_on = forms.CharField(
        initial="all",
        required=False,
        max_length=250,
        help_text="All clips, or some, such as “source=mine”.",
    )
    segments = forms.IntegerField(
        initial=10, min_value=1, max_value=100, help_text="Equal parts of a clip, each described by itself."
    )
    combine = Choice(
        {"vote": "Majority voting", "integrate": "Temporal integration"},
        help_text="Each segment has a vote, or all of them make one sample.",
    )
    fft = Switch(
        initial=True,
        label="Spectra",
        help_text="Whether the features include each signal's frequencies (FFT).",
    )
    joints = Choice(
        {"all": "All", "seven": "Seven"}, help_text="The seven are the hip, shoulders, hands and feet."
    )
    inputs = Choice(
        {"features": "Features", "keypoints": "Raw keypoints"},
        help_text="Raw keypoints are the paper's baseline.",
    )

    @classmethod
    def value_in_words(cls, name: str, value: Any) -> str:
        return subset_in_words(value) if name in SUBSET_OPTIONS else super().value_in_words(name, value)


class StyleOptions(RecipeOptions, FoldOptions):
    everyday = ("recipe", "classifier", "hold_out")

    spans = forms.CharField(
        label="Learn from spans",
        initial="",
        required=False,
        max_length=LONGEST_TIER,
        help_text="A tier, such as “steps”, whose named spans take the place of the clips and their labels.",
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        self.fields["spans"].widget = Suggesting(tiers := named_tiers(dataset))
        if tiers:
            self.fields["spans"].initial = usual_tier(dataset)
            self.everyday = (*self.everyday, "spans")  # type: ignore[assignment, misc]
        few = {name: values for name, values in summarise(dataset).fields.items() if len(values) <= 5}
        subsets = ["all", *(f"{name}={value}" for name, values in few.items() for value in values)]
        for name in SUBSET_OPTIONS:
            self.fields[name].widget = Suggesting(subsets)
