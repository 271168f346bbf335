"""No setting is dropped: each field of the schema changes what KServe is given, or is refused with a remedy."""

import typing
from contextlib import suppress

import pytest
from pydantic import BaseModel

from controlplane.domain.errors import InvalidInput
from controlplane.domain.spec.role import Role
from controlplane.domain.spec.service import Spec
from tests.kserve.stand_in import SPLIT, kserve
from tests.language.catalogue import EVERY_ROLE_FIELD, QUEUE
from tests.language.writing import rendered

# These choose what is rendered, or are acted on by Modelward itself. The roles' fields are tried under `deployment`.
NOT_FOR_A_TARGET = (
    *("runtime", "preset", "target", "overrides", "imported", "drift", "verification"),
    *("prefillDeployment", "decodeDeployment", "monitoring.metrics"),
)
HOST, GATEWAY = {"host": "a.example.com"}, {"name": "edge"}
SCALED = {"deployment": {"autoscaling": {"maxReplicas": 3}}}
PICKED = {"routing": {"gateway": GATEWAY, "endpointPicker": {"name": "picker"}}}

# For each field: a value, and what else must be there for it to mean anything.
SAMPLES = {
    **{f"deployment.{name}": (value, {}) for name, value in EVERY_ROLE_FIELD.items()},
    "deployment.args": (["--seed=1"], {}),
    "deployment.ports": ([{"name": "admin", "containerPort": 9001}], {}),
    "deployment.readinessProbe": ({"periodSeconds": 7}, {}),
    "deployment.volumeMounts": (
        EVERY_ROLE_FIELD["volumeMounts"],
        {"deployment": {"volumes": EVERY_ROLE_FIELD["volumes"]}},
    ),
    "deployment.autoscaling.minReplicas": (2, SCALED),
    "deployment.autoscaling.maxReplicas": (5, {}),
    "deployment.autoscaling.targetCPUUtilizationPercentage": (50, SCALED),
    "deployment.autoscaling.targetQueueLength": (9, {"deployment": {"autoscaling": QUEUE}}),
    "deployment.autoscaling.prometheusUrl": ("http://other:9090", {"deployment": {"autoscaling": QUEUE}}),
    **{f"deployment.parallelism.{name}": (2, {}) for name in ("tensor", "pipeline", "data")},
    "deployment.parallelism.nodes": (2, {"deployment": {"parallelism": {"tensor": 2}}}),
    "deployment.disruptionBudget.enabled": (False, {"deployment": {"replicas": 2}}),
    "deployment.disruptionBudget.maxUnavailable": (2, {"deployment": {"replicas": 3}}),
    "deployment.remove": ({"env": ["INHERITED"]}, {}),
    "modelId": "other/name",
    "modelUri": "s3://bucket/other",
    "modelSecret": "keys",
    "kserve.mode": "Knative",
    "kserve.servingRuntime": "other",
    "kserve.modelFormat": "huggingface",
    "monitoring.enabled": False,
    "monitoring.path": "/other",
    "monitoring.port": 9100,
    "runtimeConfig": {"seed": 1},
    "patches": [{"kind": "Service", "patch": {"spec": {"type": "NodePort"}}}],
    "routing.ingress.host": HOST["host"],
    **{
        f"routing.ingress.{name}": (value, {"routing": {"ingress": HOST}})
        for name, value in {
            "path": "/a",
            "ingressClassName": "a",
            "tlsSecretName": "a",
            "annotations": {"a": "b"},
        }.items()
    },
    "routing.gateway.name": "edge",
    **{
        f"routing.gateway.{name}": (value, {"routing": {"gateway": GATEWAY}})
        for name, value in {"namespace": "a", "sectionName": "a", "hostnames": ["a.example.com"], "path": "/a"}.items()
    },
    "routing.endpointPicker.name": ("other", PICKED),
    "routing.endpointPicker.port": (1, PICKED),
    "routing.endpointPicker.failureMode": ("FailOpen", PICKED),
}
FORMS = {
    "standard": kserve("vllm"),
    "knative": kserve("vllm", {"mode": "Knative"}),
    "hosted": kserve("vllm", {"servingRuntime": "shared"}),
    "split": SPLIT,
}
PRESET = {"deployment": {"env": [{"name": "INHERITED", "value": "1"}]}}
# Kubernetes' own structures, which are passed on whole.
WHOLE = ("controlplane.domain.spec.kubernetes", "Removals")


def fields_of(model, prefix=""):
    for name, field in model.model_fields.items():
        path = prefix + (field.alias or name)
        sections = [
            each for each in typing.get_args(field.annotation) if isinstance(each, type) and issubclass(each, BaseModel)
        ]
        if path in NOT_FOR_A_TARGET:
            continue
        if sections and not {sections[0].__module__, sections[0].__name__} & set(WHOLE):
            yield from fields_of(sections[0], f"{path}.")
        else:
            yield path


def merged(base, more):
    if not (isinstance(base, dict) and isinstance(more, dict)):
        return more
    return base | {key: merged(base.get(key), value) for key, value in more.items()}


def objects_of(form, more):
    if form == "split" and "deployment" in more:
        more = {"decodeDeployment" if key == "deployment" else key: value for key, value in more.items()}
    return rendered(merged(FORMS[form], more), PRESET).objects


def test_the_walk_reaches_nested_fields():
    found = set(fields_of(Spec))
    assert {"deployment.autoscaling.minReplicas", "routing.gateway.path", "kserve.mode"} <= found
    assert {each.split(".")[1] for each in found if each.startswith("deployment.")} == {
        field.alias or name for name, field in Role.model_fields.items()
    }


@pytest.mark.parametrize("form", FORMS)
def test_each_field_takes_effect_or_is_refused_with_a_remedy(form):
    dropped, without_remedy = [], []
    for path in fields_of(Spec):
        assert path in SAMPLES, f"{path} is new: have target kserve express or refuse it, and add a sample here"
        value, context = SAMPLES[path] if isinstance(SAMPLES[path], tuple) else (SAMPLES[path], {})
        if (form, path) == ("knative", "kserve.mode"):
            value = "Standard"
        for step in reversed(path.split(".")):
            value = {step: value}
        try:
            with_it = objects_of(form, merged(context, value))
        except InvalidInput as error:
            without_remedy += [each for each in error.problems if not each.line or ";" not in each.message]
            continue
        # Knative refuses a volume without its mount.
        with suppress(InvalidInput):
            if with_it == objects_of(form, context):
                dropped.append(path)
    assert (dropped, without_remedy) == ([], [])
