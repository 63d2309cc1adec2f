"""The real settings, in a data folder that is thrown away. Tests never touch the user's own services."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("DANCESITE_")] + ["DATABASE_URL", "REDIS_URL"]:
    if name not in ("DANCESITE_SAMPLES", "DANCESITE_POSE_RUNTIME"):
        os.environ.pop(name, None)
os.environ["DANCESITE_DATA"] = tempfile.mkdtemp(prefix="dancesite-tests-")
atexit.register(shutil.rmtree, os.environ["DANCESITE_DATA"], ignore_errors=True)

from dancesite.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
