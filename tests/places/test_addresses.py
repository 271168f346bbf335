"""The functions that decide. Nothing here opens a connection."""

import pytest

from controlplane.domain.addresses import refusal, same_server, url_problem


@pytest.mark.parametrize(
    "address",
    [
        *("169.254.169.254", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "fe80::1%eth0", "fd00:ec2::254"),
        *("100.100.100.200", "168.63.129.16", "0.0.0.0", "::", "224.0.0.1"),
    ],
)
def test_special_addresses_are_refused_even_inside_the_allowed_networks(address):
    assert "never calls" in refusal(address, ["0.0.0.0/0", "::/0"])


def test_private_addresses_are_allowed_until_the_operator_narrows_them():
    assert [refusal(each) for each in ("10.0.0.1", "127.0.0.1", "fd12::1")] == [None] * 3
    assert refusal("::ffff:10.0.0.1", ["10.0.0.0/8"]) is None
    assert "outside MODELWARD_ALLOWED_NETWORKS" in refusal("192.168.0.1", ["10.0.0.0/8", "fd00::/8"])


def test_a_mistyped_list_of_networks_allows_nothing():
    assert "must list networks" in refusal("10.0.0.1", ["10.0.0.0/8", "intranet"])


@pytest.mark.parametrize(
    "url",
    ["", "host", "ftp://host", "https://", "https://host:99999", "https://[::1", "https://a b", "https://u:p@host"],
)
def test_a_malformed_url_is_refused(url):
    assert url_problem(url)


def test_a_url_with_a_special_address_is_refused_as_typed():
    assert "never calls" in url_problem("https://[fe80::1]:6443")
    assert url_problem("https://cluster.example.com:6443/k8s/c-1") is None


def test_two_spellings_are_one_server_and_two_paths_are_two():
    assert same_server("https://API.example.com.:443/", "https://api.example.com")
    assert not same_server("https://proxy.example.com/k8s/c-1", "https://proxy.example.com/k8s/c-2")
    assert not same_server("https://api.example.com:6443", "https://api.example.com")
