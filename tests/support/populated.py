"""One of everything, all of it team `ml`'s, for the tests that visit every route."""

from types import SimpleNamespace

import pytest

from tests.support.documents import answer, preset, propose, service

# In the name of each of the team's things.
SECRET = "hush"


@pytest.fixture
def populated(cast, places, api):
    from apps.accounts import invitations, teams, tokens
    from apps.accounts.models import GroupMapping
    from apps.clusters.models import Freeze
    from apps.configs.models import Preset, Service
    from apps.notifications import channels
    from apps.notifications.models import Delivery

    admin, editor = cast.admin, api(cast.editor)
    channel, _ = channels.create_channel(
        actor=admin, team=cast.ml, kind="webhook", name=SECRET, events=["review_requested"], url="https://hook.invalid/"
    )
    document = service(f"{SECRET}-model", preset=f"{SECRET}-preset")
    propose(editor, preset(f"{SECRET}-preset", deployment={"replicas": 1}) + document, ["staging"])
    job = answer(editor.post("changes/", {"manifest": document}, HTTP_PREFER="respond-async"), 202)
    robot = teams.set_robot(actor=admin, team=cast.ml, name=f"{SECRET}-robot", role="editor")
    weekly = {"weekdays": ["sun"], "start_time": "01:00", "end_time": "02:00"}
    return SimpleNamespace(
        change=propose(editor, document, ["production"]),
        service=Service.objects.get().pk,
        preset=Preset.objects.get().pk,
        plan=job["id"],
        channel=channel.pk,
        delivery=Delivery.objects.get().pk,
        robot=f"{SECRET}-robot",
        token=tokens.create_token(actor=admin, name=SECRET, robot=robot)[0].pk,
        invitation=invitations.invite(actor=admin, team=cast.ml, role="viewer", note=SECRET)[0].pk,
        mapping=GroupMapping.objects.create(group=SECRET, team=cast.ml, role="viewer").pk,
        freeze=Freeze.objects.create(
            environment=places.production.environment, reason="Backups", created_by=admin, **weekly
        ).pk,
    )
