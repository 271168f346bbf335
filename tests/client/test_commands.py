"""The client commands against the real server. Its clusters are never called, so changes end at the release."""

import io
import json
import re
import shlex
import sys
from string import Template

import pytest
import yaml

from apps.changes.models import Change, Item
from apps.changes.progress import refresh
from apps.configs.models import Service
from controlplane.cli.remote import following
from tests.support.documents import preset, service
from tests.support.manual import example

pytestmark = [pytest.mark.on_sqlite, pytest.mark.usefixtures("sign_in")]


def typed(monkeypatch, data, *, at_terminal=False):
    stdin = io.TextIOWrapper(io.BytesIO(data))
    stdin.isatty = lambda: at_terminal
    monkeypatch.setattr(sys, "stdin", stdin)


def test_a_folder_is_diffed_applied_listed_exported_and_pruned(run, write, monkeypatch):
    write("models/a.yaml", service("a", preset="shared").encode("utf-16"))
    write("models/deep/b.YML", ("\ufeff" + service("b").removeprefix("---\n").rstrip()).replace("\n", "\r\n"))
    write("models/c.json", json.dumps(yaml.safe_load(service("c"))))
    write("models/.git/ignored.yaml", "not a document")
    write("models/README.md", "not a document")
    shared = preset(team="ml", deployment={"replicas": 3})
    write("shared.yaml", shared)
    options = "-f models shared.yaml -f models/c.json -c staging --set shop --prune"

    planned = run(f"diff {options} --exit-code")
    assert (planned.code, Change.objects.count()) == (8, 0), planned.err
    assert re.findall(r"^# create (.*)", planned.out, re.MULTILINE) == [f"staging/models/{name}" for name in "acb"]
    assert "+  replicas: 3" in planned.out

    applied = run(f"apply {options} --title", "The shop")
    assert applied.code == 0
    assert re.match(r"Change \d+ is applying: The shop\n", applied.out)
    assert json.loads(run(f"apply {options} -o json").out)["id"] == Change.objects.get().pk
    unchanged = run(f"diff {options} --exit-code")
    assert (unchanged.code, unchanged.out) == (0, "")

    typed(monkeypatch, service("by-hand").encode("utf-8-sig"))
    assert run("apply -f - -c staging").code == 0
    listed = run("get services --set shop").out.splitlines()
    assert [line.split()[2:5:2] for line in listed] == [["NAME", "SET"], *([name, "shop"] for name in "abc")]
    assert [row["name"] for row in json.loads(run("get services -o json").out)] == ["a", "b", "by-hand", "c"]
    assert "shared" in run("get presets").out
    assert "staging" in run("get clusters").out
    assert len(run("get changes --limit 1").out.splitlines()) == 2

    for form in ("yaml", "json"):
        write(f"exported.{form}", run(f"export -c staging --set shop -o {form}").out)
        assert run(f"diff -f exported.{form} -c staging --set shop --prune --exit-code").code == 0
    manifests = list(yaml.safe_load_all(run("export a --form manifests").out))
    assert "Deployment" in {each["kind"] for each in manifests}
    assert json.loads(run("export a --form manifests -o json").out)["items"] == manifests

    part = run("apply -f models/deep -c staging --set shop --prune")
    assert part.code == 2
    assert "--max-deletions: This would delete 2 of the 3 services" in part.err
    write("models/deep/b.YML", "# Retired.\n")
    pruned = run(f"apply {options}")
    assert "models/deep/b.YML holds no document" in pruned.err
    assert re.search(r"staging +models +b +delete", pruned.out)
    assert [each.name for each in Service.objects.exclude(removal="")] == ["b"]


def test_a_job_that_is_run_again_reports_what_came_of_its_change(run, write):
    write("models/a.yaml", service("a"))
    write("models/b.yaml", service("b"))
    assert run("apply -f models -c staging").code == 0
    Item.objects.update(state="applied", outcome="unhealthy")
    refresh(Change.objects.values_list("pk", flat=True))
    assert run("apply -f models -c staging").out == "Nothing to change.\n"
    again = run("apply -f models -c staging --timeout 30s")
    assert (again.code, Change.objects.count()) == (5, 1)
    assert "is applied, unhealthy" in again.out
    assert run("apply -f models/a.yaml -c staging --wait").out == "Nothing to change.\n"


