"""The guide from an empty installation to its first service."""

import pytest
from django.template import RequestContext, Template

from apps.accounts.models import User
from apps.clusters.models import Cluster, Environment
from tests.support.documents import propose, service


@pytest.fixture
def guide(rf):
    def shown_to(user):
        request = rf.get("/")
        request.user = user
        return Template("{% load first_run %}{% first_run_guide %}").render(RequestContext(request)).strip()

    return shown_to


def test_each_step_leads_to_the_next_and_the_first_environment_needs_no_colleague(client, db):
    client.force_login(User.objects.create_superuser("admin"))
    Cluster.objects.create(name="east", server="https://east.invalid", reachable=False)
    assert "First add a team" in client.get("/clusters/east/grant/").text
    assert "Next: create an environment" in client.post("/teams/_new/", {"name": "ml"}, follow=True).text
    assert "First create an environment" in client.get("/clusters/east/grant/").text

    suggested = client.get("/environments/-/new/").context["form"].initial
    assert "Next: grant a namespace" in client.post("/environments/-/new/", suggested, follow=True).text
    assert Environment.objects.get().approvals_required == 0
    suggested = {name: row.pk for name, row in client.get("/clusters/east/grant/").context["form"].initial.items()}
    assert "Deploy a model" in client.post("/clusters/east/grant/", {"name": "models", **suggested}, follow=True).text
    assert (
        "Deploy a model"
        not in client.post(
            "/changes/new/", {"manifest": service(), "clusters": ["east"], "namespace": "models"}, follow=True
        ).text
    )
    assert "Set up Modelward" not in client.get("/").text


def test_others_are_offered_the_first_model_or_told_whom_to_ask(guide, cast, places):
    assert "Deploy a model" in guide(cast.editor)
    assert "Ask a site admin: admin." in guide(cast.viewer)
    assert "models" not in guide(cast.outsider).replace("first model", "")


def test_a_first_change_that_waits_is_shown_to_its_team_alone(guide, cast, places, api):
    change = propose(api(cast.editor), service("resnet", "models"), ["production"])
    assert f"Open change {change['id']}" in guide(cast.admin)
    assert "Open change" not in guide(cast.outsider)


def test_after_the_first_service_it_costs_one_query(guide, cast, places, api, django_assert_num_queries):
    propose(api(cast.editor), service("resnet", "models"), ["staging"])
    with django_assert_num_queries(1):
        assert guide(cast.admin) == ""
