"""What `-f` reads, and what it refuses before any request."""

import random

import pytest

from controlplane.cli.remote.files import bundle_of
from controlplane.domain.documents import MAX_BYTES, read_documents
from controlplane.domain.documents.bundle import Bundle
from tests.support.documents import service


def test_a_document_keeps_its_text_and_its_line_among_any_others():
    chance = random.Random(1)
    heads = [
        "",
        "\n\n",
        "---\n",
        "# About it.\n",
        "# Licence.\n---\n",
        "%YAML 1.2\n---\n",
        "---\n---\n",
        "--- # One.\n",
    ]
    tails = ["", "\n", "# The end.\n", "...\n", "---\n", "---\n# Nothing.\n"]
    bundle, alone = Bundle(), []
    for number in range(80):
        bodies = [service(f"s{number}-{each}").removeprefix("---\n") for each in range(chance.randint(1, 2))]
        text = chance.choice(heads) + "---\n".join(bodies) + chance.choice(tails)
        data = text.replace("\n", chance.choice(["\n", "\r\n"])).encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert bundle.add(str(number), data) == len(bodies)
        alone += [(each.text, f"{number}:{each.problem('', 'spec.runtime').line}") for each in read_documents(data)]
    together = read_documents(bundle.manifest)
    assert [(each.text, bundle.place_of(each.problem("", "spec.runtime").line)) for each in together] == alone


def test_linked_folders_are_read_once(write, tmp_path):
    write("elsewhere/a.yaml", service("a"))
    folder = write("models/b.yaml", service("b")).parent
    (folder / "link").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder)
    assert [each.name for each in read_documents(bundle_of([str(folder)]).manifest)] == ["b", "a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-f good.yaml missing.yaml", "missing.yaml: cannot be read"),
        ("-f good.yaml empty.yaml", "empty.yaml: there is no document"),
        ("-f good.yaml notes", "notes: there is no document in any file that ends in .yaml"),
        ("-f good.yaml dangling", "dangling/gone.yaml: cannot be read"),
        ("-f unmounted", "unmounted/team: cannot be read"),
        ("-f good.yaml latin.yaml", "latin.yaml:2: byte 0xe9 is not valid UTF-8"),
        ("-f half.yaml other-half.yaml", "other-half.yaml: with this file, the documents pass the limit of 4 MiB"),
        ("-f good.yaml --prune", "Add --set NAME"),
    ],
)
def test_nothing_is_sent_if_any_part_is_missing(run, write, scripted, tmp_path, options, message):
    server = scripted({})
    write("good.yaml", service())
    write("empty.yaml", "")
    write("notes/todo.txt", "Write models.")
    write("latin.yaml", "a: b\n# caf\xe9\n".encode("latin-1"))
    write("dangling/a.yaml", service("a")).with_name("gone.yaml").symlink_to(tmp_path / "nowhere")
    write("unmounted/a.yaml", service("a")).with_name("team").symlink_to(tmp_path / "nowhere")
    for name in ("half.yaml", "other-half.yaml"):
        write(name, f"a: {'x' * (MAX_BYTES // 2)}\n")
    done = run(f"apply -c staging {options}")
    assert (done.code, server.seen) == (2, [])
    assert message in done.err
