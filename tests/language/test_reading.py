"""Files as people save them, and what they are told when a file cannot be read."""

import json

import pytest
import yaml

from controlplane.domain.documents import MAX_BYTES, MAX_DEPTH, MAX_DOCUMENTS, dump_yaml, read_documents
from controlplane.domain.errors import InvalidInput
from tests.language.writing import HEADER, env, outside_data, problems_of, render_file, server, text_of

CLEAN = f"""{HEADER}  runtime: tensorflow-serving
  modelUri: pvc://store/café
  deployment:
    replicas: 2
    env:
      - name: VERSION
        value: "1.10"
      - name: MOOD
        value: "😀"
    resources:
      requests: {{cpu: 500m, memory: 1Gi}}
      limits: {{cpu: 500m, memory: 1Gi}}
"""
AS_DATA = yaml.safe_load(CLEAN)
LIMITS = "limits: {cpu: 500m, memory: 1Gi}"

SAME = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "mark left in text": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "trailing blanks": CLEAN.replace("\n", " \t\n"),
    "tabs on empty lines": CLEAN.replace("spec:\n", "spec:\n\t\n\t# note\n"),
    "comments": "# top\n---\n" + CLEAN.replace("\n", "  # note\n"),
    "empty documents": f"---\n---\n# nothing\n---\n{CLEAN}...\n---\nnull\n---\n",
    "directive": f"%YAML 1.2\n---\n{CLEAN}",
    "indented": "".join(f"    {line}\n" for line in CLEAN.splitlines()),
    "Markdown fence": f"```yaml\n{CLEAN}```\n",
    "JSON": json.dumps(AS_DATA),
    "JSON with tabs": json.dumps(AS_DATA, indent="\t", ensure_ascii=False).replace("/", "\\/"),
    "JSON on a marker's line": "--- " + json.dumps(AS_DATA, separators=(",", ":"), ensure_ascii=False),
    "JSON array": json.dumps([AS_DATA]),
    "List": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [AS_DATA]}),
    "alias": CLEAN.replace("requests: ", "requests: &size ").replace(LIMITS, "limits: *size"),
    "merge key": "x-size: &size {cpu: 1, memory: 1Gi}\n" + CLEAN.replace(LIMITS, "limits: {cpu: 500m, <<: *size}"),
    "quoted number": CLEAN.replace("replicas: 2", 'replicas: "2"'),
    "other quantities": CLEAN.replace("500m", "0.5").replace("1Gi", "1024Mi"),
    "unquoted version": CLEAN.replace('"1.10"', "1.10"),
    "runtime's nickname": CLEAN.replace("tensorflow-serving", "TF-Serving"),
    "empty sections": CLEAN + "    tolerations:\n    args: []\n  monitoring:\n",
}


@pytest.mark.parametrize("form", SAME)
def test_each_way_of_saving_gives_the_same_service(form):
    result, clean = render_file(SAME[form]), render_file(CLEAN)
    assert (result.objects, result.effective_spec, result.warnings) == (clean.objects, clean.effective_spec, ())


@pytest.mark.parametrize("form", SAME)
def test_a_documents_text_reads_back_alone(form):
    (document,) = read_documents(SAME[form])
    assert read_documents(document.text) == (document,)


def test_each_document_keeps_its_own_text_comments_and_lines():
    first, second = read_documents(f"# one\n{text_of({}, 'a')}---\n# two\n{text_of({}, 'b')}")
    assert (first.text, second.text) == (f"# one\n{text_of({}, 'a')}", f"# two\n{text_of({}, 'b')}")
    problem = second.problem("no", "metadata.namespace")
    assert (problem.document, problem.line, problem.field) == (2, 11, "metadata.namespace")


