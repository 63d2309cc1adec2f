"""What a finished reconstruction says."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import Any

from apps.experiments.performances.experiment import Findings
from apps.experiments.report import Column, Table
from workers.plots import Plot
from workers.reconstruction.findings import answer
from workers.reconstruction.plots import PROTOCOL, plots
from workers.reconstruction.settings import METRICS, Candidate

PARTS = {"training": "Fitted (first 70%)", "validation": "Validation (next 15%)", "test": "Test (last 15%)"}
RIVALS = {"published": "Paper's 8 × 25", "one_state": "One state", "kmeans": "K-means"}


@dataclass(frozen=True)
class ReconstructionFindings(Findings):
    recipe: str

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"

    @property
    def best(self) -> dict[str, Any]:
        return self.numbers["families"][0]

    @property
    def searches(self) -> list[dict[str, Any]]:
        return self.numbers["searches"]

    def answer(self) -> str:
        return answer(self.numbers)

    def scores(self) -> dict[str, str]:
        test, text = self.best["test"], self.scale.text
        from_codes = {"From codes alone": text(test["coded"]["joint_error"])} if self.is_paper else {}
        return {
            "Held-out error": text(test["joint_error"]),
            **from_codes,
            **({"K-means": text(test["kmeans"]["joint_error"])} if test.get("kmeans") else {}),
            "Mean pose": text(test["mean_pose"]),
            "Bits a second": f"{test['coded']['bits_per_second']:.0f}",
        }

    def notes(self) -> Iterator[str]:
        if not (self.is_paper or "kmeans" in self.best["test"]):
            own = self.scale.text(self.best["test"]["outline"]["joint_error"])
            yield (
                "This run added coded corrections to its HMM, and they account for most of its accuracy. The "
                f"HMM's own codes are {own} off. Choose “Clone and change” for a run that measures the HMM."
            )
        if self.numbers["cut_short"]:
            yield "The time budget cut the search short, so repeating the run may give other numbers."

    def background(self) -> Iterator[str]:
        yield (
            "A key pose stands for one state of a hidden Markov model (HMM). Of "
            f"{len(self.numbers['trials']):,} candidates, a {Candidate(*self.best['candidate'])} did best on "
            "the frames kept for choosing."
        )
        yield "The held-out error is measured on the end of the dance, which the model was not fitted to."
        yield (
            "This is compression, not prediction: the model is shown each frame and describes it in so many "
            "bits a second. Errors are mean distances between joints, with the hips in the same place."
        )
        yield (
            f"Poses are first reduced to {self.numbers['components']} numbers, their principal components. "
            "In the tables, the PCA limit is the error of that step alone."
        )
        if kmeans := self.best["test"].get("kmeans"):
            yield (
                f"K-means is {self.scale.text(kmeans['joint_error'])} off. It describes each frame with as "
                "many codes as this model, but knows nothing of their order in time, and nor does the "
                "one-state model in the tables. Any gain over them is what the HMM adds."
            )
        if self.searches:
            yield self.search_note()
        if folds := self.numbers["folds"]:
            errors = spread([self.scale(fold["held_out"]) for fold in folds], digits=1)
            yield f"With each fifth of the dance held out in turn, the error is {errors} {self.scale.unit}."

    def search_note(self) -> str:
        def reached(method: str) -> str:
            return spread([min(search[method]) for search in self.searches], digits=3)

        rival = (
            f", and random search on the same budget {reached('random')}"
            if self.searches[0]["random"]
            else ""
        )
        return f"The genetic searches reached a fitness of {reached('genetic')}{rival}. Lower is better."

    def plots(self) -> Iterator[Plot]:
        return plots(self.numbers, self.recipe)

    def tables(self) -> Iterator[Table]:
        yield self.errors_table()
        yield self.families_table()
        if self.searches:
            yield self.searches_table()

    def errors_table(self) -> Table:
        parts, unit = [self.best[part] for part in PARTS], self.scale.unit
        rows = [
            [f"Reconstruction ({unit})", *(self.scale(part["joint_error"]) for part in parts)]
        ] * self.is_paper
        codings = {"coded": "From codes alone" if self.is_paper else "Reconstruction"}
        if not self.is_paper:
            codings["outline"] = "Uncorrected"  # only in stored runs that had coded corrections
        codings = {key: name for key, name in (codings | RIVALS).items() if self.best["test"].get(key)}
        for key, name in codings.items():
            rows.append([f"{name} ({unit})", *(self.scale(part[key]["joint_error"]) for part in parts)])
            rows.append([f"{name} (bit/s)", *(part[key]["bits_per_second"] for part in parts)])
        for key, name in {"mean_pose": "Mean pose", "pca_limit": "PCA limit"}.items():
            rows.append([f"{name} ({unit})", *(self.scale(part[key]) for part in parts)])
        columns = [Column("Joint error"), *(Column(title, ".1f") for title in PARTS.values())]
        return Table(
            "errors",
            "Fitted and held-out error",
            columns,
            rows,
            "The PCA limit is the error of the principal components themselves.",
        )

    def families_table(self) -> Table:
        columns = [Column("Model"), Column(f"Error ({self.scale.unit})", ".1f")]
        columns += [Column(f"{name}{way}", ".4g") for way in ("", ", fitted") for name in METRICS.values()]
        rows = [
            [
                str(Candidate(*best["candidate"])),
                self.scale(best["test"]["joint_error"]),
                *(
                    metrics[name]
                    for metrics in (best["test"]["metrics"], best["protocol"])
                    for name in METRICS
                ),
            ]
            for best in self.numbers["families"]
        ]
        caption = (
            "On the test frames, with metrics in principal components. The last three are the paper's way: "
            f"on the fitted frames, after {PROTOCOL}."
        )
        return Table("families", "The best of each family", columns, rows, caption)

    def searches_table(self) -> Table:
        columns = [
            Column("Best model"),
            Column("Generations"),
            Column("Candidates"),
            Column("Fitness", ".4f"),
            Column("Random search", ".4f"),
        ]
        rows = [
            [
                str(Candidate(*search["best"])),
                len(search["best_by_generation"]),
                len(search["genetic"]),
                min(search["genetic"]),
                min(search["random"], default=None),
            ]
            for search in self.searches
        ]
        return Table("searches", "The searches", columns, rows)


def spread(values: list[float], digits: int) -> str:
    return f"{fmean(values):.{digits}f} ± {pstdev(values):.{digits}f}"
