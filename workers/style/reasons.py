"""Why a clip is one style and not its closest rival, in a dancer's words."""

from collections.abc import Iterator, Sequence

from workers.style.descriptors import feature_names
from workers.style.laban import Standing
from workers.style.model import Head
from workers.style.recipe import Features, shares

TELLING = 0.15
"""The least difference in rank that is worth a word."""


def reasons(head: Head, clip: Features, styles: Sequence[str], best: int, rival: int) -> list[str]:
    """Traits from the Laban profile, which describe the clip, and then what the classifier itself weighed."""
    own, against = (head.norms.compare(clip["profile"], style) for style in (best, rival))
    names = [feature_names(head.dimensions)[column] for column in head.discriminant.columns.tolist()]
    weighed = list(shares(names, head.discriminant.evidence(clip["windows"], best, rival)))[:3]
    return [
        *_traits(own, against, styles[best], styles[rival]),
        f"Between {styles[best]} and {styles[rival]}, the model weighed most: {'; '.join(weighed)}.",
    ]


def _traits(own: list[Standing], against: list[Standing], style: str, rival: str) -> Iterator[str]:
    shared = sorted(own, key=_agreement, reverse=True)[:3]
    for standing in shared:
        if _agreement(standing) > TELLING**2:
            yield f"{_trait(standing, beside=0.5)}, as is usual in {style}."

    ordinary = {standing.measure for standing in own if _departure(standing) <= 0}
    contrasts = [
        standing for standing in against if standing.measure in ordinary and _departure(standing) > 0
    ]
    for standing in sorted(contrasts, key=_departure, reverse=True)[:2]:
        yield f"{_trait(standing, beside=standing.middle)} for {rival}, but within the range of {style}."

    odd = max(own, key=_departure)
    if _departure(odd) > TELLING:
        yield f"{_trait(odd, beside=odd.middle)} for {style}, which speaks against it."


def _agreement(standing: Standing) -> float:
    """Large where the clip and the style both stand out, and in the same direction."""
    return (standing.rank - 0.5) * (standing.middle - 0.5)


def _departure(standing: Standing) -> float:
    """How far outside the style's range the clip is; negative inside it."""
    return max(standing.low - standing.rank, standing.rank - standing.high)


def _trait(standing: Standing, beside: float) -> str:
    return (standing.measure.high if standing.rank > beside else standing.measure.low).capitalize()
