"""Writes the parts of the Helm chart that follow from the code. Run it as: python -m deploy.generate"""

from pathlib import Path

from controlplane.domain.custom_resource.definition import definition
from controlplane.domain.custom_resource.rights import lease_rules, watch_rules
from controlplane.domain.documents import dump_yaml
from controlplane.domain.rbac import NAMESPACE_NEEDS, NODE_NEED, READING_NEEDS

FOLDER = Path(__file__).parent / "helm" / "generated"


def files() -> dict[Path, str]:
    rules = {
        "server": [need.rule for need in NAMESPACE_NEEDS],
        "readOnly": [need.rule for need in READING_NEEDS],
        "operator": watch_rules(),
        "lease": lease_rules("LEASE_NAME"),
        "nodes": [NODE_NEED.rule],
    }
    contents = {"crd.yaml": definition(), "rules.yaml": rules}
    return {FOLDER / name: f"# Written by deploy/generate.py.\n{dump_yaml(each)}" for name, each in contents.items()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
