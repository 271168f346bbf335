"""The document that a promotion writes, and what counts as the same content."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from controlplane.domain.content import SCALE, SCHEDULING, comeback, content_of
from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput
from controlplane.domain.layers.merging import ROLE_KEYS
from controlplane.domain.promotion import promoted_document
from controlplane.domain.render import render
from controlplane.domain.rendering import Place, PresetLayer
from tests.support.documents import service

STAGING, EU = Place("staging", "staging", "models"), Place("eu", "production", "models")
TYPED = """\
# The ranking model.
apiVersion: modelward.dev/v1
kind: ModelServiceConfig
metadata:
  name: resnet
spec:
  runtime: mlserver
  modelUri: "pvc://store/v2"  # retrained
  deployment:
    image: server:2
    nodeSelector:
      spot: "yes"  # cheap
    replicas: 1  # enough here
"""


def effective(text, place, preset=None):
    return render(read_documents(text)[0], place, preset and PresetLayer("shared", preset)).effective_spec


def promoted(text, present, preset=None, target=EU):
    layer = preset and PresetLayer("shared", preset)
    roles = tuple(each.role for each in render(read_documents(text)[0], STAGING, layer).workloads)
    return promoted_document(text, present, source=STAGING, target=target, preset=preset or {}, roles=roles)


def placement(spec):
    fields = (*SCALE, *SCHEDULING)
    return {key: {each: spec[key].get(each) for each in fields} for key in ROLE_KEYS.values() if key in spec}


def test_the_result_reads_as_if_typed():
    result = promoted(TYPED, service(deployment={"replicas": 6, "nodeSelector": {"pool": "gpu"}}))
    assert result.kept == ("replicas", "nodeSelector")
    assert result.text == TYPED.replace('    nodeSelector:\n      spot: "yes"  # cheap\n', "") + (
        "  overrides:\n"
        "    - cluster: staging\n"
        "      spec:\n"
        "        deployment:\n"
        "          nodeSelector:\n"
        '            spot: "yes" # cheap\n'
        "    - cluster: eu\n"
        "      spec:\n"
        "        deployment:\n"
        "          replicas: 6\n"
        "          nodeSelector:\n"
        "            pool: gpu\n"
    )


@pytest.mark.parametrize("present", [None, TYPED.replace("server:2", "server:1")])
def test_a_document_that_needs_no_override_stays_byte_for_byte(present):
    assert promoted(TYPED, present).text == TYPED


def test_the_namespace_follows_the_place():
    text = promoted(service(namespace="models"), None, target=Place("eu", "production", "serving")).text
    assert read_documents(text)[0].namespace == "serving"


def test_a_places_own_override_is_kept_unless_it_is_content_or_the_promoted_document_has_a_word():
    own = {
        "routing": {"ingress": {"host": "eu.example.com"}},
        "modelSecret": "old",
        "deployment": {"image": "server:pinned", "resources": {"limits": {"memory": "8Gi"}}},
    }
    text = service(
        routing={"ingress": {"host": "staging.example.com"}},
        deployment={"image": "server:2"},
        overrides=[{"environment": "production", "spec": {"modelSecret": "new"}}],
    )
    result = promoted(text, service(overrides=[{"environment": "production", "spec": own}]))
    spec = effective(result.text, EU)
    assert (spec["routing"]["ingress"]["host"], spec["modelSecret"]) == ("eu.example.com", "new")
    assert (spec["deployment"]["image"], spec["deployment"]["resources"]) == (
        "server:2",
        own["deployment"]["resources"],
    )
    assert result.dropped == ("deployment.image",)


def test_roles_that_share_an_anchor_can_still_differ():
    head = service(runtime="vllm")
    text = head + "  prefillDeployment: &role\n    nodeSelector: {spot: 'yes'}\n  decodeDeployment:\n    <<: *role\n"
    present = head + "  prefillDeployment: {replicas: 2}\n  decodeDeployment: {nodeSelector: {pool: big}}\n"
    result = promoted(text, present).text
    assert placement(effective(result, EU)) == placement(effective(present, EU))
    assert effective(result, STAGING) == effective(text, STAGING)


def test_a_role_that_is_left_out_cannot_do_without_what_it_borrows():
    text = service(runtime="vllm", decodeDeployment={})
    present = service(runtime="vllm", prefillDeployment={}, decodeDeployment={"nodeSelector": {"pool": "big"}})
    with pytest.raises(InvalidInput, match="Write out both roles"):
        promoted(text, present)


def _zone(name):
    term = {"matchExpressions": [{"key": "zone", "operator": "In", "values": [name]}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}


SCALES = st.sampled_from(
    [
        {},
        {"replicas": 0},
        {"replicas": 3},
        {"autoscaling": {"maxReplicas": 4}},
        {"autoscaling": {"minReplicas": 2, "maxReplicas": 8}},
    ]
)
ROLES = st.builds(
    lambda scale, rest: scale | rest,
    SCALES,
    st.fixed_dictionaries(
        {},
        optional={
            "nodeSelector": st.dictionaries(st.sampled_from("ab"), st.sampled_from(["on", "1"]), min_size=1),
            "tolerations": st.lists(st.sampled_from("abc"), unique=True).map(
                lambda keys: [{"key": key, "operator": "Exists"} for key in keys]
            ),
            "affinity": st.sampled_from("ab").map(_zone),
            "priorityClassName": st.sampled_from(["low", "high"]),
            "remove": st.just({"tolerations": ["a"]}),
        },
    ),
)
ONE, BOTH = ["deployment"], ["prefillDeployment", "decodeDeployment"]
SHAPES = st.sampled_from([(ONE, ONE), (BOTH, BOTH), (BOTH, BOTH[1:]), (BOTH[1:], BOTH[1:])])
MATCHES = st.sampled_from([{"cluster": "eu"}, {"environment": "production"}, {"cluster": "staging"}, {"cluster": "us"}])


@st.composite
def documents(draw, keys):
    overrides = [
        {**match, "spec": {draw(st.sampled_from(["deployment", *keys])): draw(ROLES)}}
        for match in draw(st.lists(MATCHES, max_size=2))
    ]
    return service(runtime="vllm", overrides=overrides, **{key: draw(ROLES) for key in keys})


@settings(max_examples=15, derandomize=True, deadline=None, phases=[Phase.generate])
@given(SHAPES.flatmap(lambda pair: st.tuples(*map(documents, pair))), ROLES)
def test_the_place_keeps_its_placement_and_gets_the_content(pair, shared):
    (text, present), preset = pair, {"deployment": shared}
    text = text.replace("demo-models/iris", "demo-models/new")

    result = promoted(text, present, preset).text

    assert placement(effective(result, EU, preset)) == placement(effective(present, EU, preset))
    assert content_of(effective(result, EU, preset)) == content_of(effective(text, STAGING, preset))
    assert effective(result, STAGING, preset) == effective(text, STAGING, preset)
    assert effective(promoted(text, result, preset).text, EU, preset) == effective(result, EU, preset)


def env(value):
    return {"env": [{"name": "A", "value": value}]}


@pytest.mark.parametrize(
    ("replaced", "replacement", "wanted", "expected"),
    [
        ({"image": "bad"}, {}, {"image": "bad", "replicas": 4}, "same"),
        ({"image": "bad", "replicas": 0}, {}, {"image": "bad"}, "same"),
        ({"image": "bad"}, {}, {"image": "bad", **env("1")}, "within"),
        ({"image": "bad", **env("1")}, {}, {"image": "bad"}, None),
        ({"args": ["--bad"]}, {}, {"args": ["--other", "--bad"]}, "within"),
        ({"args": ["--bad"]}, {}, {"args": ["--other"]}, None),
        ({}, env("1"), env("2"), None),
        ({}, env("1"), {"image": "next"}, "within"),
        ({"replicas": 2}, {}, {"replicas": 2}, "same"),
        ({"replicas": 2}, {}, {"replicas": 3}, None),
        ({}, {}, {}, None),
    ],
)
def test_replaced_content_is_recognised(replaced, replacement, wanted, expected):
    specs = (effective(service(deployment=role), EU) for role in (wanted, replaced, replacement))
    assert comeback(*specs) == expected
