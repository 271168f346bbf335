"""`render` and `schema`, and the files that are generated from the schema."""

import io
import json

import jsonschema
import pytest
import yaml

from controlplane.cli.main import main
from controlplane.domain.spec.publishing import json_schema
from tests.language.catalogue import BUILT_IN, EXTENDED
from tests.language.writing import EXAMPLES, ROOT, spec_for, text_of


@pytest.fixture
def command(capsys, monkeypatch):
    def run(*words, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main([str(word) for word in words]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_each_example_renders_cleanly_and_alike_in_both_forms(command, example):
    code, as_yaml, warnings = command("render", example)
    assert (code, warnings) == (0, "")
    listed = json.loads(command("render", example, "-o", "json")[1])
    assert listed == {"apiVersion": "v1", "kind": "List", "items": list(yaml.safe_load_all(as_yaml))}


def test_the_place_comes_from_the_options(command):
    text = text_of(spec_for("triton", overrides=[{"environment": "live", "spec": {"deployment": {"replicas": 6}}}]))
    _, output, _ = command("render", "-", "--environment=live", "--namespace=models", "--scrape=podmonitor", stdin=text)
    deployment, *_, monitor = yaml.safe_load_all(output)
    assert (deployment["spec"]["replicas"], deployment["metadata"]["namespace"]) == (6, "models")
    assert monitor["kind"] == "PodMonitor"


def test_bad_input_exits_2_with_every_problem_and_prints_no_objects(command, tmp_path):
    file = tmp_path / "bad.yaml"
    file.write_text(
        "---\n".join([text_of({}, "a"), text_of(spec_for("triton"), "b"), text_of({"preset": "gone"}, "c")])
    )
    code, output, errors = command("render", file)
    assert (code, output) == (2, "")
    assert [line.split(": ")[:2] for line in errors.splitlines()] == [
        [f"{file}:5", "spec.runtime"],
        [f"{file}:20", "spec.preset"],
    ]


def test_a_missing_file_exits_2(command, tmp_path):
    code, _, errors = command("render", tmp_path / "absent.yaml")
    assert (code, "absent.yaml: cannot be read" in errors) == (2, True)


def test_warnings_go_to_standard_error(command):
    code, output, errors = command("render", "-", stdin=text_of(spec_for("vllm")))
    assert (code, errors.startswith("<stdin>:5: warning: "), "warning" in output) == (0, True, False)


def test_a_credential_in_plain_text_gets_a_warning(command):
    text = text_of(spec_for("triton", deployment={"env": [{"name": "HF_TOKEN", "value": "s3cr3t-v4lue"}]}))
    code, _, errors = command("render", "-", stdin=text)
    assert (code, "secretKeyRef" in errors, "s3cr3t" in errors) == (0, True, False)


def test_two_services_may_not_render_the_same_object(command):
    text = text_of({"decodeDeployment": {}}, "chat") + "---\n" + text_of(spec_for("triton"), "chat-decode")
    code, _, errors = command("render", "-", stdin=text)
    assert (code, "also has the Deployment chat-decode" in errors) == (2, True)


@pytest.mark.parametrize(("form", "file"), [("json", "modelward.schema.json"), ("markdown", "reference.md")])
def test_the_generated_docs_are_current(command, form, file):
    published = (ROOT / "docs" / file).read_text()
    assert command("schema", "-o", form)[1] == published, f"run: ./run schema -o {form} > docs/{file}"


def test_the_json_schema_takes_what_modelward_takes_and_catches_a_typo():
    jsonschema.Draft202012Validator.check_schema(json_schema())
    validator = jsonschema.Draft202012Validator(json_schema())
    for text in (*(path.read_text() for path in EXAMPLES), *map(text_of, (BUILT_IN | EXTENDED).values())):
        for document in yaml.safe_load_all(text):
            validator.validate(document)
    assert not validator.is_valid(yaml.safe_load(text_of({"deployment": {"replcas": 1}})))
