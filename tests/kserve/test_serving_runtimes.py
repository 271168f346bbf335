"""Presets as ClusterServingRuntimes: the object, the command, the route and the page."""

import json

import pytest
import yaml
from playwright.sync_api import expect

from controlplane.cli.main import main
from controlplane.domain.errors import InvalidInput
from controlplane.domain.rendering import PresetLayer
from controlplane.domain.serving_runtimes import serving_runtime_for
from tests.kserve.test_rendering import file_at, flag, scraped
from tests.support.browser import screenshot
from tests.support.documents import answer, preset, propose

TOLERATION = {"key": "gpu", "operator": "Exists"}


def exported(runtime="tensorflow-serving", **spec):
    return serving_runtime_for(PresetLayer("shared", {"runtime": runtime, **spec}))


@pytest.mark.parametrize(("args", "port"), [([], "8080"), (["--rest_api_port=9000"], "9000")])
def test_tf_servings_metrics_need_no_other_object(args, port):
    export = exported(monitoring={"path": "/m"}, deployment={"args": args, "tolerations": [TOLERATION]})
    spec = export.body["spec"]
    (server,) = spec["containers"]
    assert 'enable: true\n  path: "/m"' in file_at(spec, flag(server, "monitoring_config_file"))
    assert scraped(spec) == (port, "/m") == (flag(server, "rest_api_port"), "/m")
    assert (flag(server, "model_name"), server["readinessProbe"]["httpGet"]["path"]) == (
        "{{.Name}}",
        "/v1/models/{{.Name}}",
    )
    assert (spec["tolerations"], export.left_out) == ([TOLERATION], ())
    assert not any(
        word in json.dumps(export.body) for word in ("configMap", "namespace", "stand-in", "modelward.dev/service")
    )


def test_what_a_serving_runtime_cannot_hold_is_listed():
    patches = [
        {
            "kind": "Deployment",
            "patch": {"spec": {"template": {"spec": {"containers": [{"name": "server", "tty": True}]}}}},
        },
        {"kind": "Service", "patch": {"spec": {"type": "NodePort"}}},
    ]
    role = {"replicas": 2, "priorityClassName": "high"}
    export = exported(deployment=role, patches=patches, routing={"ingress": {"ingressClassName": "nginx"}})
    assert export.left_out == (
        "spec.routing",
        "spec.deployment.replicas",
        "spec.patches[1]",
        "the pod's priorityClassName",
    )
    assert export.body["spec"]["containers"][0]["tty"] is True
    assert export.text.count("# Left out") == 4
    assert yaml.safe_load(export.text) == export.body


@pytest.mark.parametrize(
    ("spec", "runtime", "words"),
    [
        ({}, None, "names no runtime"),
        ({"runtime": "vllm"}, "triton", "written for vllm"),
        ({}, "custom", "name your server's image"),
    ],
)
def test_it_must_be_clear_what_to_run(spec, runtime, words):
    with pytest.raises(InvalidInput, match=words):
        serving_runtime_for(PresetLayer("shared", spec), runtime)


def test_the_command_prints_a_files_presets(tmp_path, capsys):
    (file := tmp_path / "presets.yaml").write_text(preset(runtime="triton", deployment={"replicas": 2}))
    assert main(["render", str(file), "--serving-runtimes"]) == 0
    printed = capsys.readouterr()
    assert yaml.safe_load(printed.out)["kind"] == "ClusterServingRuntime"
    assert "spec.deployment.replicas" in printed.err


def test_the_route_answers_with_a_file(api, cast, places):
    client = api(cast.editor)
    propose(client, preset(monitoring={"path": "/m"}), ["staging"])
    route = f"presets/{answer(client.get('presets/'))['results'][0]['id']}/serving-runtime/"
    assert answer(client.get(route), 400)["errors"][0]["field"] == "runtime"
    response = client.get(route, {"runtime": "tensorflow-serving"})
    assert "shared-tensorflow-serving.yaml" in response["Content-Disposition"]
    assert scraped(yaml.safe_load(response.content)["spec"]) == ("8080", "/m")


def test_the_presets_page_leads_to_the_file(live_server, visit, api, cast, places):
    propose(api(cast.editor), preset(deployment={"replicas": 2}), ["staging"])
    page = visit(live_server.url, "editor")
    page.goto("/presets/")
    page.get_by_role("link", name="shared").click()
    screenshot(page, "preset")
    page.get_by_role("link", name="Export for KServe").click()
    page.get_by_label("Runtime").select_option("custom")
    expect(page.get_by_role("alert")).to_contain_text("name your server's image")
    page.get_by_label("Runtime").select_option("tensorflow-serving")
    expect(page.get_by_role("listitem").filter(has_text="spec.deployment.replicas")).to_be_visible()
    screenshot(page, "serving-runtime")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert yaml.safe_load(download.value.path().read_text())["metadata"]["name"] == "shared-tensorflow-serving"


def with_server(**fields):
    pod = {"containers": [{"name": "server", **fields}]}
    return exported(patches=[{"kind": "Deployment", "patch": {"spec": {"template": {"spec": pod}}}}])


@pytest.mark.parametrize(("ports", "declared"), [([{"containerPort": 9999}], [8080]), (None, [])])
def test_a_patch_may_add_an_unnamed_port_or_remove_them_all(ports, declared):
    (server,) = with_server(ports=ports).body["spec"]["containers"]
    assert [port["containerPort"] for port in server.get("ports", ())] == declared


@pytest.mark.parametrize(("field", "lacking"), [("ports", "containerPort"), ("volumeMounts", "mountPath")])
def test_a_patch_that_leaves_a_member_incomplete_is_refused(field, lacking):
    with pytest.raises(InvalidInput, match=lacking):
        with_server(**{field: [{"name": "extra"}]})
