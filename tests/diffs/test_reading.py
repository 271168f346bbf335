"""Diffs as people read them: nothing is lost, nothing that matters is folded, and no input takes long."""

import difflib
import random

import pytest
from django.template import Context, Template

from controlplane.domain.diffs.matching import Effort, Matcher
from controlplane.domain.diffs.reading import Fold, Hunk, read_diff
from controlplane.domain.diffs.writing import lines_of, objects_diff, text_diff
from controlplane.domain.documents import read_documents
from controlplane.domain.render import render
from controlplane.domain.rendering import Place
from tests.support.documents import service

WORDS = ["a", "b:", "- ", "  ", "--", "++ ", "@@ -1 +1 @@", "name: x", "v1.2", "=", "é", "שלום", "\u2028", "<i>", "|"]


def objects(**spec):
    return list(render(read_documents(service(**spec))[0], Place()).objects)


def files_between(before, after):
    return {file.title: file for file in read_diff(objects_diff(before, after), after)}


def changed_in(file, kind=Hunk):
    lines = (line for part in file.parts if isinstance(part, kind) for line in part.lines)
    return [line.sign + line.text.strip() for line in lines if line.sign != " "]


def marked(before, after):
    (file,) = read_diff(text_diff(before, after, "a/x", "b/x"), after)
    return [list(filter(None, line.pieces[1::2])) for part in file.parts for line in part.lines if line.sign != " "]


def random_texts(seed):
    draw = random.Random(seed)

    def line():
        return "".join(draw.choices(WORDS, k=draw.randrange(6)))

    def edited(text):
        cut = draw.randint(0, len(text))
        return draw.choice([[], [text, line()], [text[:cut] + line() + text[cut + draw.randrange(3) :]]])

    before = [line() for _ in range(draw.randrange(60))]
    after = [new for old in before for new in (edited(old) if draw.random() < 0.15 else [old])]
    after += [line() for _ in range(draw.choice([0, 0, 2]))]
    return ("".join(f"{each}\n" for each in side) for side in (before, after))


def sides_of(file):
    lines = [line for part in file.parts for line in part.lines]
    return ["".join("".join(each.pieces or each.text) + "\n" for each in lines if each.sign != gone) for gone in "+-"]


def test_the_marked_pieces_and_the_folds_rebuild_both_sides():
    for seed in range(600):
        before, after = random_texts(seed)
        unified = text_diff(before, after, "a/x", "b/x")
        assert unified == "".join(
            f"{line}\n" for line in difflib.unified_diff(lines_of(before), lines_of(after), "a/x", "b/x", lineterm="")
        ), seed
        for whole, bare in zip(read_diff(unified, after), read_diff(unified), strict=True):
            assert sides_of(whole) == [before, after], seed
            assert changed_in(whole) == changed_in(bare), seed
            assert not changed_in(whole, Fold), seed


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("image: vllm:v0.31.0", "image: vllm:v0.32.1", [["v0.31.0"], ["v0.32.1"]]),
        ("- --b=2", "- --new=0\n- --b=3\n- --c=4", [["2"], [], ["3"], []]),
        ("say: one two end", "say: three four end", [["one two"], ["three four"]]),
        ("alpha: one", "beta: two", [[], []]),
    ],
)
def test_only_the_words_that_changed_are_marked(before, after, expected):
    assert marked(before, after) == expected


def test_each_hunk_says_where_it_is_and_the_rest_is_folded():
    after = objects(deployment={"image": "tensorflow/serving:2.21.0", "replicas": 3})
    file = files_between(objects(), after)["Deployment/resnet"]
    assert [type(part) for part in file.parts] == [Fold, Hunk, Fold, Hunk, Fold]
    assert [part.where for part in file.parts[1::2]] == ["spec", "spec.template.spec.containers[server]"]


def test_a_member_is_known_by_its_name_wherever_that_stands():
    before = "env:\n  - value: a\n    name: LEVEL\n"
    (file,) = read_diff(text_diff(before, after := before.replace(": a", ": b"), "a/x", "b/x"), after)
    assert file.parts[0].where == "env[LEVEL]"


