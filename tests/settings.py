"""The product's settings, with a throw-away data directory."""

import atexit
import os
import shutil
import tempfile

os.environ["MODELWARD_DATA_DIR"] = _data_dir = tempfile.mkdtemp(prefix="modelward-test-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
# Tests never touch a database or broker that the shell happens to name.
os.environ["DATABASE_URL"] = os.environ.get("MODELWARD_TEST_DATABASE_URL", "")
os.environ.pop("REDIS_URL", None)

from controlplane.settings import *  # noqa: E402, F403
from controlplane.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in the product: threads cannot share a database in memory safely.
    DATABASES["default"]["TEST"] = {"NAME": f"{_data_dir}/test.sqlite3"}
# Threads that end with a test must not leave connections open, or PostgreSQL cannot drop the database.
DATABASES["default"]["CONN_MAX_AGE"] = 0

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
