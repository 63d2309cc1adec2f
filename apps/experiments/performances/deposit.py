"""One download that holds a performance and its results, and can be read without Dancesite."""

from collections.abc import Callable, Iterable, Iterator

from django.core.files.storage import default_storage
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils import timezone

from apps.experiments.exports import exports
from apps.experiments.performances.experiment import PerformanceExperiment
from dancesite.downloads import attachment
from dancesite.storage import read_range
from workers.errors import InputError
from workers.motion.exports import csv_lines
from workers.reconstruction.deposit import safe_name, stream_deposit


def deposit_response(experiment: PerformanceExperiment) -> StreamingHttpResponse:
    run, report, clip = experiment.job, experiment.report(), experiment.present_clip()
    if clip is None:
        raise InputError(f"“{experiment.clip.name}” has been deleted; import its file again to deposit it.")
    original = experiment.files.original(clip.checksum, clip.suffix)
    captured, result = experiment.kept("original"), experiment.kept("result")
    record = {
        "Title": clip.name,
        **{name.capitalize(): value or "not stated" for name, value in experiment.credits().items()},
        "External-Description": report.answer,
        "Bagging-Date": timezone.now().date().isoformat(),
        "Bag-Software-Agent": f"Dancesite {run.versions.get('dancesite', '')}",
    }
    context = {
        "run": run,
        "report": report,
        "record": record.items(),
        "history": result.history,
        "fps": result.fps,
        "units": result.units,
    }
    files: dict[str, Iterable[bytes]] = {
        "README.txt": [render_to_string("experiments/performances/deposit.txt", context).encode()],
        f"original/{safe_name(clip.path.rpartition('/')[2])}": read_range(
            original, 0, default_storage.size(original)
        ),
        "captured.csv": map(str.encode, csv_lines(captured)),
        **{f"results/{name}": when_needed(export) for name, export in exports(experiment, report).items()},
    }
    name = safe_name(f"{clip.name[:100]} deposit")
    return StreamingHttpResponse(stream_deposit(name, record, files), headers=attachment(f"{name}.zip"))


def when_needed(export: Callable[[], bytes]) -> Iterator[bytes]:
    yield export()