def test_faults_and_warnings_name_their_own_file_and_line(run, write):
    write("models/1.yaml", f"# Two services.\n\n{service('a')}\n\n{service('b', replica=2)}")
    write("models/2.yaml", f"\n\n{service('c')}  runtime: vllm\n".encode("utf-16"))
    write("models/3.yaml", service("a"))
    refused = run("apply -f models -c staging")
    assert (refused.code, refused.out) == (2, "")
    unknown, twice, again = refused.err.splitlines()
    assert unknown.startswith("modelward: models/1.yaml:21: spec.replica: ")
    assert twice == "modelward: models/2.yaml:11: spec.runtime: duplicate key, first at models/2.yaml:9; keep one"
    assert again.startswith("modelward: models/3.yaml:5: metadata.name: a is already defined at models/1.yaml:7;")

    write("stray.yaml", service("d", overrides=[{"cluster": "moon", "spec": {}}]))
    assert re.search(r"^stray.yaml:1\d: warning: .*moon", run("diff -f models/3.yaml stray.yaml -c staging").err, re.M)
    assert "--cluster: There is no cluster moon" in run("apply -f stray.yaml -c moon").err
    assert not Change.objects.exists()


def test_a_change_is_approved_as_it_was_read_and_then_rolled_back(run, write, sign_in, cast, monkeypatch):
    write("a.yaml", service("a"))
    first = run("apply -f a.yaml -c staging,production")
    assert "ml in production has 0 of 1 approvals. Ask approver, owner, second_approver." in first.out
    number, digest = Change.objects.values_list("pk", "digest").get()
    assert run(f"approve {number} --digest {digest}").code == 1

    sign_in(cast.outsider)
    assert run(f"get change {number}").code == run("get services a").code == 1
    sign_in(cast.approver)
    assert str(number) in run("get changes --inbox").out
    assert digest in run(f"get change {number}").out
    assert run(f"approve {number} --digest {'0' * 64}").code == 1
    typed(monkeypatch, b"y\n")
    assert run(f"approve {number}").code == 2
    typed(monkeypatch, b"\n", at_terminal=True)
    declined = run(f"approve {number}")
    assert (declined.code, Change.objects.get().state) == (1, "pending")
    assert "+kind: Deployment" in declined.err
    typed(monkeypatch, b"y\n", at_terminal=True)
    assert (run(f"approve {number}").code, Change.objects.get().state) == (0, "applying")

    write("a.yaml", service("a", deployment={"replicas": 4}))
    assert run("apply -f a.yaml -c staging").code == 0
    assert [line.split()[0] for line in run("get revisions a -c staging").out.splitlines()] == ["NUMBER", "2", "1"]
    ambiguous = run("rollback a --revision 1")
    assert ambiguous.code == 2
    assert "staging/models/a" in ambiguous.err
    assert run("rollback a -c staging --revision 9").code == 2
    back = json.loads(run("rollback a -c staging --revision 1 -o json").out)
    assert "-  replicas: 4" in back["items"][0]["diff"]
    assert json.loads(run("rollback a -c staging --revision 1 -o json").out)["id"] == back["id"]

    replaced = run("apply -f a.yaml -c staging")
    assert replaced.code == 1
    assert "force" in replaced.err
    assert run("apply -f a.yaml -c staging --force").code == 0


def test_the_manuals_pipeline_plans_and_releases(run, write, monkeypatch):
    monkeypatch.setattr(following, "wants_to_wait", lambda arguments: False)
    pipeline = yaml.safe_load(example("docs/cli.md", "resource_group"))
    variables = {**pipeline["variables"], "GITLAB_USER_EMAIL": "owner", "CI_PIPELINE_URL": "https://example.com/1"}
    write("models/a.yaml", service("a"))
    for line in (*pipeline["plan"]["script"], *pipeline["release"]["script"]):
        done = run("", *shlex.split(Template(line).substitute(variables))[1:])
        assert done.code == 0, done.err
    assert list(Change.objects.filter(authors__username="owner").values_list("state", flat=True)) == [
        "pending",
        "applying",
    ]
