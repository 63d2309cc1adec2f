"""A model's judgement of a recording: the dance that fits its longest song, and a timeline of the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workers.audio.sound import Sound
from workers.judgement import Judgement, Thresholds, thresholds_of
from workers.music.ear import WINDOW_SECONDS
from workers.music.listening import ALSO_FITS, Answer, Reply, listen, main_answer, timeline
from workers.music.model import MusicModel
from workers.plots import Plot, as_text, named_axis, new_figure
from workers.types import Progress, ignore_progress

LISTED_DANCES = 5

Entry = dict[str, Any]
"""An `Answer` as JSON."""


class MusicJudgement(Judgement):
    def plots(self) -> list[Plot]:
        entries = self.details["timeline"]
        return [
            *([_timeline_plot(entries)] if len(entries) > 1 else []),
            *([_chances_plot(self.details["answer"])] if self.label else []),
        ]


def judge(
    model: MusicModel, sound: Sound, point: Thresholds | None = None, progress: Progress = ignore_progress
) -> Judgement:
    """As a listener would who heard it live."""
    return judgement_of(
        model, timeline(listen(sound, model, thresholds_of(point or {}, model.labels), progress))
    )


def judgement_of(model: MusicModel, answers: Sequence[Answer], *, is_set: bool = False) -> Judgement:
    """A set has `tracks` in its details, and no label."""
    main = main_answer(answers)
    answer = _entry_of(main)
    details: dict[str, Any] = {"answer": answer, "timeline": [_entry_of(each) for each in answers]}
    if is_set:
        tracks = [entry for entry in details["timeline"] if "dance" in entry]
        return MusicJudgement(None, 0, False, _summary_of(tracks), {}, details | {"tracks": tracks})
    if not main.guess:
        return MusicJudgement(None, 0, False, _message_of(answer), {}, details)
    return MusicJudgement(
        label=main.guess.label,
        confidence=answer["confidence"],
        answered=main.outcome == Reply.DANCE,
        message=_message_of(answer),
        probabilities=dict(zip(model.labels, _rounded(main.guess.probabilities), strict=True)),
        details=details | {"features": _rounded(main.guess.features)},
    )


def _rounded(values: np.ndarray) -> list[float]:
    return values.astype(float).round(4).tolist()


def _entry_of(answer: Answer) -> Entry:
    entry: Entry = {
        "outcome": answer.outcome.value,
        "start": answer.start,
        "end": answer.end,
        "heard": answer.heard,
    }
    if not (guess := answer.guess):
        return entry
    names = [dance.name for dance in guess.dances]
    chances = sorted(zip(names, _rounded(guess.probabilities), strict=True), key=lambda pair: -pair[1])
    named = [names[label] for label in guess.named]
    return entry | {
        "label": guess.label,
        "dance": guess.dance.name,
        "or": named[1:],
        "unknown": not guess.is_known,
        "confidence": round(guess.confidence, 4),
        "beats_per_minute": round(guess.beats_per_minute, 1),
        "bars_per_minute": guess.bars_per_minute and round(guess.bars_per_minute, 1),
        "beats_per_bar": guess.dance.beats_per_bar,
        "hint": guess.dance.hint,
        "also_fits": [name for name, chance in chances if chance >= ALSO_FITS and name not in named],
        "chances": [list(pair) for pair in chances[:LISTED_DANCES]],
    }


def dances_named(entry: Entry) -> str:
    """Such as “Jive, or East Coast swing”."""
    return ", or ".join([entry["dance"], *entry.get("or", ())])


def counted_tempo(entry: Entry) -> tuple[float, str]:
    """With its unit. Bars can be counted only where the dance's metre is known."""
    if entry["beats_per_bar"]:
        return entry["bars_per_minute"], "bars a minute"
    return entry["beats_per_minute"], "beats a minute"


def _message_of(entry: Entry) -> str:
    match entry["outcome"]:
        case Reply.DANCE:
            tempo, unit = counted_tempo(entry)
            return f"{dances_named(entry)}, at {tempo:.0f} {unit} ({entry['confidence']:.0%} sure)."
        case Reply.NOT_SURE if entry.get("unknown"):
            return f"None of the dances that it listens for. The nearest is {entry['dance']}."
        case Reply.NOT_SURE:
            return f"Not sure. The best guess is {dances_named(entry)} ({entry['confidence']:.0%})."
        case Reply.NO_MUSIC:
            return f"No music was heard, only {entry['heard']}."
    return f"Too short: it needs at least {WINDOW_SECONDS} seconds."


def _summary_of(tracks: Sequence[Entry]) -> str:
    named = Counter(track["dance"] for track in tracks if track["outcome"] == Reply.DANCE)
    dances = f", in {len(named)} dances" if len(named) > 1 else ""
    unsure = f" No dance was named for {len(tracks) - named.total()}." if len(tracks) > named.total() else ""
    return f"A set of {len(tracks)} songs{dances}.{unsure}"


def clock(seconds: float, *, hours: bool = False) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if hours or minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _row_of(entry: Entry) -> str:
    return {Reply.DANCE: entry.get("dance", ""), Reply.NOT_SURE: "Not sure"}.get(entry["outcome"], "No music")


def _timeline_plot(entries: list[Entry]) -> Plot:
    rows = list(dict.fromkeys(map(_row_of, entries)))
    bars = go.Bar(
        base=[entry["start"] / 60 for entry in entries],
        x=[(entry["end"] - entry["start"]) / 60 for entry in entries],
        y=[rows.index(_row_of(entry)) for entry in entries],
        orientation="h",
        marker={"opacity": [1 if entry["outcome"] == Reply.DANCE else 0.35 for entry in entries]},
        hovertext=[
            f"{clock(entry['start'])}–{clock(entry['end'])} {as_text(_message_of(entry))}"
            for entry in entries
        ],
        hoverinfo="text",
    )
    layout = {
        "xaxis": {"title": "Minutes"},
        "yaxis": named_axis(rows, autorange="reversed"),
        "barmode": "overlay",
        "height": 320,
    }
    return Plot("timeline", "Timeline", new_figure(bars, layout))


def _chances_plot(answer: Entry) -> Plot:
    names, chances = zip(*answer["chances"], strict=True)
    bars = go.Bar(
        x=chances, y=list(range(len(names))), orientation="h", hovertemplate="%{x:.1%}<extra></extra>"
    )
    layout = {
        "xaxis": {"title": "Probability", "tickformat": ".0%", "range": [0, 1]},
        "yaxis": named_axis(names, autorange="reversed", showgrid=False),
        "height": 320,
    }
    return Plot("probabilities", "The likeliest dances", new_figure(bars, layout))
