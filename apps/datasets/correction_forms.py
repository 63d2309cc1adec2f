"""The forms that correct a clip. Each turns what was entered into `Changes`."""

from typing import Any

from django import forms

from apps.datasets.correcting import Changes
from apps.datasets.models import Clip
from dancesite.editing import edits
from dancesite.template_filters import words
from workers.motion.corrections import HIGHEST_FPS, LOWEST_FPS, UP_AXES
from workers.motion.skeletons import ARM, LEG, LIMB_TOPS, SCHEMES, both, left, opposite, right

MAIN_JOINTS = (
    *(*left(*ARM), *right(*ARM), *left(*LEG), *right(*LEG)),
    *("head", "neck", "pelvis", *both("toe"), "nose"),
)


def rate_field(**options: Any) -> forms.FloatField:
    return forms.FloatField(label="Frames a second", min_value=LOWEST_FPS, max_value=HIGHEST_FPS, **options)


class RateForm(forms.Form):
    """The answer for all the clips of one layout that have no rate."""

    layout = forms.CharField(max_length=40)
    fps = rate_field()
    remember = forms.BooleanField(required=False)


class ReadingForm(forms.Form):
    fps = rate_field(required=False)
    up_axis = forms.ChoiceField(
        required=False,
        choices=[("", "Work it out"), *((axis, axis.upper()) for axis in UP_AXES)],
        help_text="Which of the file’s axes points up.",
    )
    aspect = forms.FloatField(
        label="Picture’s width over its height",
        required=False,
        min_value=0.1,
        max_value=10,
        help_text="1.78 for a wide video, 0.56 for an upright one.",
    )
    mirror = forms.BooleanField(label="It was filmed in a mirror", required=False)

    def __init__(self, data: Any, clip: Clip) -> None:
        super().__init__(data, initial=clip.corrections)
        details, fields = clip.details, self.fields
        if "fps" not in clip.questions:
            fields["fps"].widget.attrs["placeholder"] = f"{details['fps']:g}"
        if details["units"]:  # only shares of a picture can be out of proportion, and they have no unit
            del fields["aspect"]

    def changes(self) -> Changes:
        return {name: value or None for name, value in edits(self).items()}


class FramesForm(forms.Form):
    """Frames as the page's player counted them, from 0, with both ends included."""

    first = forms.IntegerField(label="From frame", min_value=0)
    last = forms.IntegerField(label="To frame", min_value=0)
    joint = forms.ChoiceField(required=False)
    # What the page showed, since the clip may have been corrected in another.
    offset = forms.IntegerField(
        required=False, min_value=0, widget=forms.NumberInput({"hidden": True, "data-context": True})
    )
    frames = forms.IntegerField(required=False, widget=forms.HiddenInput)
    person = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, clip: Clip) -> None:
        person, joints = clip.corrections.get("person", 0), clip.details["joints"]
        shown = {"offset": clip.first_frame, "frames": clip.details["frames"], "person": person}
        super().__init__(data, initial=shown)
        self.fields["joint"].choices = [  # type: ignore[attr-defined]
            ("", "Every joint"),
            ("Limbs", [(limb, words(limb)) for limb, top in LIMB_TOPS.items() if top in joints]),
            ("Joints, with what hangs from them", [(joint, words(joint)) for joint in joints]),
        ]

    def clean(self) -> None:
        if self.errors:
            return
        entered = self.cleaned_data
        entered |= {name: present for name, present in self.initial.items() if entered[name] is None}
        if entered["person"] != self.initial["person"]:
            raise forms.ValidationError("The clip now follows another person. Reload the page to see them.")
        if not entered["first"] <= entered["last"] < entered["frames"]:
            raise forms.ValidationError(
                f"Choose frames between 0 and {entered['frames'] - 1}, the earlier one first."
            )

    def changes(self) -> Changes:
        entered = self.cleaned_data
        start, stop = entered["offset"] + entered["first"], entered["offset"] + entered["last"] + 1
        if "trim" in self.data:
            return {"trim": [start, stop]}
        return {
            "mark": [{"start": start, "stop": stop, "joints": [entered["joint"]] if entered["joint"] else []}]
        }


class MarksForm(forms.Form):
    """Marks that the page listed, each as JSON on its button."""

    mark = forms.JSONField(required=False)
    unmark = forms.JSONField(required=False)

    def __init__(self, data: Any, clip: Clip) -> None:
        super().__init__(data)

    def changes(self) -> Changes:
        return {name: spans for name, spans in self.cleaned_data.items() if spans}


class RestoreForm(forms.Form):
    restore_seconds = forms.FloatField()

    def __init__(self, data: Any, clip: Clip) -> None:
        super().__init__(data)

    def changes(self) -> Changes:
        return self.cleaned_data


class JointsForm(forms.Form):
    """Which point is each joint."""

    scheme = forms.ChoiceField(label="A known layout", required=False, help_text="If the file follows one.")
    for_all = forms.BooleanField(required=False, initial=True)

    def __init__(self, data: Any, clip: Clip) -> None:
        super().__init__(data, initial={"scheme": clip.corrections.get("scheme")})
        self.clip = clip
        joints = clip.details["joints"]
        schemes = [(name, name) for name, layout in SCHEMES.items() if len(layout) == len(joints)]
        self.fields["scheme"].choices = [("", "None"), *schemes]  # type: ignore[attr-defined]
        if not schemes:
            del self.fields["scheme"]
        points = [
            (str(index), str(index) if name == f"joint_{index}" else f"{index}: {words(name)}")
            for index, name in enumerate(joints)
        ]
        for joint in MAIN_JOINTS:
            initial = str(joints.index(joint)) if joint in joints else ""
            self.fields[joint] = forms.ChoiceField(
                choices=[("", "–"), *points], required=False, initial=initial
            )

    @property
    def joint_fields(self) -> list[forms.BoundField]:
        return [self[joint] for joint in MAIN_JOINTS]

    def clean(self) -> None:
        chosen = [point for joint in MAIN_JOINTS if (point := self.cleaned_data.get(joint))]
        for point in chosen:
            if chosen.count(point) > 1:
                raise forms.ValidationError(f"Point {point} has two names; give it one.")
        if not (chosen or self.cleaned_data.get("scheme")):
            raise forms.ValidationError("Name at least one point.")

    def changes(self) -> Changes:
        edited = edits(self)
        chosen = {field.name: field.initial for field in self} | edited
        scheme = chosen.get("scheme") or None
        if scheme and "scheme" in edited:
            return {"scheme": scheme, "joint_names": None}
        # Names belong to the file's points, and a mirror is applied to them afterwards.
        in_file = opposite if self.clip.corrections.get("mirror") else str
        names = {point: in_file(joint) for joint in MAIN_JOINTS if (point := chosen[joint])}
        return {"scheme": scheme, "joint_names": names}
