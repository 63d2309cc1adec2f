from apps.experiments.views import dashboard
from tests.support.app import finished_run


def test_the_latest_result_is_drawn_once(pages, run, monkeypatch):
    drawn, experiment_of = [], dashboard.experiment_of
    monkeypatch.setattr(dashboard, "experiment_of", lambda run: drawn.append(run) or experiment_of(run))
    for _ in range(2):
        assert experiment_of(run).report().answer[:20] in pages.get("/").text
    newer = finished_run(run.dataset, "style", recipe="paper", classifier="lr", seed=1)
    assert f"latest-{newer.pk}" in pages.get("/").text
    assert drawn == [run, newer]
