import csv
from collections import Counter
from dataclasses import replace

import pytest
from django.urls import reverse

from apps.datasets.dancers import make_clip_of_each
from apps.experiments.classification import partners
from apps.experiments.creation import clone_run, create_run
from apps.experiments.experiment import ClipRecord, experiment_of
from apps.experiments.kinds.style.options import StyleOptions
from apps.experiments.models import Run
from apps.experiments.report import Column, Table
from dancesite.downloads import csv_bytes
from tests.support.app import finished_run, import_files
from tests.support.files import dance_file
from workers.errors import InputError
from workers.motion.exports import npz_bytes
from workers.motion.synthetic import STYLES, synthetic_dance
from workers.style.study import preset_cells
from workers.types import ignore_progress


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
    import_files(dances, {"Sway/short.npz": dance_file("Sway", seconds=0.5)})
    run = finished_run(dances, "style")
    assert (run.options["recipe"], run.options["dimensions"]) == ("default", "3")
    assert (run.summary["accuracy"], run.summary["left_out"]) == (1, 1)
    page = pages.get(run.get_absolute_url()).text
    assert "too short to judge" in page
    assert "Watch its mistakes" not in page
    assert reverse("train-model", args=[run.pk]) in page


def test_a_run_can_be_limited_to_one_part_of_the_body_and_has_a_learning_curve(dances, pages):
    run = finished_run(dances, "style", body="legs", hold_out="dancer")
    assert [point["clips"] for point in run.result["learning_curve"]] == [1, 2]
    assert "Would more dancers help?" in pages.get(run.get_absolute_url()).text
    assert run.name == "Default recipe, from the legs"
    relied_on = " ".join(name for name, _ in run.result["importance"])
    assert ("knee" in relied_on, "elbow" in relied_on) == (True, False)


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
    assert len(set(experiment_of(finished_run(dances, "style")).result.trial.groups)) == 2


def test_a_preset_stands_beside_the_published_values(graded, pages):
    study = finished_run(graded, "style_study", preset="table3", hold_out="dancer")
    header, first, *_ = csv.reader(download(pages, study, "table-3.csv").splitlines())
    assert header == ["Options", "Basic / Basic", "Advanced / Advanced", "Mixed / Mixed"]
    assert [cell.split()[-1] for cell in first] == ["segment", "[78.9]", "[79.9]", "[82.2]"]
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


def test_the_default_recipe_is_never_named_with_the_papers_options(dances, pages):
    study = finished_run(dances, "style_study", grid="recipe=default,paper; classifier=lr,rf; segments=2")
    names = ["Default recipe", "The paper's recipe; Logistic regression", "The paper's recipe; Random forest"]
    assert [cell["row"] for cell in study.result["cells"]] == names

    default, *others = (
        {k: v for k, v in cell.items() if k not in ("low", "high")} for cell in study.result["cells"]
    )
    as_first_released = [default | {"column": column} for column in ("Logistic regression", "Random forest")]
    Run.objects.filter(pk=study.pk).update(result=study.result | {"cells": [*as_first_released, *others]})
    assert [row["row"] for row in csv.DictReader(download(pages, study, "cells.csv").splitlines())] == names
    assert "Default recipe; " not in pages.get(study.get_absolute_url()).text


def test_every_clip_is_accounted_for_on_the_form_and_in_the_result(dances, pages):
    import_files(
        dances,
        {"Sway/short.npz": dance_file("Sway", 2, 5, seconds=0.5), "Kick/only.npz": dance_file("Kick", 2, 6)}
        | {f"Sway/extra{number}.npz": dance_file("Sway", 3, 7 + number) for number in range(3)},
    )
    dances.clips.filter(name="extra0").update(questions=["fps"])
    dances.clips.filter(name__in=["extra1", "extra2"]).update(label="")
    form = pages.get(reverse("new-run", args=[dances.pk])).text
    assert "13 clips, the run cannot use 2 without a label and 1 waiting for an answer." in form
    run = finished_run(dances, "style")
    told = "13 clips: 8 tested, 1 only learnt from, 2 without a label, 1 waiting for an answer and 1 unusable"
    assert told in pages.get(run.get_absolute_url()).text
    assert (run.summary["left_out"], sum(run.summary["clips"].values())) == (4, 13)


