"""Finding things by name."""

import pytest

from tests.support.documents import answer, preset, propose, service


@pytest.fixture
def find(api, cast, places):
    documents = preset("iris-defaults", deployment={"replicas": 1}) + service("iris-large") + service("iris")
    change = propose(api(cast.editor), documents, ["staging"], title="Ship <b>iris</b> 100%")

    def results(text, user=cast.viewer):
        found = answer(api(user).get("search/", {"search": text.format(id=change["id"])}))["results"]
        return [(each["kind"], each["name"]) for each in found]

    return results


CHANGE = ("change", "Ship <b>iris</b> 100%")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IRIS", [("service", "iris"), ("service", "iris-large"), CHANGE, ("preset", "iris-defaults")]),
        ("large staging", [("service", "iris-large")]),
        ("staging/models/iris-l", [("service", "iris-large")]),
        ("#{id}", [CHANGE]),
        ("%", [CHANGE]),
        ("produc", [("cluster", "production"), ("environment", "production")]),
        ("ml", [("team", "ml")]),
        ("9" * 40, []),
        ("/", []),
    ],
)
def test_every_word_must_occur_and_the_closest_comes_first(find, text, expected):
    assert find(text) == expected


def test_another_teams_things_are_not_found(find, cast):
    assert find("iris", cast.outsider) == find("{id}", cast.outsider) == find("ml", cast.outsider) == []


@pytest.mark.parametrize("text", ["", "x" * 201, "a\0b"])
def test_an_unusable_text_is_refused_by_the_api_and_survived_by_the_page(api, client, cast, text):
    assert answer(api(cast.viewer).get("search/", {"search": text}), 400)["errors"][0]["field"] == "search"
    client.force_login(cast.viewer)
    assert client.get("/jump/", {"search": text}).status_code == 200


def test_only_a_site_admin_is_offered_the_admin_pages(client, cast):
    for user, is_offered in [(cast.admin, True), (cast.owner, False)]:
        client.force_login(user)
        assert (b'href="/users/"' in client.get("/jump/", {"search": "user"}).content) is is_offered
