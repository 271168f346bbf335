"""A document as a form, and back."""

import json
import random
import re
from pathlib import Path

import pytest
import yaml

from controlplane.domain.documents import read_documents
from controlplane.domain.editing.fields import ROWS, SINGLE, SPLIT
from controlplane.domain.editing.form import ServiceForm
from controlplane.domain.editing.hints import Hint, hints_for
from controlplane.domain.editing.merging import merge_edit
from controlplane.domain.editing.placing import field_for
from controlplane.domain.editing.splicing import NeedsYaml, found_at, tree_of
from controlplane.domain.rendering import Place, PresetLayer
from controlplane.domain.spec.document import SERVICE_KIND
from tests.support.documents import preset, service

HEAD = "apiVersion: modelward.dev/v1\nkind: ModelServiceConfig\nmetadata: {name: chat}\n"
AWKWARD = f"""\
---
# Für die Suche 🔎
{HEAD}spec:
    runtime:   'vllm'   # aligned
    modelId: "Qwen/Qwen3-8B"
    monitoring:

    # The pods.
    deployment:
        replicas: 2  # one for each zone
        args: [ --seed,  "1.10", ]
        env:
        - {{name: VERSION, value: 1.10}}
        # From the vault.
        - name: HF_TOKEN
          valueFrom:
              secretKeyRef: {{name: hub, key: token}}
        -
          name: PROMPT
          value: |
              Be brief.
              # Really.

        tolerations:
          - key: spot  # cheap
            effect: NoExecute
            tolerationSeconds: 30
        resources:
            requests: {{amd.com/gpu: 1}}
            limits: {{
              amd.com/gpu: 1,  # ROCm
              memory: 8Gi
            }}
        nodeSelector: {{pool: "東京"}}

    # Last words.
    patches: []"""
EXAMPLES = [
    document.text
    for path in sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))
    for document in read_documents(path.read_bytes())
    if document.kind == SERVICE_KIND
]
TEXTS = [
    AWKWARD,
    AWKWARD.replace("\n", "\r\n"),
    HEAD,
    f"{HEAD}spec:\n  decodeDeployment:\n",
    *EXAMPLES,
    *(json.dumps(yaml.safe_load(text), indent=2) for text in EXAMPLES),
    *(json.dumps(yaml.safe_load(text), separators=(",", ":")) for text in EXAMPLES[:3]),
    *(yaml.safe_dump(yaml.safe_load(text), default_flow_style=True, width=60) for text in EXAMPLES),
]
TYPED = [
    "",
    "",
    "2",
    "007",
    "1.10",
    "no",
    "null",
    "~",
    "true",
    "a: b",
    "x #y",
    "[1,",
    "'",
    '"\\',
    "*a",
    "-",
    "a:",
    "مودل🙂",
]
ARGS = ["--seed", "1.10", "--a=b", '{"k": [1]}', "-", "yes"]


def write(text, **given):
    return ServiceForm(text).write(given).text


def rows_in(values, name, cells):
    found = {int(match[1]) for key in values if (match := re.match(re.escape(name) + r"\[(\d+)\]", key))}
    kept = [index for index in sorted(found) if f"{name}[{index}].removed" not in values]
    return [[values[f"{name}[{index}].{cell}"] for cell in cells] for index in kept]


def random_edit(form, chance):
    given = {**form.values, "layout": chance.choice([form.values["layout"]] * 3 + ["single", "split"])}
    for name in [name for name in form.values if name not in {"layout", *form.locked} and chance.random() < 0.25]:
        if name.endswith(".autoscaling"):
            given[name] = chance.choice(["on", "off"])
        elif name.endswith(".args"):
            given[name] = "\n".join(chance.choices(ARGS, k=chance.randrange(5)))
        else:
            given[name] = chance.choice(TYPED)
    for role in form.trees:
        for rows, cells in ROWS.items():
            name = f"spec.{role}.{rows}"
            count = len(rows_in(form.values, name, cells))
            given |= {f"{name}[{index}].removed": "on" for index in range(count) if chance.random() < 0.3}
            for index in range(count, count + chance.randrange(3)):
                given |= {f"{name}[{index}].{cell}": chance.choice(TYPED[2 * (cell == cells[0]) :]) for cell in cells}
    return given