@pytest.mark.parametrize(
    "typed", ["1.10", "010", "0x1F", "1e3", "true", "True", "no", "on", "1:30", "2026-01-02", "1,"]
)
def test_an_unquoted_value_stays_as_typed_in_env_args_and_patches(typed):
    text = f"""{HEADER}  runtime: custom
  deployment:
    image: a
    args:
      - {typed}
    env:
      - name: A
        value: {typed}
  patches:
    - kind: Deployment
      patch:
        spec:
          template:
            spec:
              containers:
                - name: server
                  env:
                    - name: B
                      value: {typed}
"""
    container = server(render_file(text))
    assert (env(container), container["args"]) == ({"A": typed, "B": typed}, [typed])


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("    replicas: 2\n", "    replicas: 2\n    replicas: 3\n", 10, "duplicate key, first on line 9"),
        ("    replicas: 2", "\treplicas: 2", 9, "indent with spaces"),
        ("    replicas: 2", "  \xa0\xa0replicas: 2", 9, "no-break space"),
        ("requests: {cpu: 500m, memory: 1Gi}", "requests: {memory: 16GB}", 16, "16Gi (powers of 1024) or 16G"),
        ("requests: {cpu: 500m, memory: 1Gi}", "requests: {memory: 512m}", 16, "512Mi"),
        ("requests: {cpu: 500m, memory: 1Gi}", "requests: {memory: 512}", 16, "means bytes"),
        ("requests: {cpu: 500m, memory: 1Gi}", "requests: {gpu: 1}", 16, "nvidia.com/gpu"),
        ("requests: {cpu: 500m, memory: 1Gi}", "requests: {nvidia.com/gpu: 0.5}", 16, "whole"),
        ("name: demo", "name:\xa0demo", 4, "no-break space"),
        ("replicas: 2", "replcas: 2", 9, "did you mean replicas?"),
        ("    replicas: 2", "  replicas: 2\n  decodeDeployment:", 9, "move it under spec.deployment"),
        ("modelUri", "storageUri", 7, "did you mean modelUri?"),
        ("replicas: 2", "replicas: two", 9, "whole number"),
        ("replicas: 2", "replicas: true", 9, "whole number"),
        ("replicas: 2", "replicas: 1,000", 9, "whole number"),
        ("replicas: 2", "replicas: 010", 9, "octal"),
        ("replicas: 2", "replicas: -1", 9, "between 0 and"),
        ("replicas: 2", "replicas: *count", 9, "&count"),
        ("replicas: 2", "replicas: !!python/name:os.getcwd 2", 9, "tag"),
        ("replicas: 2", "replicas: 2\n    autoscaling: {maxReplicas: 3}", 9, "together with autoscaling"),
        ('"1.10"', "\u201c1.10\u201d", 12, "curly quotes"),
        ('"1.10"', '"a\\0b"', 12, "NUL"),
        ('"1.10"', "a\x07", 12, "U+0007"),
        ('"😀"', '"open', 14, "close the quote"),
        ("MOOD", "VERSION", 13, "listed twice"),
        ("tensorflow-serving", "torchserv", 6, "did you mean torchserve?"),
        ("pvc://store/café", "/models/a", 7, "pvc://"),
        ("pvc://store/café", "https://me:pw@example.com/a", 7, "modelSecret"),
        ("pvc://store/café", "pvc://store/../other", 7, "'..'"),
        ("name: demo", "name: My_Model", 4, "lower-case"),
        ("name: demo", "name: 7b", 4, "digit"),
        ("kind: ModelServiceConfig", "kind: Deployment", 2, "ModelServiceConfig or ModelServicePreset"),
        ("  deployment:", "  decodeDeployment: {}\n  deployment:", 9, "cannot be set beside"),
        ("  deployment:", "  drift: {ignore: [{path: spec}]}\n  deployment:", 8, "identity or selector"),
        ("  deployment:", "  drift: {ignore: [{path: 'spec..a'}]}\n  deployment:", 8, "character 5"),
    ],
)
def test_what_is_wrong_or_ambiguous_gets_its_line_and_a_remedy(old, new, line, words):
    problems = problems_of(read_documents, CLEAN.replace(old, new))
    assert [(each.line, words in each.message) for each in problems if words in each.message] == [(line, True)], (
        problems
    )


