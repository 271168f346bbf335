"""The very commands, settings and probes of the compose file and the chart, run with no container engine."""

import base64
import json
import secrets
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
import yaml

from controlplane.sandbox import Postgres
from controlplane.sandbox.admin import answers, direct_session
from controlplane.sandbox.installation import program
from controlplane.sandbox.tools import KUBERNETES, POSTGRESQL, REDIS
from tests.deployment.containers import Containers, moved
from tests.deployment.manual import deploy_first_model
from tests.support.documents import service
from tests.support.manual import MODELWARD
from tests.support.programs import free_port
from tests.support.waiting import wait_for

pytestmark = pytest.mark.cluster

RESTRICTED = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}


@pytest.fixture(scope="module")
def cluster(own_cluster):
    """The chart installs a CRD, and the manual an account with a fixed name."""
    return own_cluster


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


def create_database(postgres, name, password):
    """Returns the server's address."""
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE USER {name} PASSWORD '{password}'")
        connection.execute(f"CREATE DATABASE {name} OWNER {name}")
    return f"127.0.0.1:{urlsplit(postgres.url).port}"


def test_compose_takes_an_admin_to_a_first_model(compose, cluster, postgres, kubectl_program, tmp_path):
    compose.make_env()
    services = json.loads(compose.config().stdout)["services"]
    settings, login = services["web"]["environment"], services["postgres"]["environment"]
    web, redis, prometheus = free_port(), free_port(), free_port()
    places = {
        "postgres:5432": create_database(postgres, login["POSTGRES_USER"], login["POSTGRES_PASSWORD"]),
        "5432": urlsplit(postgres.url).port,
        "redis:6379": f"127.0.0.1:{redis}",
        "6379": redis,
        "web:8000": f"127.0.0.1:{web}",
        "127.0.0.1:8000": f"127.0.0.1:{web}",
        "8000": web,
        "9090": prometheus,
        "/etc/prometheus": tmp_path,
        "/prometheus": tmp_path / "series",
        "/run/secrets": tmp_path,
    }
    own_places = dict.fromkeys(services, places) | {"worker": {**places, "8000": free_port()}}
    (tmp_path / "metrics_token").write_text(settings["MODELWARD_METRICS_TOKEN"])
    (tmp_path / "prometheus.yml").write_text(moved(Path("deploy/compose/prometheus.yml").read_text(), places))
    programs = {
        **{name: program(REDIS, name) for name in ("redis-server", "redis-cli")},
        "prometheus": program(KUBERNETES, "prometheus"),
        "pg_isready": program(POSTGRESQL, "pg_isready"),
    }

    with Containers(tmp_path, programs) as containers, direct_session() as session:

        def start(name, *entry_point, more=()):
            command = [*entry_point, *services[name]["command"], *more]
            return containers.start(name, command, services[name].get("environment", {}), own_places[name])

        def is_healthy(name):
            check = services[name]["healthcheck"]["test"][1:]
            return containers.run(check, services[name].get("environment", {}), own_places[name]).returncode == 0

        assert [name for name in ("postgres", "redis", "web", "worker") if is_healthy(name)] == ["postgres"]
        start("redis", more=["--bind", "127.0.0.1"])
        start("prometheus", "prometheus")
        assert start("migrate", "modelward").wait(180) == 0
        for name, process in {name: start(name, "modelward") for name in ("web", "worker")}.items():
            process.wait_until(lambda name=name: is_healthy(name))
        assert is_healthy("redis")
        assert answers(session, moved(services["prometheus"]["healthcheck"]["test"][-1], places))

        commands = {"kubectl": [kubectl_program], "modelward": MODELWARD}
        password = settings["MODELWARD_ADMIN_PASSWORD"]
        deploy_first_model(tmp_path, f"http://127.0.0.1:{web}", password, cluster, "first", commands)
        scraped = f"http://127.0.0.1:{prometheus}/api/v1/query?query=up==1"
        wait_for(lambda: session.get(scraped, timeout=30).json()["data"]["result"], "a scrape of Modelward")


