"""The discovery pages, as far as they need no cluster."""

import pytest


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/discovery/?namespace=%00", 200),
        ("/discovery/?cluster=%00", 200),
        ("/discovery/clusters/staging/?namespace=%00", 404),
    ],
)
def test_a_name_that_no_database_can_hold_matches_nothing(client, cast, places, address, status):
    client.force_login(cast.editor)
    assert client.get(address).status_code == status