def test_all_errors_of_all_documents_come_at_once():
    several = CLEAN.replace("replicas: 2", "replicas: x\n    image: a\n    image: b").replace(
        "500m, memory: 1Gi", "y, memory: z", 1
    )
    problems = problems_of(read_documents, f"a: [\n---\n{several}---\n{CLEAN}---\n{CLEAN}")
    assert [(each.document, each.field) for each in problems] == [
        (1, None),
        (2, "spec.deployment.replicas"),
        (2, "spec.deployment.image"),
        (2, "spec.deployment.resources.requests.cpu"),
        (2, "spec.deployment.resources.requests.memory"),
        (4, "metadata.name"),
    ]


@pytest.mark.parametrize("source", ["", "# nothing\n---\n", b"", "[]", "just words", CLEAN.encode("cp1252", "replace")])
def test_a_file_with_nothing_readable_is_refused_with_a_line(source):
    assert problems_of(read_documents, source)[0].line


def laughs(levels):
    lines = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(levels)]
    return "".join(lines) + text_of({})


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: "#" * (MAX_BYTES + 1), "4 MiB"),
        (lambda: b"#" * (MAX_BYTES + 1), "4 MiB"),
        (lambda: "[" * 100_000, f"{MAX_DEPTH} deep"),
        (lambda: "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(50)), f"{MAX_DEPTH} deep"),
        (lambda: f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 400}]", "a document may hold"),
        (lambda: f"a: [{'x, ' * 501}]", "500 entries"),
        (lambda: laughs(12), "a document may hold"),
        (lambda: "---\n".join([laughs(4)] * 100), "a file may hold"),
        (lambda: "a: b\n---\n" * (MAX_DOCUMENTS + 1), f"{MAX_DOCUMENTS} documents"),
        (lambda: "[" + "{}," * MAX_DOCUMENTS + "{}]", f"{MAX_DOCUMENTS} documents"),
    ],
)
def test_a_file_past_a_limit_is_refused(build, words):
    with pytest.raises(InvalidInput, match=words) as refusal:
        read_documents(build())
    assert refusal.value.code == "too_large"


def test_a_file_of_a_thousand_services_is_within_the_limits():
    documents = read_documents("---\n".join(CLEAN.replace("demo", f"demo-{n}") for n in range(1000)))
    assert [each.index for each in documents] == list(range(1, 1001))


def test_a_stray_comma_is_read_with_a_warning():
    (document,) = read_documents(CLEAN.replace("replicas: 2", "replicas: 2,"))
    (warning,) = document.warnings
    assert (document.spec["deployment"]["replicas"], warning.line, warning.field) == (2, 9, "spec.deployment.replicas")


def test_the_llm_d_proposal_is_accepted_byte_for_byte():
    result = render_file(outside_data("proposal.yaml").read_bytes())
    assert [each.name for each in result.workloads] == ["cfg-prefill", "cfg-decode"]
    assert [each.line for each in result.warnings if "comma" in each.message] == [8]


def test_written_yaml_puts_identity_first_whatever_the_stored_order():
    value = {"data": {"file": "a\nb\n"}, "metadata": {"labels": {}, "name": "x"}, "kind": "K", "apiVersion": "v1"}
    assert (
        dump_yaml(value)
        == "apiVersion: v1\nkind: K\nmetadata:\n  name: x\n  labels: {}\ndata:\n  file: |\n    a\n    b\n"
    )


@pytest.mark.parametrize(
    "text", ["no", "on", "y", "N", "1e3", "0o17", "089", "1:30", "1.10", "null", "~", "2026-01-02"]
)
def test_written_yaml_quotes_text_that_some_reader_would_take_for_something_else(text):
    assert dump_yaml([text]) == f"- '{text}'\n"
