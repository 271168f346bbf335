import threading
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from apps.accounts.actions import ensure_first_admin, update_user
from apps.accounts.models import User
from controlplane.domain.errors import Conflict, InvalidInput
from tests.support.cast import PASSWORD


def test_me_says_who_is_asking(api, cast):
    me = api(cast.editor).get("me/").data
    assert (me["username"], me["is_admin"], me["token"]["scope"]) == ("editor", False, "write")
    assert me["teams"] == [{"team": "ml", "role": "editor", "from_groups": False}]
    assert api().get("me/").status_code == 401


def test_people_set_their_own_address_and_nothing_else(api, cast):
    me = api(cast.editor).patch("me/", {"email": "editor@example.com", "is_admin": True}).data
    cast.editor.refresh_from_db()
    assert (me["email"], cast.editor.email, cast.editor.is_superuser) == (*["editor@example.com"] * 2, False)


@pytest.mark.parametrize(
    "path", ["users/", "users/editor/", "users/nobody/", "users/editor/tokens/", "group-mappings/"]
)
def test_only_admins_read_users(api, cast, path):
    assert api(cast.owner).get(path).status_code == 403


def test_an_admin_adds_and_finds_people(api, cast):
    assert api(cast.admin).post("users/", {"username": "new.person"}).status_code == 201
    assert api(cast.admin).post("users/", {"username": "new.person"}).data["code"] == "name_taken"
    assert [each["username"] for each in api(cast.admin).get("users/?search=NEW.").data["results"]] == ["new.person"]


@pytest.mark.parametrize("name", ["system:worker", "ml/ci", "Admin", "\u0430dmin", "_new"])
def test_nobody_can_take_a_name_that_passes_for_another(api, cast, name):
    assert api(cast.admin).post("users/", {"username": name}).status_code == 400


def test_users_are_never_deleted(api, cast):
    assert api(cast.admin).delete("users/editor/").status_code == 405


@pytest.mark.parametrize("field", ["is_admin", "is_active"])
def test_the_last_admin_stays(api, cast, field):
    assert api(cast.admin).patch("users/admin/", {field: False}).data["code"] == "last_admin"
    api(cast.admin).patch("users/owner/", {"is_admin": True})
    assert api(cast.admin).patch("users/admin/", {field: False}).data[field] is False


@pytest.mark.django_db(transaction=True)
def test_two_admins_who_demote_each_other_at_once_leave_one(cast):
    second = User.objects.create_superuser("second")
    together = threading.Barrier(2)

    def demote(actor, user):
        try:
            together.wait()
            update_user(actor=actor, user=User.objects.get(pk=user.pk), is_admin=False)
        except Conflict:
            return "refused"
        finally:
            connection.close()
        return "done"

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(demote, [cast.admin, second], [second, cast.admin])) == ["done", "refused"]
    assert User.objects.filter(is_superuser=True).count() == 1


def test_deactivation_ends_sessions_and_tokens_for_good(api, cast, log_in):
    browser, program = log_in(cast.editor).client, api(cast.editor)
    api(cast.admin).patch("users/editor/", {"is_active": False})
    assert log_in(cast.editor).status_code == 400
    api(cast.admin).patch("users/editor/", {"is_active": True})
    assert browser.get("/account/").status_code == 302
    assert program.get("me/").status_code == 401
    assert log_in(cast.editor).status_code == 302


def test_the_first_admin_is_made_once_with_a_generated_password(log_in):
    password = ensure_first_admin()
    assert log_in("admin", password).client.get("/users/").status_code == 200
    assert ensure_first_admin() is None


def test_a_given_first_password_is_used_and_not_returned(settings, log_in):
    settings.FIRST_ADMIN_PASSWORD = "short"
    with pytest.raises(InvalidInput, match=r"MODELWARD_ADMIN_PASSWORD.*12 characters"):
        ensure_first_admin()
    settings.FIRST_ADMIN_PASSWORD = PASSWORD
    assert ensure_first_admin() is None
    assert log_in("admin").status_code == 302


def test_the_shell_recovers_a_locked_out_admin(cast, log_in):
    assert [log_in("admin", "wrong").status_code for _ in range(5)][-1] == 429
    call_command("recover_admin", stdout=(output := StringIO()))
    assert log_in("admin", output.getvalue().split()[-1]).status_code == 302
    with pytest.raises(CommandError, match="lower-case"):
        call_command("recover_admin", "system:worker")
