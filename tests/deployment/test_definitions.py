"""The compose file and the chart, as their own programs read them."""

import json
import stat
from pathlib import Path

import pytest
import yaml

from controlplane.version import VERSION
from deploy import generate
from tests.support.manual import examples

IMAGE = {"image": {"repository": "registry.example.com/modelward"}}
SERVER = {"url": "https://modelward.example.com"}
OPERATOR = {"enabled": True, "rbac": {"namespaces": ["models"]}}


def kinds(objects):
    return {each["kind"] for each in objects}


def pods(objects):
    templates = (each["spec"]["template"] for each in objects if each["kind"] in ("Deployment", "Job"))
    return {each["spec"]["containers"][0]["name"]: each for each in templates}


def test_compose_has_no_password_until_one_is_made_and_never_replaces_it(compose):
    assert "make-env" in compose.config().stderr
    assert compose.make_env().returncode == 0
    env = compose.folder / ".env"
    made = env.read_text()
    assert (compose.make_env().returncode, env.read_text(), stat.S_IMODE(env.stat().st_mode)) == (1, made, 0o600)

    env.write_text(f"{made}MODELWARD_TRUSTED_PROXIES=1\n")
    services = json.loads(compose.config().stdout)["services"]
    assert services["web"]["environment"]["MODELWARD_TRUSTED_PROXIES"] == "1"
    assert {name for name, each in services.items() if "healthcheck" not in each} == {"migrate"}
    published = {name: port["host_ip"] for name, each in services.items() for port in each.get("ports", [])}
    assert published == {"web": "127.0.0.1", "prometheus": "127.0.0.1"}

    env.unlink()
    compose.make_env()
    assert set(made.splitlines()) & set(env.read_text().splitlines()) == {"MODELWARD_URL=http://127.0.0.1:8000"}


def test_the_chart_follows_the_code():
    for path, text in generate.files().items():
        assert path.read_text() == text, "Run: .venv/bin/python -m deploy.generate"
    assert yaml.safe_load(Path("deploy/helm/Chart.yaml").read_text())["appVersion"] == VERSION


def test_the_manuals_values_pass_lint_and_render(helm):
    for values in map(yaml.safe_load, examples("docs/install.md", "yaml")):
        linted = helm.run("lint", "--strict", values=values)
        assert linted.returncode == 0, linted.stdout
        assert "Deployment" in kinds(helm.objects(values))


def test_the_server_alone_has_no_rights_and_no_token(helm):
    objects = helm.objects({**IMAGE, "server": SERVER})
    assert kinds(objects) == {"ServiceAccount", "Deployment", "Job", "Service", "PodDisruptionBudget"}
    mounted = {name: pod["spec"]["automountServiceAccountToken"] for name, pod in pods(objects).items()}
    assert mounted == {"web": False, "worker": False, "migrate": False}


def test_a_read_only_server_may_see_all_that_it_otherwise_may_and_write_nothing(helm):
    def rules(**more):
        objects = helm.objects({**IMAGE, "server": {**SERVER, "rbac": {"namespaces": ["models"], **more}}})
        (role,) = (each for each in objects if "rules" in each)
        return {(*rule["resources"], verb) for rule in role["rules"] for verb in rule["verbs"]}

    assert ("deployments", "patch") in rules()
    assert rules(readOnly=True) == {each for each in rules() if each[1] in ("get", "list", "watch")}


def test_the_operator_alone_has_rights_only_where_it_works(helm):
    values = {**IMAGE, "server": {"enabled": False}, "operator": OPERATOR}
    objects = helm.objects(values)
    assert set(pods(objects)) == {"operator"}
    roles = [(each["kind"], each["metadata"].get("namespace")) for each in objects if "rules" in each]
    assert sorted(roles) == [("Role", "models"), ("Role", "modelward")]
    stricter = helm.objects({**values, "operator": {**OPERATOR, "policy": {"gpu_quota": 1}}})
    assert pods(stricter)["operator"]["metadata"] != pods(objects)["operator"]["metadata"]


def test_settings_reach_every_process_as_text(helm):
    settings = {"MODELWARD_SESSION_HOURS": 1_000_000, "MODELWARD_OIDC_NAME": 'yes: "no" #'}
    server = {**SERVER, "settings": settings, "ingress": {"enabled": True}}
    for pod in pods(helm.objects({**IMAGE, "server": server})).values():
        assert {each["name"]: each["value"] for each in pod["spec"]["containers"][0]["env"]} == {
            **{name: str(value) for name, value in settings.items()},
            "MODELWARD_URL": SERVER["url"],
            "MODELWARD_TRUSTED_PROXIES": "1",
        }


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        ({"image": {}}, "Set image.repository"),
        ({"server": {}}, "Set server.url"),
        ({"server": {**SERVER, "replica": 3}}, "replica"),
        ({"server": {"enabled": False}}, "Turn on server.enabled"),
        ({"server": {**SERVER, "rbac": {"namespaces": ["default"]}}}, "Take default out of server.rbac.namespaces"),
        ({"operator": {"enabled": True}}, "Say where the operator works"),
        ({"operator": {"enabled": True, "rbac": {"namespaces": ["models"], "clusterWide": True}}}, "not both"),
        ({"operator": {**OPERATOR, "rbac": {"namespaces": ["models"], "readOnly": True}}}, "without writing"),
    ],
)
def test_bad_values_are_refused_with_the_remedy(helm, values, remedy):
    done = helm.run("template", "modelward", values={**IMAGE, "server": SERVER, **values})
    assert done.returncode == 1
    assert remedy in done.stderr
