import csv
from dataclasses import replace

import pytest
from django.urls import reverse

from apps.experiments.creation import clone_run, create_run
from apps.experiments.experiment import experiment_of
from apps.experiments.kinds.style import StyleOptions
from apps.experiments.report import Column, Table
from apps.experiments.style.cells import preset_cells
from tests.support.app import finished_run, import_files
from tests.support.files import dance_file
from workers.errors import InputError


@pytest.fixture
def graded(dances):
    """Each style's first choreography is basic, and its second advanced."""
    for clip in dances.clips.all():
        clip.fields["level"] = "basic" if clip.fields["choreography"].endswith("0") else "advanced"
        clip.save()
    dances.touch()
    return dances


def download(pages, run, name):
    return pages.get(reverse("run-export", args=[run.pk, name])).content.decode("utf-8-sig")


def test_untouched_options_run_the_default_recipe_and_offer_a_model(dances, pages):
    import_files(dances, {"Sway/short.npz": dance_file("Sway", seconds=1)})
    run = finished_run(dances, "style")
    assert (run.options["recipe"], run.options["dimensions"]) == ("default", "3")
    assert (run.summary["accuracy"], run.summary["left_out"]) == (1, 1)
    page = pages.get(run.get_absolute_url()).text
    assert "too short to judge" in page
    assert "Watch its mistakes" not in page
    assert reverse("train-model", args=[run.pk]) in page


def test_a_class_without_a_second_dancer_is_learnt_but_not_tested(dances, pages):
    import_files(
        dances, {f"high_kick/{seconds}.npz": dance_file("Kick", seconds=seconds) for seconds in (3, 4)}
    )
    run = finished_run(dances, "style")
    assert run.options["hold_out"] == ["dancer", "choreography"]
    assert (run.summary["tested"], run.summary["untested"]) == (8, ["high_kick"])
    assert (
        "Not tested, having only one dancer or choreography: High kick."
        in pages.get(run.get_absolute_url()).text
    )
    assert "High kick,0,,," in download(pages, run, "classes.csv")


def test_a_clone_works_out_afresh_what_was_left_to_the_default(dances, pages):
    fields = dict(dances.clips.values_list("pk", "fields"))
    dances.clips.update(fields={})
    run, chosen = (create_run(dances.owner, dances, "style", given) for given in ({}, {"hold_out": "none"}))
    for pk, own in fields.items():
        dances.clips.filter(pk=pk).update(fields={"performer": own["dancer"]})
    assert [clone_run(run.owner, each, {}).options["hold_out"] for each in (run, chosen)] == [
        ["performer"],
        [],
    ]
    forms = [pages.get(reverse("clone-run", args=[each.pk])).context["form"] for each in (run, chosen)]
    assert [form["hold_out"].value() for form in forms] == ["auto", "none"]


def test_options_are_worded_and_ordered_as_on_the_form():
    stored = {"fft": False, "seed": 0, "hold_out": ["dancer_id"], "classifier": "lr", "recipe": "paper"}
    assert list(StyleOptions.in_words(stored).items()) == [
        ("Recipe", "The paper's recipe"),
        ("Classifier", "Logistic regression"),
        ("Hold out", "dancer id"),
        ("Spectra", "No"),
        ("Seed", "0"),
    ]


def test_one_flat_clip_makes_the_run_flat(dances):
    clip = dances.clips.first()
    dances.clips.filter(pk=clip.pk).update(details=clip.details | {"dimensions": 2})
    assert create_run(dances.owner, dances, "style", {}).options["dimensions"] == "2"


def test_training_on_one_subset_and_testing_on_another(graded):
    run = finished_run(graded, "style", hold_out="none", train_on="Basic", test_on="Level = advanced")
    assert run.summary["folds"] == 1
    assert {run.clips[row[0]]["fields"]["level"] for row in run.result["predictions"]} == {"advanced"}
    assert clone_run(run.owner, run, {"seed": 1}).options == run.options | {"seed": 1}


def test_a_study_shares_fits_and_agrees_with_single_runs(graded, pages):
    grid = "classifier=lr; segments=1,3; test_on=basic,advanced,all"
    study = finished_run(graded, "style_study", grid=grid, hold_out="dancer")
    assert study.result["fits"] == 2 * 2
    single = finished_run(graded, "style", classifier="lr", segments=3, hold_out="dancer")
    *_, last = csv.DictReader(download(pages, study, "cells.csv").splitlines())
    assert (last["row"], last["column"], float(last["accuracy"])) == (
        "Segments: 3",
        "Test on: all clips",
        single.score,
    )
    assert r"Options & Test on: basic clips & Test on: advanced clips & Test on: all clips \\" in download(
        pages, study, "accuracy.tex"
    )
    assert "The best is “Segments: " in pages.get(study.get_absolute_url()).text


def test_a_value_spelt_in_two_ways_is_one_row_of_a_study(dances, pages):
    study = finished_run(dances, "style_study", grid="classifier=lr; fft=yes,true,no", hold_out="dancer")
    assert pages.get(study.get_absolute_url()).status_code == 200
    assert [cell["row"] for cell in study.result["cells"]] == ["Spectra: Yes", "Spectra: No"]


def test_a_sweep_keeps_together_the_dancers_that_the_folds_did(dances):
    for clip in dances.clips.filter(label="Sway"):
        clip.fields["performer"] = clip.fields.pop("dancer")
        clip.save()
    ((_, groups),) = experiment_of(finished_run(dances, "style")).tests_to_sweep("").values()
    assert len(set(groups)) == 2


def test_a_preset_stands_beside_the_published_values(graded, pages):
    study = finished_run(graded, "style_study", preset="table3", hold_out="dancer")
    header, first, *_ = csv.reader(download(pages, study, "table-3.csv").splitlines())
    assert header == ["Options", "Basic / Basic", "Advanced / Advanced", "Mixed / Mixed"]
    assert [cell.split()[-1] for cell in first] == ["segment", "(78.9)", "(79.9)", "(82.2)"]
    assert "of the published values" in pages.get(study.get_absolute_url()).text


def test_presets_without_levels_keep_the_mixed_column():
    assert len(list(preset_cells("tables", has_levels=True))) == 4 * 9 + 12 * 3 + 6 * 3
    cells = list(preset_cells("table1", has_levels=False))
    assert [(cell.column, cell.published) for cell in cells][2] == ("Mixed / Mixed", 0.9411)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("style", {"train_on": "expert"}, "No field has the value “expert”"),
        ("style", {"test_on": "level=expert"}, "No clip has the level “expert”"),
        ("style", {"recipe": "default", "fft": "no"}, "needs recipe=paper"),
        ("style_study", {"grid": "colour=red,blue"}, "“colour=red,blue” is no part of a grid"),
        ("style_study", {"grid": "classifier=lr,svm"}, "Choose from lr, rf, gb, nn"),
        (
            "style_study",
            {"grid": f"segments={','.join(map(str, range(1, 99)))}; classifier=lr,rf,gb"},
            "to 200",
        ),
    ],
)
def test_impossible_options_are_refused_before_queueing(graded, kind, options, message):
    with pytest.raises(InputError, match=message):
        create_run(graded.owner, graded, kind, options)


def test_names_stay_text_in_latex():
    table = Table("t", "R&B", [Column("Class"), Column("F1", ".0%")], [[r"[1] \input{x}_#", 0.5]])
    assert r"{[}1] \textbackslash{}input\{x\}\_\# & 50\% \\" in table.latex().decode()
    assert r"\caption{R\&B. 5 $\pm$ 1}" in replace(table, caption="5 ± 1").latex().decode()