def test_the_chart_installs_and_its_commands_run(helm, cluster, postgres, redis_url, kubectl_program, tmp_path):
    def kubectl(*words, **options):
        command = [kubectl_program, "--kubeconfig", cluster.kubeconfig, "--cache-dir", tmp_path, *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    def release(verb, values):
        where = ["--kubeconfig", cluster.kubeconfig, "--namespace", "modelward"]
        # The sandbox's node would never finish the migration's pod.
        done = helm.run(verb, "modelward", *where, "--no-hooks", values=values)
        assert done.returncode == 0, done.stderr

    rbac = {"namespaces": ["models"], "listNodes": True}
    values = {
        "image": {"repository": "registry.example.com/modelward"},
        "server": {
            "url": "https://modelward.example.com",
            "rbac": rbac,
            "ingress": {"enabled": True, "tlsSecret": "a"},
        },
        "operator": {"enabled": True, "rbac": rbac, "cluster": "own", "monitorLabels": {"release": "prometheus"}},
    }
    objects = helm.objects(values)
    cluster.admin.apply(
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "modelward", "labels": RESTRICTED}}
    )
    dry_run = kubectl("create", "--dry-run=server", "--warnings-as-errors", "-f", "-", input=yaml.dump_all(objects))
    assert dry_run.returncode == 0, dry_run.stderr
    release("install", values)

    for part in ("server", "operator"):
        account = f"--as=system:serviceaccount:modelward:modelward-{part}"
        questions = ["create deployments -n models", "create deployments -n modelward", "get secrets -n models"]
        allowed = [kubectl("auth", "can-i", account, *each.split()).returncode == 0 for each in questions]
        assert allowed == [True, False, False]

    pods = (each["spec"]["template"]["spec"] for each in objects if each["kind"] in ("Deployment", "Job"))
    specs = {pod["containers"][0]["name"]: pod["containers"][0] for pod in pods}
    ports = {name: free_port() for name in specs}
    secret = {
        "DATABASE_URL": f"postgresql://chart:password@{create_database(postgres, 'chart', 'password')}/chart",
        "REDIS_URL": redis_url,
        "MODELWARD_SECRET_KEY": secrets.token_hex(32),
        "MODELWARD_ENCRYPTION_KEYS": base64.b64encode(secrets.token_bytes(32)).decode(),
        "MODELWARD_ADMIN_PASSWORD": secrets.token_hex(16),
    }
    (policy,) = (each["data"] for each in objects if each["kind"] == "ConfigMap")
    (tmp_path / "policy.json").write_text(policy["policy.json"])
    kubeconfig = yaml.safe_load(cluster.kubeconfig.read_text())
    kubeconfig["users"][0]["user"] = {"token": cluster.service_account_token("modelward", "modelward-operator")}
    (tmp_path / "account").write_text(json.dumps(kubeconfig))

    with Containers(tmp_path) as containers, direct_session() as session:

        def start(name, *more):
            spec, port = specs[name], ports[name]
            variables = {**secret, **{each["name"]: each["value"] for each in spec["env"]}} if "env" in spec else {}
            places = {"8000": port, "--probe-address=:8081": f"--probe-address=127.0.0.1:{port}"}
            places["/etc/modelward"] = tmp_path
            return containers.start(name, ["modelward", *spec["args"], *more], variables, places)

        running = {"operator": start("operator", "--kubeconfig", str(tmp_path / "account"))}
        assert start("migrate").wait(180) == 0
        running |= {name: start(name) for name in ("web", "worker")}
        # A kubelet asks in plain HTTP, and names the pod's address.
        session.headers["Host"] = "10.1.2.3:8000"
        for name, process in running.items():
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                url = f"http://127.0.0.1:{ports[name]}{specs[name][probe]['httpGet']['path']}"
                process.wait_until(lambda url=url: answers(session, url))

        assert kubectl("apply", "-n", "models", "-f", "-", input=service()).returncode == 0
        wait_for(lambda: cluster.admin.find("/apis/apps/v1/namespaces/models/deployments/resnet"), "the operator")

    release("upgrade", {**values, "operator": {"enabled": False}})
    assert kubectl("get", "-n", "modelward", "deployment/modelward-operator").returncode == 1
    assert kubectl("get", "-n", "models", "modelserviceconfig/resnet").returncode == 0
