"""How an app describes a kind of job."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, ClassVar, Generic, TypeVar

from django.utils.module_loading import autodiscover_modules

from apps.jobs.models import Job, Queue
from workers.types import Progress, ignore_progress

J = TypeVar("J", bound=Job)


class Call:
    """A step to be: one of the workflow's methods, and its arguments. Arguments and result are JSON."""

    def __init__(self, method: Callable[..., Any], **arguments: Any) -> None:
        self.action = method.__name__
        self.arguments = arguments


@dataclass(frozen=True)
class Stage:
    activity: str
    """What the user reads meanwhile."""
    calls: Sequence[Call]
    until: float
    """The share of the job that is done when this stage ends."""
    preview: dict[str, Any] = field(default_factory=dict)
    """Stands as the job's result meanwhile, for live plots."""
    queue: str = ""
    """In place of the workflow's, so that a quick job's one slow stage holds nobody up."""


Plan = Generator[Stage, list[Any], dict[str, Any]]


class Workflow(Generic[J]):
    """A job as a generator that yields stages, is sent their steps' results, and returns its own.

        def plan(self) -> Plan:
            scores = yield Stage("Testing", [Call(self.test, fold=n) for n in range(5)], until=1)
            return {"accuracy": mean(scores)}

    A stage's steps run side by side on any workers, and each must be safe to repeat. After each stage, `plan`
    is replayed from its start against the stored results, so it must be cheap and take the same path.
    """

    kind: ClassVar[str]
    model: ClassVar[type[Job]] = Job
    queue: ClassVar[str] = Queue.COMPUTE

    def __init__(self, job: J, progress: Progress = ignore_progress) -> None:
        self.job = job
        self.progress = progress
        """Steps report their share done here. It raises once the job is cancelled."""

    def plan(self) -> Plan:
        raise NotImplementedError

    def record(self, result: Any) -> None:
        """Store what follows from the result, in the transaction that marks the job done."""

    def clean_up(self) -> None:
        """Called once the job is done, has failed or was cancelled."""


_registered: dict[str, type[Workflow[Any]]] = {}
W = TypeVar("W", bound=type[Workflow[Any]])


def register(workflow: W) -> W:
    _registered[workflow.kind] = workflow
    return workflow


def import_all(package: ModuleType) -> None:
    """Import a package's modules, each of which registers what it adds."""
    for module in iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


@cache
def _discover() -> None:
    autodiscover_modules("workflows")


def workflows() -> dict[str, type[Workflow[Any]]]:
    """Every kind of job. Each app's `workflows` module registers its own."""
    _discover()
    return _registered


def workflow_for(kind: str) -> type[Workflow[Any]]:
    # A command that has imported its own workflow need not load all the others.
    return _registered.get(kind) or workflows()[kind]


def load_workflow(job_id: int, progress: Progress = ignore_progress) -> Workflow[Any] | None:
    """None when the job has been deleted."""
    if kind := Job.objects.filter(pk=job_id).values_list("kind", flat=True).first():
        workflow = workflow_for(kind)
        if job := workflow.model.objects.defer("result").filter(pk=job_id).first():
            return workflow(job, progress)
    return None
