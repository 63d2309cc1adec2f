"""Settings, URLs, the Celery app and the process supervisor."""

import gc
import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dancesite.settings")
gc.set_threshold(50_000)  # at its default, a tenth of start-up goes on collecting what was just imported
