"""Settings, URLs, the Celery app and the process supervisor."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dancesite.settings")
