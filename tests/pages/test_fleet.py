"""The fleet."""

import re

import pytest
from playwright.sync_api import expect

from apps.configs.models import Service
from apps.drift.models import Healing
from tests.support.browser import review
from tests.support.documents import answer, preset, propose, service
from tests.support.waiting import wait_for


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("cluster=staging&ordering=-name", ["b", "a"]),
        ("search=VLLM", ["b"]),
        ("name=a&namespace=models&sync=unknown&health=unknown", ["a"]),
        ("search=vllm+staging/mod", ["b"]),
        ("preset=shared", ["a"]),
        ("cluster=production", []),
        ("page_size=1", ["a"]),
    ],
)
def test_the_list_is_filtered_sorted_and_paged(api, cast, places, query, names):
    propose(
        api(cast.editor), preset(team="ml") + service("a", preset="shared") + service("b", runtime="vllm"), ["staging"]
    )
    assert [row["name"] for row in answer(api(cast.viewer).get(f"services/?{query}"))["results"]] == names


@pytest.mark.parametrize("url", ["/services/", "/api/v1/services/", "/changes/"])
def test_a_list_takes_no_more_queries_for_more_rows(client, api, cast, places, django_assert_max_num_queries, url):
    client.force_login(cast.viewer)
    propose(api(cast.editor), service("first"), ["staging"])
    with django_assert_max_num_queries(18) as few:
        assert client.get(url).status_code == 200
    count = len(few)
    for number in range(10):
        propose(api(cast.editor), service(f"s{number}"), ["staging"])
    with django_assert_max_num_queries(count):
        assert b"s9" in client.get(url).content


def test_a_poll_gets_no_content_while_nothing_has_changed(client, api, cast, places):
    client.force_login(cast.viewer)
    version = client.get("/services/", headers={"HX-Request": "true"})["X-Live-Version"]
    poll = {"HX-Request": "true", "X-Live-Version": version}
    assert client.get("/services/", headers=poll).status_code == 204
    propose(api(cast.editor), service(), ["staging"])
    assert client.get("/services/", headers=poll).status_code == 200
    client.logout()
    assert client.get("/services/", headers=poll).status_code == 401


@pytest.mark.parametrize("query", ["sync=sideways", "ordering=colour", "id=x", "id=999", "search=%00"])
def test_a_bad_filter_gets_a_message_and_no_rows(client, api, cast, places, query):
    propose(api(cast.editor), service(), ["staging"])
    client.force_login(cast.viewer)

    page = client.get(f"/services/?{query}")

    assert (page.status_code, "cannot be used" in page.text, "resnet" in page.text) == (400, True, False)


def test_the_rows_of_an_unreachable_cluster_are_grey(client, api, cast, places):
    propose(api(cast.editor), service(), ["staging"])
    places.staging.cluster.last_seen_at = "2020-01-02T03:04:05Z"
    places.staging.cluster.save()
    client.force_login(cast.viewer)

    assert re.search(r'<tr [^>]*"unreachable".*Last seen <time[^>]*2020-01-02', client.get("/services/").text, re.S)


def test_a_refused_size_comes_back_as_it_was_typed(client, api, cast, places):
    propose(api(cast.editor), service(deployment={"autoscaling": {"maxReplicas": 4}}), ["staging"])
    client.force_login(cast.editor)

    page = client.post(f"/services/{Service.objects.get().pk}/scale/", {"min_replicas": 7, "max_replicas": 5})

    assert (page.status_code, 'value="7"' in page.text) == (400, True)
    assert "above the maximum of 5" in page.context["form"].errors["min_replicas"][0]


def test_a_refused_bulk_action_keeps_the_ticks_and_stays_on_this_site(client, api, cast, places):
    propose(api(cast.editor), service(), ["staging"])
    Service.objects.update(removal="delete_objects")
    ticked = str(Service.objects.get().pk)
    client.force_login(cast.editor)

    page = client.post("/services/bulk/", {"do": "stop", "services": ticked, "back": "//else.invalid/"}, follow=True)

    assert page.redirect_chain == [("/services/", 302)]
    assert ("is being deleted" in page.text, page.context["ticked"]) == (True, [ticked])


def test_ticked_services_are_held_reverted_and_exported(client, api, cast, places):
    propose(api(cast.editor), service("a") + service("b"), ["staging"])
    ticked = Service.objects.get(name="a").pk
    client.force_login(cast.editor)

    def press(button):
        return client.post("/services/bulk/", {"do": button, "services": ticked}, follow=True)

    assert "The drift of 1 service is held" in press("hold:120").text
    assert Healing.objects.get().held_until
    assert "being put back" in press("revert").text
    assert not Healing.objects.get().held_until
    assert press("export").context["total"] == 1
    assert "choose what to do" in press("scale").text


def test_services_are_found_ticked_restarted_scaled_stopped_and_started(site, visit, live_server):
    def pods():
        return {pod["metadata"]["name"] for pod in site.all("Pod") if "deletionTimestamp" not in pod["metadata"]}

    documents = service("resnet") + service("resnet-small") + service("bert")
    site.deploy(documents)
    page = visit(live_server.url, "editor")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/services/?ordering=-name")
    rows = page.locator("tbody tr")
    expect(rows).to_contain_text(["1/1"] * 3)
    first = pods()

    page.get_by_label("Search services").press_sequentially("resn")
    expect(rows).to_contain_text(["resnet-small", "resnet"])
    expect(rows).to_have_count(2)
    expect(page.get_by_label("Search services")).to_be_focused()
    page.get_by_label("Tick all on this page").check()
    page.get_by_label("Health", exact=True).select_option("healthy")
    expect(page).to_have_url(re.compile(r"\?search=resn&health=healthy&ordering=-name$"))
    site.deploy(service("resnet-new"))
    expect(rows).to_have_count(3)
    expect(page.get_by_text("2 ticked")).to_be_visible()
    review(page, "fleet-ticked")
    before = pods()
    page.get_by_role("button", name="Restart").click()

    expect(page.get_by_text("is on its way: Restart resnet, resnet-small")).to_be_visible()
    expect(page.get_by_label("Search services")).to_have_value("resn")
    wait_for(lambda: len(first - pods()) == len(pods() - before) == 2, "the two ticked services to have new pods")
    site.wait_for()
    site.check_again()
    assert site.drift()["differences"] == []
    site.propose(documents, 200)

    restarted = pods()
    page.get_by_role("link", name="resnet", exact=True).click()
    page.get_by_role("button", name="Scale").click()
    page.get_by_label("Replicas").fill("2")
    review(page, "service-scale")
    page.keyboard.press("Enter")
    expect(page.get_by_text("is on its way: Scale resnet to 2")).to_be_visible()
    site.wait_for(ready_pods=2)
    assert restarted < pods()

    page.get_by_role("button", name="Stop").click()
    site.wait_for(health="stopped", sync="in_sync")
    page.get_by_role("button", name="Start", exact=True).click()
    site.wait_for(ready_pods=2, sync="in_sync")
