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
        return f"{seconds and max(seconds, 0.1):.1f} s".replace(".0", "")
    minutes, rest = divmod(round(seconds), 60)
    amounts = {"min": minutes, "s": rest} if minutes < 60 else {"h": minutes // 60, "min": minutes % 60}
    return " ".join(f"{amount} {unit}" for unit, amount in amounts.items() if amount)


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
