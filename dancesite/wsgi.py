import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dancesite.settings")
gc.disable()  # what loads here is there for good, and looking for garbage in it takes a fifth of the time
application = get_wsgi_application()
import_module(settings.ROOT_URLCONF)  # now, so that the first visitor does not wait for it
gc.freeze()
gc.enable()
import_module("dancesite.assets").pack_plotly_soon()
