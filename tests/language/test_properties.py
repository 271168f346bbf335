"""For any input: objects or a clear error, and the same answer every time."""

import copy
import json

import yaml
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from controlplane.domain.documents import dump_yaml, read_documents
from controlplane.domain.documents.tree import walk
from controlplane.domain.errors import InvalidInput
from controlplane.domain.quantities import canonical_quantity, parse_quantity
from controlplane.domain.rendering import SERVICE_LABEL
from controlplane.domain.targets import pod_templates
from tests.language.catalogue import BUILT_IN, EXTENDED
from tests.language.writing import EXAMPLES, MINIMAL, render_file, rendered, text_of

quick = settings(
    max_examples=300, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

SPECS = list((BUILT_IN | EXTENDED).values())
PARTS = [(location, value) for spec in SPECS for location, value in walk(spec) if location]
KEYS = sorted({step for location, _ in PARTS for step in location if isinstance(step, str)} | {"$patch"})
OBJECT_PARTS = [
    (body["kind"], location)
    for case in ("vllm on two nodes", "sglang on two nodes", "pool")
    for body in rendered(EXTENDED[case]).objects
    for location, _ in walk(body)
    if location
]

scalars = st.one_of(
    st.sampled_from(
        [None, True, False, 0, 1, 2, -1, 8000, 10**30, 0.5, "", "*", "0%", "delete", "--port", "http", "$(A)"]
    ),
    st.text(max_size=8),
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=5,
)


def nested(location, value, member=None):
    for step in reversed(location):
        value = (
            {step: value} if isinstance(step, str) else [(member or {}) | value if isinstance(value, dict) else value]
        )
    return value


def grafted(base, addition):
    if isinstance(base, dict) and isinstance(addition, dict):
        return base | {key: grafted(base.get(key), value) for key, value in addition.items()}
    return copy.deepcopy(addition)


@st.composite
def specs(draw):
    """A working spec, with parts of others and odd values grafted on."""
    spec = draw(st.sampled_from(SPECS))
    for location, value in draw(st.lists(st.sampled_from(PARTS), max_size=3)):
        spec = grafted(spec, nested(location, draw(st.just(value) | st.just(value) | values)))
    return spec


def outcome(action, *arguments, **options):
    """The rendering, checked; or None after a clear refusal. Any other exception fails the test."""
    try:
        result = action(*arguments, **options)
    except InvalidInput as error:
        assert all(problem.message and problem.line for problem in error.problems), error.problems  # noqa: PT017
        return None
    json.dumps([result.objects, result.effective_spec], allow_nan=False, ensure_ascii=False).encode()
    assert all(value is not None for _, value in walk(list(result.objects)))
    templates = [each.template for each in pod_templates(result.objects)]
    assert templates
    assert all(SERVICE_LABEL in each["metadata"]["labels"] for each in (*result.objects, *templates))
    return result


@quick
@given(specs(), st.none() | specs(), st.sampled_from(["annotations", "podmonitor"]))
def test_any_spec_and_preset_give_objects_or_a_clear_error(spec, preset, scrape):
    outcome(rendered, spec, preset, scrape=scrape)


@quick
@given(
    st.sampled_from(sorted(MINIMAL)), st.sampled_from([*KEYS, "inference_address", "port", "metrics_endpoint"]), values
)
def test_any_runtime_setting_gives_objects_or_a_clear_error(runtime, key, value):
    outcome(rendered, BUILT_IN[runtime] | {"runtimeConfig": {key: value}})


@quick
@given(st.sampled_from(sorted(EXTENDED)), st.sampled_from(OBJECT_PARTS), values)
def test_any_patch_gives_objects_or_a_clear_error(case, part, value):
    patch = {"kind": part[0], "patch": nested(part[1], value, {"name": "server"})}
    outcome(rendered, EXTENDED[case] | {"patches": [patch]})


@quick
@given(st.sampled_from(EXAMPLES), st.data())
def test_any_damaged_file_gives_objects_or_a_clear_error(file, data):
    content = file.read_bytes()
    junk = st.binary(max_size=3) | st.sampled_from(
        [b"\t", b"\n---\n", b"&a ", b"*a", b"<<: ", b"? ", b"! ", b"|", b"[", b"%"]
    )
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        content = content[:at] + data.draw(junk) + content[at + data.draw(st.integers(0, 3)) :]
    outcome(render_file, content)


@quick
@given(specs(), st.randoms(use_true_random=True))
def test_rendering_is_the_same_whatever_the_order_of_keys(spec, random):
    def shuffled(value):
        if isinstance(value, dict):
            return {key: shuffled(value[key]) for key in random.sample(list(value), len(value))}
        return [shuffled(each) for each in value] if isinstance(value, list) else value

    if first := outcome(render_file, text_of(spec)):
        second = render_file(yaml.safe_dump(shuffled(yaml.safe_load(text_of(spec))), sort_keys=False))
        assert json.dumps([first.objects, first.effective_spec]) == json.dumps([second.objects, second.effective_spec])
        assert first.values == second.values


@quick
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_any_text_survives_being_written_and_read(text):
    spec = {"deployment": {"args": [text]}}
    assert yaml.safe_load(dump_yaml(spec)) == read_documents(text_of(spec))[0].spec == spec


@quick
@given(st.from_regex(r"[0-9]{1,5}(\.[0-9]{1,3})?(k|M|G|Ki|Mi|Gi|e3|)", fullmatch=True))
@example("187.5Ki")
def test_a_canonical_quantity_keeps_its_value_and_is_stable(text):
    canonical = canonical_quantity(text)
    assert (parse_quantity(canonical), canonical_quantity(canonical)) == (parse_quantity(text), canonical)
