"""What a forked worker runs. Importing this loads Modelward, and opens no connection."""

import django

from controlplane.worker import app, new_worker
from tests.support.pace import hurry

django.setup()
app.loader.import_default_modules()
hurry()


def work(name):
    new_worker(name).start()
