"""Hashes of JSON values that do not depend on key order, which PostgreSQL does not keep."""

import hashlib
import json


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
