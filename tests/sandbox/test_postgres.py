"""The sandbox's PostgreSQL."""

import psycopg
import pytest

from controlplane.sandbox import Postgres


def test_it_asks_for_the_password_and_keeps_its_data_for_the_next_start(tmp_path):
    with Postgres(tmp_path) as server:
        with psycopg.connect(server.url) as connection:
            connection.execute("create table kept as select 42 as answer")
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(server.url, password="wrong")
    with pytest.raises(psycopg.OperationalError, match="refused"):
        psycopg.connect(server.url)

    with Postgres(tmp_path) as server, psycopg.connect(server.url) as connection:
        assert connection.execute("select answer from kept").fetchall() == [(42,)]
