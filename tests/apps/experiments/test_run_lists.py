from apps.experiments.models import BULKY_FIELDS, Run


def test_the_newest_runs_are_found_without_sorting_all_of_them(owner):
    newest = Run.objects.visible_to(owner).select_related("dataset").defer(*BULKY_FIELDS)[:10]
    assert "TEMP B-TREE" not in newest.explain()
