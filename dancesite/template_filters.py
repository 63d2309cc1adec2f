"""Numbers as people say them."""

from django.template import Library

register = Library()


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}" if isinstance(share, int | float) else "–"


@register.filter
def duration(seconds: float | None) -> str:
    if not isinstance(seconds, int | float):
        return "–"
    if seconds < 9.95:
        return f"{seconds:.1f} s".replace(".0", "")
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 1:
        return f"{rest} s"
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def words(name: str) -> str:
    return str(name).replace("_", " ")


@register.filter
def option_value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return "none" if value is None or value == "" else str(value)
