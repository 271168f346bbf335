"""What a forked worker runs. Importing this loads Modelward, and opens no connection."""

import django

from controlplane.worker import app, new_worker

django.setup()
app.loader.import_default_modules()


def work(name):
    new_worker(name).start()
