from apps.experiments import demo, kinds  # noqa: F401 (importing registers it)
from apps.jobs.workflow import import_all

import_all(kinds)
