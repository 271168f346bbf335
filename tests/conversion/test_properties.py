"""For any Deployment, rendering its document gives it back. For any input, there are documents or a clear error."""

import copy

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from controlplane.domain.convert import convert_file
from controlplane.domain.convert.manifests import as_typed
from controlplane.domain.documents import dump_yaml, read_documents
from controlplane.domain.documents.tree import walk
from controlplane.domain.errors import InvalidInput
from controlplane.domain.secrets import secrets_in
from controlplane.domain.spec.free_form import kubernetes_value
from tests.conversion import samples
from tests.conversion.samples import assert_round_trip, by_kind, edited, text_of
from tests.conversion.test_other_inputs import BASE, model_service, serving_runtime
from tests.language.writing import outside_data

quick = settings(
    max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

names = st.sampled_from(["a", "b", "http", "metrics", "server", "on", "x-1"])
words = st.sampled_from(
    [
        "",
        " a ",
        "1.10",
        "0644",
        "no",
        "null",
        "~",
        "$(A)",
        "$$",
        "a: b",
        "é\n#",
        "{{ x }}",
        "--port",
        "--port=1",
        "-c",
        "serve",
    ]
)
numbers = st.sampled_from([1, 80, 8000, 8501])
labels = st.dictionaries(
    st.sampled_from(["tier", "example.com/v"]), st.sampled_from(["", "1", "true", "a.b"]), min_size=1
)


def some(required=None, **optional):
    def strategy(value):
        return value if isinstance(value, st.SearchStrategy) else st.just(value)

    required = {key: strategy(value) for key, value in (required or {}).items()}
    return st.fixed_dictionaries(required, optional={key: strategy(value) for key, value in optional.items()})


def several(members, key=None):
    return st.lists(members, min_size=1, max_size=3, unique_by=key and (lambda each: each[key]))


headers = several(some({"name": names, "value": words}))
probes = st.one_of(
    some({"httpGet": some({"port": numbers | names}, path="/", host="a", httpHeaders=headers)}, periodSeconds=numbers),
    some({"exec": some({"command": several(words)})}, terminationGracePeriodSeconds=numbers),
)
sources = st.sampled_from([{"secretKeyRef": {"name": "a", "key": "1"}}, {"fileKeyRef": {"key": "a", "path": "b"}}])
containers = some(
    {
        "name": names,
        "image": st.sampled_from(["ours:1", "tensorflow/serving", "vllm/vllm-openai:v1", "pytorch/torchserve"]),
    },
    command=several(words | st.sampled_from(["sh", "vllm"])),
    args=several(words),
    env=several(some({"name": names}, value=words) | some({"name": names, "valueFrom": sources}), "name"),
    envFrom=several(some({"secretRef": {"name": "a"}}, prefix=names)),
    ports=several(some({"containerPort": numbers}, hostPort=numbers, protocol=st.sampled_from(["TCP", "UDP"]))),
    resources=some(limits={"memory": "1Gi", "nvidia.com/gpu": "2"}, requests={"cpu": "500m"}, claims=[{"name": "a"}]),
    volumeMounts=several(
        some({"name": names, "mountPath": names.map("/{}".format)}, mountPropagation="None"), "mountPath"
    ),
    readinessProbe=probes,
    securityContext=some(runAsUser=0, privileged=st.booleans()),
    workingDir=words,
)
volumes = some({"name": names, "emptyDir": {}}) | some(
    {"name": names, "secret": {"secretName": "1", "defaultMode": 420}}
)
pods = some(
    {"containers": several(containers, "name")},
    initContainers=several(containers, "name"),
    volumes=several(volumes, "name"),
    tolerations=several(some({"operator": "Exists"}, key=names, effect="NoExecute", tolerationSeconds=numbers)),
    nodeSelector=labels,
    hostAliases=[{"ip": "10.0.0.1", "hostnames": ["a"]}],
    securityContext=some(fsGroup=numbers),
    enableServiceLinks=st.booleans(),
    affinity=some(nodeAffinity={}),
)
marks = some(
    {"labels": labels.map(lambda more: more | samples.LABELS) | st.just(samples.LABELS)},
    annotations=st.dictionaries(names, words, min_size=1) | st.just(samples.SCRAPED),
)
specs = some(
    {"selector": {"matchLabels": samples.LABELS}, "template": some({"metadata": marks, "spec": pods})},
    replicas=st.sampled_from([0, 1, 20_000]),
    strategy=st.sampled_from(
        [{}, {"type": "Recreate"}, {"rollingUpdate": {"maxSurge": "200%"}}, {"rollingUpdate": {"maxSurge": 0}}]
    ),
    paused=st.booleans(),
)


@quick
@given(some({"name": names}, namespace=names, labels=labels), specs)
def test_a_deployment_renders_back(metadata, spec):
    assert_round_trip({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})


INPUTS = [
    [
        *samples.with_file(samples.TORCHSERVE, "/home/model-server/config.properties", "a=b"),
        samples.service(),
        samples.autoscaler(),
    ],
    [samples.group()],
    [samples.inference_service(minReplicas=1, maxReplicas=2, scaleMetric="cpu", scaleTarget=1)],
    [samples.llm_service(prefill={"replicas": 1})],
    [serving_runtime(image="tensorflow/serving", args=["--port=1"], env=[{"name": "A", "value": "{{.B}}"}])],
    [model_service(), BASE],
]
PARTS = [(index, location) for index, objects in enumerate(INPUTS) for location, _ in walk(objects) if location]
WRONG = [
    None,
    "",
    "a b",
    "$A",
    0,
    -1,
    10**30,
    0.5,
    True,
    [],
    {},
    ["a"],
    [{}],
    [[]],
    {"name": "a"},
    {"$patch": "delete"},
]


def damaged(index, location, value):
    holder = objects = copy.deepcopy(INPUTS[index])
    for step in location[:-1]:
        holder = holder[step]
    holder[location[-1]] = value
    return text_of(*objects)


@settings(quick, max_examples=250)
@given(st.sampled_from(PARTS), st.sampled_from(WRONG))
def test_a_damaged_manifest_gives_documents_or_problems_with_lines(part, value):
    try:
        outcome = read_documents(convert_file(damaged(*part, value)).text)
    except InvalidInput as error:
        outcome = all(problem.line for problem in error.problems)
    assert outcome


REFUSED = {
    "tfserving-gke.yaml": "$K8S_SA_NAME is a placeholder",
    "triton-gke.yaml": "$K8S_SA_NAME is a placeholder",
    "llmd-baseconfig-nixl.yaml": "put its ModelService in the same file",
    "llmd-baseconfig-simple.yaml": "put its ModelService in the same file",
    "llmd-epp-config-pd.yaml": "runs no endpoint picker",
    "tfserving-monitoring_config.txt": "not a Kubernetes object",
}


def published_manifests():
    """Each as it is or, if it is refused, as its user would complete it."""
    texts = {path.name: path.read_text() for path in sorted(outside_data("manifests").iterdir())}
    yield from (text for name, text in texts.items() if name not in REFUSED)
    yield from (texts[name].replace("$K8S_SA_NAME", "default") for name in ("tfserving-gke.yaml", "triton-gke.yaml"))
    for base, own in (("nixl", "nixl"), ("simple", "granite")):
        yield texts[f"llmd-baseconfig-{base}.yaml"] + "\n---\n" + texts[f"llmd-modelservice-{own}.yaml"]


@pytest.mark.parametrize("name", REFUSED)
def test_a_published_manifest_is_refused_only_for_a_good_reason(name):
    with pytest.raises(InvalidInput) as refusal:
        convert_file((outside_data("manifests") / name).read_bytes())
    assert REFUSED[name] in refusal.value.detail


def test_every_other_published_manifest_converts_and_its_workloads_render_back():
    compared = 0
    for text in published_manifests():
        (document,) = convert_file(text).documents
        assert secrets_in(read_documents(document.text)[0]) == []
        if document.sources and "target" not in document.data["spec"]:
            # Only so that each quantity has the API server's spelling.
            originals = by_kind(kubernetes_value(as_typed(each)) for each in yaml.safe_load_all(text) if each)
            for key, body in by_kind(edited(document).objects).items():
                assert dump_yaml(body["spec"]) == dump_yaml(originals[key]["spec"])
                compared += key[0] == "Deployment"
    assert compared == 13