def test_a_text_that_is_not_the_diffs_own_fills_no_fold():
    before = "".join(f"key{number}: 1\n" for number in range(20))
    (file,) = read_diff(text_diff(before, before.replace("key9: 1", "key9: 2"), "a/x", "b/x"), "other: text\n")
    assert file.parts[0] == Fold([], 6)
    assert changed_in(file) == ["-key9: 1", "+key9: 2"]


def test_a_renamed_config_map_reads_as_an_edit_of_its_file():
    files = files_between(objects(), objects(monitoring={"path": "/other"}))
    config, deployment = files["ConfigMap/resnet-config"], files["Deployment/resnet"]
    assert (config.note, changed_in(config)[1]) == ("", '+path: "/other"')
    assert [part.where for part in config.parts if isinstance(part, Hunk)] == ['data["monitoring.config"]']
    for file in (config, deployment):
        assert "resnet-config-" not in str(changed_in(file))
        assert [line[:21] for line in changed_in(file, Fold)] == ["-name: resnet-config-", "+name: resnet-config-"]


def test_a_new_objects_own_labels_are_folded_but_not_those_that_select_pods():
    file = files_between([], objects())["Service/resnet"]
    own = ["+modelward.dev/role: server", "+modelward.dev/service: resnet"]
    assert (file.note, changed_in(file, Fold), changed_in(file)[-2:]) == ("new", ["+labels:", *own], own)


def test_kserves_stamp_is_folded_and_its_config_file_is_not():
    (file,) = files_between(objects(target="kserve"), objects(target="kserve", monitoring={"path": "/x"})).values()
    assert [line.partition(":")[0][1:] for line in changed_in(file, Fold)] == ["modelward.dev/template"] * 2
    assert '+path: "/x"' in changed_in(file)


def test_what_only_looks_like_noise_is_shown():
    def disguised(mark):
        name = f"resnet-config-{mark * 10}"
        data = {"annotations": f"modelward.dev/template: {mark * 10}\nend\n", "name": name}
        volumes = [{"name": "theirs", "configMap": {"name": f"theirs-config-{mark * 10}"}}]
        return [
            {"kind": "ConfigMap", "metadata": {"name": name}, "data": data},
            {"kind": "Pod", "metadata": {"name": "x"}, "spec": {"volumes": volumes, "env": [{"name": name}]}},
        ]

    config, pod = files_between(disguised("a"), disguised("b")).values()
    assert [len(changed_in(config)), len(changed_in(pod)), len(changed_in(pod, Fold))] == [4, 4, 0]


def test_matching_stops_when_its_effort_is_spent():
    effort = Effort(10_000)
    opcodes = Matcher(list("ab" * 90), list("a" * 180), effort).get_opcodes()
    assert -20_000 < effort.left <= 0
    assert opcodes[-1][0] == "replace"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: " + "x y " * 200_000, "a: " + "y x z" * 200_000),
        ("\n".join(f"k{n}: 1\nv{n}: 1" for n in range(5000)), "\n".join(f"k{n}: 1\nv{n}: 2" for n in range(5000))),
        ("a: " + "[" * 100_000, "a: " + "{" * 100_000),
        ("a: &a [1]\n" + "b: [*a, *a]\n" * 3000, "\x00\n"),
    ],
    ids=["long lines", "every second line", "deep", "aliases"],
)
def test_hostile_input_still_gives_a_true_diff(before, after):
    before, after = (text.removesuffix("\n") + "\n" for text in (before, after))
    unified = text_diff(before, after, "a/x", "b/x")
    assert sides_of(read_diff(unified, after)[0]) == [before, after]


def test_markup_stays_text_and_what_is_invisible_is_named():
    after = "a: <script>\u202e\U000e0041</script>\n"
    context = Context({"text": text_diff("a: <b>\n", after, "a/<i>", "b/<i>"), "after": after})
    page = Template("{% load diffs %}{% diff text after %}").render(context)
    assert not any(each in page for each in ("<script", "<i>", "\u202e"))
    assert "<del>b</del>" in page
    assert "<mark>U+202E</mark><mark>U+E0041</mark>" in page
