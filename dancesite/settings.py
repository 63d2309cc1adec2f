"""One settings file for a laptop and for a service; docs/deployment.md lists the variables."""

import os
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import environ
from platformdirs import user_data_path

from dancesite.secret_key import stored_secret_key

env = environ.Env()

PACKAGE_DIR = Path(__file__).parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("DANCESITE_DATA", "") or user_data_path("dancesite")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = env.str("DANCESITE_SECRET_KEY", "") or stored_secret_key(DATA_DIR / "secret_key")
DEBUG = env.bool("DANCESITE_DEBUG", False)

PUBLIC_URL = env.str("DANCESITE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
OWN_CERTIFICATE = env.str("DANCESITE_OWN_CERTIFICATE", "")  # its folder, set by `serve --https`
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
BEHIND_HTTPS_PROXY = PUBLIC_URL.startswith("https://") and not OWN_CERTIFICATE
if BEHIND_HTTPS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "apps.accounts",
    "apps.jobs",
    "apps.datasets",
    "apps.experiments",
    "apps.search",
    "apps.recognition",
    "apps.feedback",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "rest_framework.authtoken",  # older databases and backups have their tokens in its table
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "dancesite.middleware.content_security_policy",
    "dancesite.assets.compress_assets",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dancesite.admission.lend_the_reserve",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "apps.feedback.labellers.confine_labellers",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "dancesite.admission.limit_requests",
    "dancesite.admission.put_users_first",
    "dancesite.submitting.AnswerForms",
    "dancesite.middleware.ExplainRefusals",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "dancesite.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["dancesite.template_filters", "django.templatetags.static"],
        },
    }
]

DATABASES = {"default": env.db_url_config(env.str("DATABASE_URL", "") or "sqlite://")}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if not env.str("DATABASE_URL", ""):
    DATABASES["default"]["NAME"] = DATA_DIR / "dancesite.sqlite3"
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that reads and then writes fails at once unless it takes the lock first.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Some builds overwrite all that is deleted, which takes as much room again on a disk that is full.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
WORKERS = env.int("DANCESITE_WORKERS", min(os.cpu_count() or 1, 8))
FEEDBACK_AUDIO_DAYS = env.int("DANCESITE_FEEDBACK_DAYS", 30)
HEARTBEAT_TIMEOUT = env.float("DANCESITE_HEARTBEAT_TIMEOUT", 30)

STORAGES = {
    "default": {"BACKEND": "dancesite.storage.AtomicStorage", "OPTIONS": {"location": DATA_DIR / "files"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("DANCESITE_S3_BUCKET", ""):  # boto3 reads its own AWS_ variables
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": bucket, "max_memory_size": 2**24},
    }
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20  # a run's bundle lists every clip

STATIC_URL = "/static/"
PLOTLY_DIR = Path(find_spec("plotly").origin).parent  # type: ignore[arg-type, union-attr]
STATICFILES_DIRS = [ASSETS_DIR / "static", ("plotly", PLOTLY_DIR / "package_data")]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "dashboard"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # so that nobody can lock another person out
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_CLIENT_IP_CALLABLE = "apps.accounts.throttling.client_address"
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LANGUAGE_CODE = "en-gb"
LANGUAGES = [  # of the Listen page
    ("en", "English"), ("cs", "Czech"), ("de", "German"), ("es", "Spanish"), ("fr", "French"),
    ("it", "Italian"), ("ja", "Japanese"), ("ko", "Korean"), ("nl", "Dutch"), ("pl", "Polish"),
    ("pt", "Portuguese"), ("ru", "Russian"), ("zh-hant", "Traditional Chinese"),
]  # fmt: skip
TIME_ZONE = env.str("DANCESITE_TIME_ZONE", "UTC")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.accounts.tokens.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "dancesite.api.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "NUM_PROXIES": int(BEHIND_HTTPS_PROXY),
    "EXCEPTION_HANDLER": "dancesite.api.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Dancesite API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_SETTINGS": {
        "deepLinking": False,  # its links inside buttons trip screen readers
        "docExpansion": "none",  # a list this long is only drawn as it is scrolled to
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name} job={job} {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["job"]}},
    "filters": {"job": {"()": "dancesite.logs.NameTheJob"}},
    "root": {"handlers": ["console"], "level": env.str("DANCESITE_LOG_LEVEL", "WARNING")},
    "loggers": {"django.request": {"level": "ERROR"}},
}
