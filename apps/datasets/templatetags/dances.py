"""Labels as people read them: `{% label_names dataset as names %}`, then `{{ label|named:names }}`."""

from collections.abc import Mapping

from django.template import Library

from apps.datasets.dances import label_names
from workers.names import spoken

register = Library()
register.simple_tag(label_names)


@register.filter
def named(label: str, names: Mapping[str, str]) -> str:
    return names.get(label) or spoken(label)
