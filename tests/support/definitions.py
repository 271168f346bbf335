"""The real CRDs of the custom resources that Modelward renders."""

import yaml

from tests.language.writing import outside_data
from tests.support.waiting import wait_for

CRDS = ("gateway.networking", "inference.networking", "keda", "leaderworkerset", "monitoring.coreos.com_pod")


def install_definitions(admin, prefixes=CRDS):
    """Skips the test where they are not at hand."""

    def is_served(definition):
        version = next(each["name"] for each in definition["spec"]["versions"] if each["storage"])
        found = admin.find(f"/apis/{definition['spec']['group']}/{version}") or {"resources": []}
        return definition["spec"]["names"]["plural"] in [each["name"] for each in found["resources"]]

    for prefix in prefixes:
        (file,) = outside_data("crds").glob(f"{prefix}*.yaml")
        definition = admin.create(yaml.load(file.read_text(), yaml.CSafeLoader))
        wait_for(lambda definition=definition: is_served(definition), f"{file.name} to be served")