@pytest.mark.parametrize("number", range(len(TEXTS)))
def test_the_text_stays_unless_edited_and_then_reads_back_as_typed_with_all_else_kept(number):
    text, chance = TEXTS[number], random.Random(number)
    for _ in range(15):
        form = ServiceForm(text)
        assert form.write(form.values).text == text
        given = random_edit(form, chance)
        written = form.write(given).text
        after, roles = ServiceForm(written), SPLIT if given["layout"] == "split" else SINGLE

        unused = [f"spec.{role}." for role in form.trees if role not in roles]
        for role in roles:
            is_autoscaled = given[f"spec.{role}.autoscaling"] == "on"
            unused.append(f"spec.{role}.replicas" if is_autoscaled else f"spec.{role}.autoscaling.")
            for rows, cells in ROWS.items():
                name = f"spec.{role}.{rows}"
                assert rows_in(after.values, name, cells) == rows_in(given, name, cells), written
            for key in ("nodeSelector", "ports", "volumes", "command"):
                location = ("spec", role, key)
                assert found_at(after.tree, location) == found_at(form.trees[role], location)
        for name in [name for name in given if "[" not in name and not name.startswith(tuple(unused))]:
            assert after.values.get(name, "") == given[name], (name, written)
        for key in ("runtimeConfig", "overrides", "patches", "routing"):
            assert found_at(after.tree, ("spec", key)) == found_at(form.tree, ("spec", key))
        outer_comments = re.compile(r"^ {0,4}# (?:Für|The pods|Last|[A-Z].{40}).*?(?=\r?$)", re.MULTILINE)
        assert outer_comments.findall(written) == outer_comments.findall(text)
        text = chance.choice([written, TEXTS[number]])


@pytest.mark.parametrize(
    ("given", "before", "after"),
    [
        ({"spec.deployment.replicas": "3"}, "replicas: 2  # one", "replicas: 3  # one"),
        ({"spec.deployment.replicas": ""}, "        replicas: 2  # one for each zone\n", ""),
        ({"spec.runtime": "sglang"}, "'vllm'", "sglang"),
        ({"spec.monitoring.enabled": "false"}, "monitoring:\n", "monitoring:\n      enabled: false\n"),
        ({"spec.deployment.resources.limits.amd.com/gpu": "2"}, "amd.com/gpu: 1", "amd.com/gpu: 2"),
        ({"spec.deployment.args": "--seed\n1.10\n--max-len 8 -- x"}, '"1.10", ]', '"1.10", --max-len, "8 -- x", ]'),
        ({"spec.deployment.args": "--seed\n1.10\n--a 'b c'"}, '"1.10", ]', '"1.10", --a, "b c", ]'),
        ({"spec.deployment.env[0].removed": "on"}, "        - {name: VERSION, value: 1.10}\n", ""),
        ({"spec.deployment.env[1].name": "TOKEN"}, "HF_TOKEN", "TOKEN"),
        ({"spec.deployment.env[2].value": "Be brief.# Really."}, "", ""),
        ({"spec.deployment.tolerations[1].key": " ", "spec.deployment.tolerations[1].operator": "Exists"}, "", ""),
    ],
)
def test_an_edit_touches_only_its_own_characters(given, before, after):
    assert write(AWKWARD, **given) == AWKWARD.replace(before, after)


@pytest.mark.parametrize(
    "ending",
    [
        "|\n        No line break",
        "|+ # kept\n        No line break",
        "|+\n        Empty lines\n\n\n",
        "|+\n\n\n",
        "|\n        Spaces\n            \n",
        "|\n        Text\n    replicas: 2 # one for\n                # each zone\n",
        "|+\n        Text\n    replicas: 2\n\n",
    ],
)
@pytest.mark.parametrize("layout", ["single", "split"])
def test_a_block_of_text_keeps_its_value_whatever_happens_below_it(ending, layout):
    text = f"{HEAD}spec:\n  deployment:\n    env:\n    - name: PROMPT\n      value: {ending}"
    roles = SPLIT if layout == "split" else SINGLE
    given = {f"spec.{role}.{name}": value for role in roles for name, value in [("replicas", ""), ("env[1].name", "B")]}
    written = write(text, layout=layout, **given)
    (prompt,) = tree_of(text)["spec"]["deployment"]["env"]
    assert tree_of(written)["spec"] == {role: {"env": [prompt, {"name": "B"}]} for role in roles}
    assert ("# each zone" in written) == ("# each zone" in text)
    assert write(text) == text


def test_both_roles_start_from_the_one_deployment_and_going_back_restores_the_text():
    split = write(AWKWARD, layout="split")
    spec = tree_of(split)["spec"]
    assert spec["prefillDeployment"] == spec["decodeDeployment"] == tree_of(AWKWARD)["spec"]["deployment"]
    assert write(split, layout="single") == AWKWARD


