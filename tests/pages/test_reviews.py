"""What the pages of changes and presets say, and to whom. None of this needs a browser."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from apps.audit.models import AuditEvent
from apps.configs.models import Preset
from tests.support.documents import answer, approve, gpus, preset, propose, service

pytestmark = pytest.mark.usefixtures("places")


@pytest.fixture
def read(client):
    """The text of a page, as one user sees it."""

    def text_of(user, path):
        client.force_login(user)
        response = client.get(path)
        assert response.status_code == 200
        return re.sub(r"\s+", " ", strip_tags(response.text.replace("</dt>", " ")))

    return text_of


def test_everyone_is_told_why_they_cannot_approve(api, cast, places, read):
    places.production.environment.approvals_required = 2
    places.production.environment.save()
    change = propose(api(cast.editor), service())
    approve(api(cast.approver), change)
    for user, words in [
        (cast.editor, "You wrote this change"),
        (cast.viewer, "takes the approver role in team ml"),
        (cast.approver, "You have approved it"),
        (cast.second_approver, "Approve Add comment Reject"),
    ]:
        page = read(user, f"/changes/{change['id']}/")
        assert words in page
        assert "1 of 2 approvals" in page
        assert "Can approve: owner, second_approver" in page


def test_a_refused_decision_keeps_the_comment(api, cast, client):
    change = propose(api(cast.editor), service())
    for user, digest, status in [(cast.viewer, change["digest"], 403), (cast.approver, "stale", 409)]:
        client.force_login(user)
        form = {"decision": "approve", "digest": digest, "comment": "<b>Typed</b>"}
        response = client.post(f"/changes/{change['id']}/decide/", form)
        assert (response.status_code, "&lt;b&gt;Typed&lt;/b&gt;</textarea>" in response.text) == (status, True)


def test_clusters_share_a_diff_only_where_it_is_the_same(api, cast, read):
    both = ["staging", "production"]
    same = read(cast.viewer, f"/changes/{propose(api(cast.editor), service('same'), both)['id']}/")
    assert (same.count("same.yaml"), same.count("Deployment/same"), same.count("the same in both places")) == (1, 1, 2)

    more = [{"environment": "production", "spec": {"deployment": {"replicas": 6}}}]
    other = read(cast.viewer, f"/changes/{propose(api(cast.editor), service('other', overrides=more), both)['id']}/")
    assert (other.count("other.yaml"), other.count("Deployment/other")) == (1, 2)
    assert "Replicas: 6" in other


def test_the_totals_cover_every_page_and_only_the_readers_teams(api, cast, read):
    ours = "".join(service(f"ours-{number}", "models", deployment=gpus(1)) for number in range(21))
    change = propose(api(cast.admin), ours + service("theirs", "other", deployment=gpus(2)))
    assert "Services 21 Restarts 0 GPUs 0 → 21" in read(cast.viewer, f"/changes/{change['id']}/")
    assert "ours" not in read(cast.outsider, f"/changes/{change['id']}/").replace("hours", "")
    assert "production (21)" in read(cast.viewer, "/changes/")


def test_the_list_is_searched_by_title_service_or_number(api, cast, read):
    editor = api(cast.editor)
    first, _ = (propose(editor, service(name), title=title) for name, title in [("ranker", "Alpha"), ("b", "Beta")])
    for search in ("alph", "RANK", f"%23{first['id']}"):
        page = read(cast.viewer, f"/changes/?search={search}")
        assert ("Alpha" in page, "Beta" in page) == (True, False)
    assert "No change matches" in read(cast.outsider, "/changes/?search=ranker")
    assert "Nothing waits for you" in read(cast.editor, "/changes/?view=inbox")
    assert read(cast.approver, "/changes/?view=inbox").count("Waits for you") == 2


def test_lists_and_a_preset_edit_take_no_more_queries_for_more_rows(api, cast, client):
    editor, counts = api(cast.editor), []
    client.force_login(cast.approver)
    for name, size in [("few", 2), ("many", 25)]:
        users = "".join(service(f"{name}-{number}", preset=name) for number in range(size))
        own = service(f"{name}-own", preset=name, deployment={"image": "own:1"})
        propose(editor, preset(name, deployment={"image": "a:1"}) + users + own, ["staging"])
        edit = propose(editor, preset(name, deployment={"image": "a:2"}), ["staging"], wave_size=100)
        propose(editor, service(name))
        paths = ["/changes/", "/presets/", Preset.objects.get(name=name).get_absolute_url(), f"/changes/{edit['id']}/"]
        client.get("/changes/")
        with CaptureQueriesContext(connection) as queries:
            pages = [client.get(path).text for path in paths]
        counts.append(len(queries))
        assert f"<dt>Services</dt><dd>{size + 1}</dd>" in pages[-1]
        assert all("<dt>With overrides</dt><dd>1</dd>" in page for page in pages[-2:])
    assert counts[1] <= counts[0]


def test_a_preset_is_deleted_only_when_nothing_uses_it(api, cast, places, client):
    editor = api(cast.editor)
    propose(editor, preset("used") + preset("spare") + service(preset="used"), ["staging"])
    used, spare = (Preset.objects.get(name=name).pk for name in ("used", "spare"))

    def refusal(preset_id):
        return answer(editor.delete(f"presets/{preset_id}/"), 409)["detail"]

    assert "is used by 1 service" in refusal(used)
    waiting = propose(editor, service("later", preset="spare"))
    assert "open change" in refusal(spare)
    answer(editor.post(f"changes/{waiting['id']}/withdraw/"))
    places.staging.models.default_preset = "spare"
    places.staging.models.save()
    assert "default of staging/models" in refusal(spare)
    places.staging.models.default_preset = ""
    places.staging.models.save()

    client.force_login(cast.editor)
    assert "The preset spare is deleted" in client.post(f"/presets/{spare}/delete/", follow=True).text
    assert editor.get(f"presets/{spare}/").status_code == 404
    assert AuditEvent.objects.filter(action="preset.deleted").count() == 1
    assert "has no preset spare" in str(propose(editor, service("later", preset="spare"), status=400))
    propose(editor, preset("spare"), ["staging"])
    assert answer(editor.get(f"presets/{spare}/"))["version"] == 2
    assert editor.delete(f"presets/{spare}/").status_code == 204
