"""The fleet."""

import pytest

from tests.support.documents import answer, propose, service


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("cluster=staging&ordering=-name", ["b", "a"]),
        ("search=VLLM", ["b"]),
        ("name=a&namespace=models&sync=unknown&health=unknown", ["a"]),
        ("cluster=production", []),
        ("page_size=1", ["a"]),
    ],
)
def test_the_list_is_filtered_sorted_and_paged(api, cast, places, query, names):
    propose(api(cast.editor), service("a") + service("b", runtime="vllm"), ["staging"])
    assert [row["name"] for row in answer(api(cast.viewer).get(f"services/?{query}"))["results"]] == names


@pytest.mark.parametrize("url", ["/services/", "/api/v1/services/", "/changes/"])
def test_a_list_takes_no_more_queries_for_more_rows(client, api, cast, places, django_assert_max_num_queries, url):
    client.force_login(cast.viewer)
    propose(api(cast.editor), service("first"), ["staging"])
    with django_assert_max_num_queries(12) as few:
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
    assert client.get("/services/", headers=poll)["HX-Refresh"] == "true"
