"""The pure rules: settings, the stricter of two, and whose turn it is."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controlplane.domain.documents import read_documents
from controlplane.domain.errors import InvalidInput
from controlplane.domain.verification.amounts import duration_text, seconds_in, share_text
from controlplane.domain.verification.demands import read_demand
from controlplane.domain.verification.drawing import draw
from controlplane.domain.verification.policy import Check, Policy, policy_of
from controlplane.domain.waves import Member, admitted, default_wave_size
from tests.support.documents import service


@pytest.mark.parametrize(("text", "seconds"), [("250ms", 0.25), ("1.5s", 1.5), ("10m", 600), ("1h30m", 5400)])
def test_a_duration_reads_and_shows_alike(text, seconds):
    assert (seconds_in(text), duration_text(seconds)) == (seconds, text)


def test_shares_are_shown_without_noise():
    assert [share_text(each) for each in (0, 0.07, 1, 1e-7, 100)] == ["0%", "7%", "100%", "0.00001%", "10000%"]


@pytest.mark.parametrize(
    ("section", "field", "words"),
    [
        ({"soak": 300}, "soak", "with its unit"),
        ({"soak": "1s"}, "soak", "between 10s and 24h"),
        ({"errorRate": {"max": 0.01}}, "errorRate.max", "with its sign"),
        ({"errorRate": {"max": "100%"}}, "errorRate.max", "between 0% and 99%"),
        ({"errorRate": "1%"}, "errorRate", "must be a mapping"),
        ({"latency": {"max": "-1s"}}, "latency.max", "not a duration"),
        ({"minRequests": 0}, "minRequests", "between 1"),
        ({"rolback": True}, "rolback", "did you mean rollback"),
    ],
)
def test_a_bad_setting_is_refused_in_a_document_and_in_an_environment(section, field, words):
    with pytest.raises(InvalidInput) as refusal:
        read_documents(service(verification=section))
    assert refusal.value.problems[0].field == f"spec.verification.{field}"
    with pytest.raises(InvalidInput, match=f"^verification: {field}: .*{words}"):
        read_demand(section)


@pytest.mark.parametrize(
    "typed",
    [
        {"soak": "10 m", "minRequests": 50},
        "soak: 10m\nminRequests: 50",
        "\ufeffverification:\r\n  soak: 10m  # a while\r\n  minRequests: 50\r\n\r\n",
        '{"soak": "10m", "minRequests": "50"}',
    ],
)
def test_an_environments_demand_may_be_typed_or_pasted(typed):
    assert read_demand(typed) == {"soak": "10m", "minRequests": 50}


def test_no_demand_differs_from_the_default_one():
    assert [read_demand(each) for each in (None, "", " \n", {})] == [None, None, None, {}]
    assert policy_of(None, None) is policy_of({"enabled": False}, None) is None
    assert policy_of({}, None) == policy_of(None, {}) == Policy(checks=(Check("error_rate", 0.05),))


def test_a_first_revision_is_not_compared_and_is_not_left_unchecked():
    section = {"latency": {"maxIncrease": "10%"}}
    assert policy_of(section, None).checks == (Check("latency", None, 0.1),)
    assert policy_of(section, None, has_previous=False).checks == (Check("error_rate", 0.05),)


def _some(**fields):
    return st.fixed_dictionaries({}, optional=fields)


_PERIODS, _SHARES = st.sampled_from(["10s", "5m", "2h"]), st.sampled_from(["0%", "1%", "50%"])
SECTIONS = _some(
    enabled=st.booleans(),
    soak=_PERIODS,
    minRequests=st.integers(1, 100),
    readyWithin=_PERIODS,
    rollback=st.booleans(),
    errorRate=_some(max=_SHARES, maxIncrease=_SHARES),
    latency=_some(max=st.sampled_from(["5ms", "1s"]), maxIncrease=_SHARES),
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(SECTIONS, SECTIONS)
def test_no_document_weakens_what_the_environment_demands(own, section):
    section.pop("enabled", None)
    demanded, both = policy_of(None, section), policy_of(own, section)
    assert both.soak >= demanded.soak
    assert both.min_requests >= demanded.min_requests
    assert both.rollback >= demanded.rollback
    assert (both.ready_within or 1e9) <= (demanded.ready_within or 1e9)
    kept = {check.metric: check for check in both.checks}
    for check in demanded.checks:
        assert all(kept[check.metric].limit(before) <= check.limit(before) for before in (0, 0.02, 3))


def test_a_documents_defaults_do_not_lengthen_the_environments_soak():
    assert policy_of({"rollback": True}, {"soak": "1m"}) == Policy(60, 20, None, True, (Check("error_rate", 0.05),))


def test_a_gap_breaks_the_drawn_line():
    points = [[0, 0], [50, None], [75, 0.5], [100, 1]]
    stored = {"metric": "error_rate", "points": points, "limit": 0.05, "previous": None, "statistic": None}
    drawing = draw({**stored, "result": "failed", "reason": ""}, 0, 100)
    assert drawing.path == "M52.0,96.0 h0 M235.0,56.0 L296.0,16.0 h0"
    assert [level.label for level in drawing.levels] == ["0%", "100%", "limit 5%"]


@pytest.mark.parametrize(
    ("restarts", "verified", "places", "size"),
    [(0, 0, 2, None), (5, 1, 1, None), (6, 0, 1, 5), (1000, 0, 1, 100), (0, 2, 1, 5), (0, 1, 2, 5)],
)
def test_the_size_of_a_wave(restarts, verified, places, size):
    assert default_wave_size(restarts=restarts, verified=verified, places=places) == size


def test_a_wave_waits_for_the_last_and_for_earlier_stages():
    a, b, c, free, later = (
        Member(1, 0, True),
        Member(2, 0, True),
        Member(3, 0, True),
        Member(4, 0, False),
        Member(5, 1, False),
    )
    assert admitted(2, [], [a, b, c, free, later]) == [1, 2, 4]
    assert admitted(2, [b], [c, later]) == []
    assert admitted(2, [free], [c, later]) == [3]
    assert admitted(2, [free], [later]) == []
    assert admitted(2, [], [later]) == [5]
