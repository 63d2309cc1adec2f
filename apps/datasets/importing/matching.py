"""Giving the rows of manifests to the files and clips that they name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from apps.datasets.importing.entries import Entry, Outcome, Verdict
from apps.datasets.importing.manifest import NameIndex, Row
from apps.datasets.labelling import Spellings, retag
from apps.datasets.models import Dataset


def apply_manifests(
    manifests: Mapping[str, list[Row]], arrivals: Sequence[Entry], dataset: Dataset, spellings: Spellings
) -> list[Outcome]:
    """A row is about a file of this upload or, failing that, a clip that the dataset already has."""
    arriving = NameIndex((entry.path, entry) for entry in arrivals)
    originals = {
        pk: (path, checksum) for pk, path, checksum in dataset.clips.values_list("pk", "path", "checksum")
    }
    stored = NameIndex((path, pk) for pk, (path, _) in originals.items())
    changes: dict[int, dict[str, str]] = defaultdict(dict)
    outcomes = []
    for path, rows in manifests.items():
        folder, unmatched, faults = path.rpartition("/")[0], [], []
        for row in rows:
            entries = arriving.find(row.file, folder)
            clips = set() if entries else stored.find(row.file, folder)
            clips = {row.clip_id} if row.clip_id in clips else clips
            targets = [entry.stated for entry in entries] + [changes[pk] for pk in clips]
            tags = spellings.settle(row.tags)
            if not targets:
                unmatched.append(row)
            elif len(entries) > 1 or len({originals[pk] for pk in clips}) > 1:
                faults.append(
                    f"Line {row.line}: “{row.file}” fits several files; give its folder and suffix too."
                )
            elif any(targets[0].get(name, value) != value for name, value in tags.items()):
                faults.append(
                    f"Line {row.line} contradicts an earlier row about “{row.file}”, and was not used."
                )
            else:
                for target in targets:
                    target |= tags
        outcomes += [Outcome(path, Verdict.FAILED, fault) for fault in faults]
        outcomes.append(Outcome(path, *describe(rows, unmatched)))
    retag(dataset, changes)
    return outcomes


def describe(rows: list[Row], unmatched: list[Row]) -> tuple[Verdict, str]:
    if not unmatched:
        return Verdict.MANIFEST, f"All {len(rows):,} of its rows name a file."
    first = f"the first is “{unmatched[0].file}” on line {unmatched[0].line}"
    verdict = Verdict.FAILED if len(unmatched) == len(rows) else Verdict.MANIFEST
    return (
        verdict,
        f"{len(unmatched):,} of its {len(rows):,} rows name no file in the upload or dataset; {first}.",
    )