def test_a_take_exported_again_stays_in_its_fold(dances, pages):
    take = synthetic_dance(STYLES[0], 0, 0, seconds=4)
    trimmed = replace(take, positions=take.positions[20::2] * 100, fps=take.fps / 2, units="cm")
    import_files(dances, {f"{STYLES[0]}/again.npz": npz_bytes(trimmed)})
    for seed in range(3):
        run = finished_run(dances, "style", hold_out="none", seed=seed)
        rows = csv.DictReader(download(pages, run, "predictions.csv").splitlines())
        first, second = (row for row in rows if row["same_recording_as"])
        assert {first["clip"], second["clip"]} == {"again", f"{STYLES[0]}-d0-c0"}
        assert first["test_fold"] == second["test_fold"]
    assert "2 clips come from 1 recording" in pages.get(run.get_absolute_url()).text


def test_dancers_recorded_together_stay_in_one_fold(dances, pages):
    lead, follow = (synthetic_dance(STYLES[0], dancer, dancer, seconds=4) for dancer in (7, 8))
    table = [
        ["frame", "person", *(f"{joint}_{axis}" for joint in lead.skeleton.joints for axis in "xyz")],
        *(
            [frame, person, *(motion.positions[frame] + [2 * person, 0, 0]).ravel().tolist()]
            for frame in range(lead.frames)
            for person, motion in enumerate((lead, follow))
        ),
    ]
    import_files(dances, {f"{STYLES[0]}/couple.csv": csv_bytes(table)}, fps=30)
    make_clip_of_each(dances.clips.get(name="couple"), ignore_progress)
    run = finished_run(dances, "style", hold_out="none")
    rows = csv.DictReader(download(pages, run, "predictions.csv").splitlines())
    first, second = (row for row in rows if row["same_recording_as"])
    assert {first["clip"], second["clip"]} == {"couple", "couple, Person 2"}
    assert first["test_fold"] == second["test_fold"]
    assert "2 clips come from 1 recording" in pages.get(run.get_absolute_url()).text


def test_clips_that_only_share_a_file_are_not_partners():
    people = {"a": 0, "b": 1, "take#1": 0, "take#2": 0, "a#2": 1}
    records = [
        ClipRecord(0, "", "", {}, "file", part, {"person": person}, "", 4) for part, person in people.items()
    ]
    assert partners(records).tolist() == [0, 1, 2, 3, 0]


def test_the_answer_leads_with_an_interval_that_admits_how_few_were_held_out(dances, pages):
    run = finished_run(dances, "style")
    assert (run.score, run.summary["interval"]) == (1, [pytest.approx(0.158, abs=0.001), 1])
    assert "(95% interval: 16% to 100%)" in pages.get(run.get_absolute_url()).text


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_features_are_exported_for_each_clip_and_window_with_their_dictionary(dances, pages, recipe):
    import_files(dances, {"Sway/=short.npz": dance_file("Sway", 2, 5, seconds=0.2)})
    run = finished_run(dances, "style", recipe=recipe, **({"classifier": "lr"} if recipe == "paper" else {}))
    table = pages.get(reverse("run-export", args=[run.pk, "features.csv"])).getvalue().decode("utf-8-sig")
    short, *rows = csv.DictReader(table.splitlines())
    assert (
        short["clip"],
        short["stop_seconds"],
        "leave the clip out" in short["note"] or "too short" in short["note"],
    ) == ("'=short", "", True)
    assert Counter(row["row"] for row in rows) == {
        "clip": 8,
        "window": 8 * {"default": 3, "paper": 10}[recipe],
    }
    assert [float(rows[0][edge]) for edge in ("start_seconds", "stop_seconds")] == [0, 4]
    columns = list(csv.DictReader(download(pages, run, "feature_columns.csv").splitlines()))
    assert [column["column"] for column in columns] == list(rows[0]) == next(csv.reader(table.splitlines()))
    assert all(column["meaning"] for column in columns)
