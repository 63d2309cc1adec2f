"""What a finished run on a performance says. `PerformanceExperiment.report_on` makes the page of it."""

from collections.abc import Iterable

from apps.experiments.report import Plot, Table


class Findings:
    def answer(self) -> str:
        raise NotImplementedError

    def notes(self) -> Iterable[str]:
        raise NotImplementedError

    def scores(self) -> dict[str, str]:
        raise NotImplementedError

    def plots(self) -> Iterable[Plot]:
        raise NotImplementedError

    def tables(self) -> Iterable[Table]:
        return ()