def test_the_form_names_what_it_has_no_field_for():
    assert ServiceForm(AWKWARD).other_settings == [
        "deployment.env[1].valueFrom",
        "deployment.tolerations[0].tolerationSeconds",
        "deployment.nodeSelector",
        "patches",
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no document"),
        (service("a") + service("b"), "several documents"),
        (preset(), "a preset"),
        ("kind: Deployment", "no ModelServiceConfig"),
        ("- a", "not a single document"),
        (f"{HEAD}spec: [", "line 4: not valid YAML"),
        (f"{HEAD}spec: 1", "spec must be a mapping"),
        (service(deployment=[1]), "spec.deployment must be a mapping"),
        (service(deployment={"env": {"A": "b"}}), "env must be a list"),
        (service(deployment={"env": ["A=b"]}), r"env\[0\] must be a mapping"),
        (service(deployment={"replicas": [1]}), "replicas must be a single value"),
        (service(deployment={}, decodeDeployment={}), "both deployment and separate roles"),
        (f"{HEAD}spec:\n  prefillDeployment: &both {{replicas: 2}}\n  decodeDeployment: *both", "anchors"),
        (f"{HEAD}spec:\n  deployment:\n    env: [name: A]", "lack their braces"),
        (service(deployment={"env": [{"name": f"V{number}"} for number in range(200)]}), "too many variables"),
    ],
    ids=lambda value: value[:20],
)
def test_what_the_form_cannot_show_has_a_reason(text, reason):
    with pytest.raises(NeedsYaml, match=reason):
        ServiceForm(text)


def test_a_fault_finds_its_field_even_below_a_removed_row():
    form = ServiceForm(AWKWARD)
    rows = form.write({"spec.deployment.env[0].removed": "on"}).rows
    places = {
        "spec.deployment.env[0].name": "spec.deployment.env[1].name",
        "spec.deployment.env[0].valueFrom.secretKeyRef": "spec.deployment.env[1].name",
        "spec.deployment.tolerations[0]": "spec.deployment.tolerations[0].key",
        "spec.deployment.args[1]": "spec.deployment.args",
        "spec.deployment.parallelism": "spec.deployment.parallelism.tensor",
        "spec.deployment.autoscaling": "spec.deployment.autoscaling.maxReplicas",
        "spec.deployment.resources": None,
        "spec.patches[0].patch": None,
    }
    assert {place: field_for(place, form.values, rows) for place in places} == places


def test_hints_give_inherited_values_and_the_overrides_that_apply():
    pool = {"deployment": {"resources": {"requests": {"cpu": "4"}}, "tolerations": [{"key": "gpu"}]}}
    overrides = [{"environment": "production", "spec": {"deployment": {"autoscaling": {"maxReplicas": 9}}}}]
    form = ServiceForm(service(runtime="vllm", decodeDeployment={"parallelism": {"tensor": 4}}, overrides=overrides))

    def hint(name, environment="staging"):
        return hints_for(form, PresetLayer("pool", pool), [Place(environment=environment)])[f"spec.{name}"]

    assert hint("decodeDeployment.resources.requests.cpu") == Hint("4")
    assert hint("decodeDeployment.resources.limits.nvidia.com/gpu") == Hint("4")
    assert hint("prefillDeployment.resources.limits.nvidia.com/gpu").is_warning
    assert hint("decodeDeployment.image").placeholder.startswith("vllm/")
    assert hint("decodeDeployment.tolerations").note == "From the preset: gpu"
    assert hint("decodeDeployment.replicas") == Hint("1")
    assert hint("decodeDeployment.replicas", "production").note == (
        "In environment production, an override sets autoscaling instead."
    )


@pytest.mark.parametrize("commented", ["mine", "theirs"])
def test_two_edits_merge_field_by_field_and_keep_new_comments(commented):
    base = service(modelId="old", monitoring={"path": "/m"})
    sides = {
        "mine": service(modelId="mine", monitoring={"path": "/m"}, deployment={"image": "a:1"}),
        "theirs": service(modelId="theirs", deployment={"replicas": 3, "args": ["--x"]}),
    }
    sides[commented] += "# Why.\n"
    merged = merge_edit(base, **sides)
    wanted = service(modelId="mine", deployment={"image": "a:1", "replicas": 3, "args": ["--x"]})
    assert (yaml.safe_load(merged.text), merged.overruled) == (yaml.safe_load(wanted), ["spec.modelId"])
    assert "# Why." in merged.text
