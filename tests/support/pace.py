"""Less waiting and less work in the tests' own processes. The commands that tests start keep the product's pace."""

import gc

from django.contrib.contenttypes.management import create_contenttypes
from django.db.models.signals import post_migrate

from controlplane import memory


def hurry():
    """Call it once Django is set up and the code is loaded."""
    from apps.drift import reachability

    reachability.PROBE_SECONDS = 1
    # As the product's own processes do.
    gc.freeze()
    memory.collect_seldom()
    # Modelward reads neither, and Django would fill both tables again after each test that commits.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)
