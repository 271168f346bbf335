"""A stored revision must render the same for ever, or an upgrade would restart its pods.

To pin a new version, or new cases: python -m tests.language.test_pinned_defaults. It never alters a pinned digest.
"""

import hashlib
import json
from pathlib import Path

import pytest

from controlplane.domain.documents import read_documents
from controlplane.domain.render import render
from controlplane.domain.rendering import Place
from controlplane.domain.runtimes import LATEST_DEFAULTS_VERSION
from tests.language.catalogue import BUILT_IN, EXTENDED
from tests.language.writing import text_of

PINS = Path(__file__).with_name("defaults.json")
VERSIONS = range(1, LATEST_DEFAULTS_VERSION + 1)
PLACES = (Place(), Place(namespace="models", scrape="podmonitor", monitor_labels={"release": "metrics"}))


def digests(version):
    def digest(spec):
        results = [render(read_documents(text_of(spec))[0], place, defaults_version=version) for place in PLACES]
        content = json.dumps([(each.effective_spec, each.objects) for each in results], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    return {case: digest(spec) for case, spec in (BUILT_IN | EXTENDED).items()}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_version_of_the_defaults_never_changes(version):
    assert digests(version) == json.loads(PINS.read_text())[str(version)]


if __name__ == "__main__":
    pinned = json.loads(PINS.read_text()) if PINS.exists() else {}
    pins = {version: digests(version) | pinned.get(str(version), {}) for version in VERSIONS}
    PINS.write_text(json.dumps(pins, indent=2) + "\n")
