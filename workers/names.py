"""Labels and fields as people read them."""

from collections.abc import Iterable


def spoken(label: str) -> str:
    """The folder `east_coast_swing` holds East coast swing."""
    words = label.replace("_", " ").strip() or label
    return words[:1].upper() + words[1:]


def listing(names: Iterable[str], conjunction: str = "and") -> str:
    *others, last = [name.replace("_", " ") for name in names] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
