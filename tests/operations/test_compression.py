"""What is compressed on its way to the browser, and what is not."""

import gzip

GZIP = {"Accept-Encoding": "gzip"}


def test_a_compressed_static_file_is_not_sent_again(client):
    first = client.get("/static/logo.svg", headers=GZIP)
    assert gzip.decompress(first.getvalue()) == client.get("/static/logo.svg").getvalue()

    again = client.get("/static/logo.svg", headers={**GZIP, "If-None-Match": first["ETag"]})

    assert (again.status_code, again.get("Content-Encoding")) == (304, None)


def test_a_part_of_a_file_is_sent_as_it_is(client):
    assert client.get("/static/logo.svg", headers={**GZIP, "Range": "bytes=0-3"}).getvalue() == b"<svg"
