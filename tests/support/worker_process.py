"""What a forked worker runs. Importing this loads Modelward, and opens no connection."""

import django

from controlplane.worker import app

django.setup()
app.loader.import_default_modules()


def work(name):
    worker = app.WorkController(without_heartbeat=True, without_mingle=True, without_gossip=True)
    worker.lease_holder = name
    worker.start()
