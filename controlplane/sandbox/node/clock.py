"""The time, as Kubernetes writes it."""

import time


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
