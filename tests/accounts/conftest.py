import pytest
from django.test import Client

from tests.support.cast import PASSWORD, Api


@pytest.fixture
def bearer(db):
    """A client that holds the given secret."""

    def client_with(secret):
        client = Api()
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
        return client

    return client_with


@pytest.fixture
def log_in(db):
    """Posts the login form in a new browser. The answer's `client` is that browser."""

    def post(user, password=PASSWORD, path="/login/", **request):
        return Client().post(path, {"username": str(user), "password": password}, **request)

    return post
