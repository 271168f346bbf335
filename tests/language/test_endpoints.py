"""Where a rendered service takes requests, and the commands that are offered for it."""

import json
import shlex

import pytest

from controlplane.domain.endpoints import endpoint_of
from controlplane.domain.runtimes import RUNTIMES
from tests.conversion import samples
from tests.language.writing import EXAMPLES, render_file, rendered, spec_for

ROLES = {"prefillDeployment": {}, "decodeDeployment": {}}
TWO_GPUS = {"resources": {"limits": {"nvidia.com/gpu": 2}}}


def endpoint(result):
    return endpoint_of("models", result.effective_spec, result.objects, result.workloads)


def of(runtime, **fields):
    return endpoint(rendered(spec_for(runtime, **fields), namespace="models"))


def imported(*objects):
    return endpoint(samples.edited(samples.converted(*objects)))


def paths(found):
    return [shlex.split(each.command)[1].removeprefix("http://localhost:8080") for each in found.requests]


@pytest.mark.parametrize(
    ("runtime", "port", "wanted"),
    [
        ("tensorflow-serving", 8501, ["/v1/models/demo/metadata", "/v1/models/demo:predict"]),
        ("torchserve", 8080, ["/ping", "/predictions/demo"]),
        ("vllm", 8000, ["/v1/completions"]),
        ("triton", 8000, ["/v2/repository/index", "/v2/models/demo/infer"]),
        ("mlserver", 8080, ["/v2/models/demo", "/v2/models/demo/infer"]),
        ("sglang", 30000, ["/v1/completions"]),
        ("tgi", 8080, ["/generate"]),
        ("llama.cpp", 8080, ["/v1/completions"]),
        ("custom", 9000, []),
    ],
)
def test_each_runtime_has_its_port_and_requests_of_which_the_first_suits_any_model(runtime, port, wanted):
    found = of(runtime)

    assert found.url == f"http://demo.models.svc:{port}"
    assert found.port_forward == f"kubectl -n models port-forward service/demo 8080:{port}"
    assert paths(found) == wanted
    assert [bool(each.to_adapt) for each in found.requests] == [False, True][: len(wanted)]
    assert of(runtime, target="operator") == found


def test_only_a_custom_server_has_no_request():
    assert [name for name, each in RUNTIMES.items() if not each.sample_requests("model", {})] == ["custom"]


@pytest.mark.parametrize(
    ("runtime", "fields", "url", "forward"),
    [
        ("triton", {"deployment": {"args": ["--http-port=9000"]}}, "http://demo.models.svc:9000", "demo 8080:9000"),
        (
            "torchserve",
            {"runtimeConfig": {"inference_address": "https://0.0.0.0:8443"}},
            "https://demo.models.svc:8443",
            "demo 8080:8443",
        ),
        ("vllm", ROLES, "http://demo-decode.models.svc:8000", "demo-decode 8080:8000"),
        (
            "vllm",
            {"deployment": TWO_GPUS | {"parallelism": {"tensor": 2, "pipeline": 2, "nodes": 2}}},
            "http://demo.models.svc:8000",
            "demo 8080:8000",
        ),
        ("mlserver", {"target": "kserve"}, "http://demo-predictor.models.svc", "demo-predictor 8080:80"),
        (
            "vllm",
            ROLES | {"target": "kserve"},
            "http://demo-kserve-workload-svc.models.svc:8000",
            "demo-kserve-workload-svc 8080:8000",
        ),
    ],
)
def test_the_address_follows_ports_roles_and_target(runtime, fields, url, forward):
    found = of(runtime, **fields)
    assert (found.url, found.port_forward) == (url, f"kubectl -n models port-forward service/{forward}")


def test_under_knative_a_pod_is_looked_up():
    found = of("triton", target="kserve", kserve={"mode": "Knative"})
    assert "get pods -l " in found.port_forward
    assert found.port_forward.endswith('-o name | head -n 1)" 8080:8000')


def test_kserves_own_torchserve_speaks_kserves_protocol():
    assert paths(of("torchserve", target="kserve", kserve={"modelFormat": "pytorch"})) == ["/v1/models/demo:predict"]


def test_an_imported_service_keeps_its_own_names_and_ports():
    front = samples.service()
    only_grpc = imported(samples.deployment(name="old"), front)
    front["spec"]["ports"].append({"name": "rest", "port": 81, "targetPort": 8501})
    both = imported(samples.deployment(name="old"), front)

    assert (both.url, paths(both)[0]) == ("http://flowers-front.models.svc:81", "/v1/models/flowers/metadata")
    assert (only_grpc.url, only_grpc.port_forward) == (None, "kubectl -n models port-forward deployment/old 8080:8501")
    assert "worker-index=0" in imported(samples.group()).port_forward
    assert imported(samples.inference_service()).url == "http://flowers-predictor.models.svc"
    assert '"model": "chat"' in imported(samples.llm_service()).requests[0].command


@pytest.mark.parametrize(
    ("routing", "urls"),
    [
        ({"ingress": {"host": "a.example.com", "tlsSecretName": "tls"}}, ["https://a.example.com"]),
        ({"ingress": {"host": "a.example.com", "path": "/v1"}}, ["http://a.example.com/v1"]),
        ({"gateway": {"name": "edge", "hostnames": ["a.example.com", "*.example.org"]}}, ["http://a.example.com"]),
        ({"gateway": {"name": "edge"}}, []),
    ],
)
def test_a_route_with_a_host_gives_an_outside_address(routing, urls):
    assert of("vllm", routing=routing).external_urls == urls


def test_the_model_is_asked_for_by_the_name_that_it_is_served_under():
    assert (
        paths(of("tensorflow-serving", runtimeConfig={"models": [{"name": "a b"}]}))[0] == "/v1/models/a%20b/metadata"
    )
    assert '"model": "other"' in of("vllm", deployment={"args": ["--served-model-name=other"]}).requests[0].command


def test_a_name_stays_one_word_in_a_shell_and_a_key_is_never_shown():
    name = "it's-$(id)-`id`"
    key = {"name": "VLLM_API_KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "vllm"}}}
    (request,) = of("vllm", modelId=name, modelUri="pvc://store/model", deployment={"env": [key]}).requests

    assert json.loads(shlex.split(request.command)[-1])["model"] == name
    assert '-H "Authorization: Bearer $API_KEY"' in request.command


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_every_example_can_be_reached(example):
    assert "port-forward" in endpoint(render_file(example.read_text())).port_forward


@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        ("Service", {"ports": [{"name": 5, "port": [1]}]}),
        ("Ingress", None),
        ("Ingress", {"tls": [{"hosts": 5}]}),
        ("HTTPRoute", {"hostnames": 5, "parentRefs": [{"sectionName": 5}]}),
    ],
)
def test_what_a_patch_has_spoilt_is_passed_over(kind, spec):
    routing = {"ingress": {"host": "a.example.com"}, "gateway": {"name": "edge"}}
    found = of("vllm", routing=routing, patches=[{"kind": kind, "patch": {"spec": spec}}])
    assert found.port_forward.endswith("demo 8080:8000")


def test_a_predictor_that_a_patch_has_spoilt_is_passed_over():
    patch = {"kind": "InferenceService", "patch": {"spec": {"predictor": {"model": 5}}}}
    assert paths(of("torchserve", target="kserve", patches=[patch]))[0] == "/ping"
