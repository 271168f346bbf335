"""Command-line flags, grouped with their values so that one layer can replace another's however they are spelt."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from controlplane.domain.json_types import JsonObject

_END_OF_NAME = re.compile(r"[=\s]")
_FLAG = re.compile(r"--?[A-Za-z][^\s=]*")
_BARE = "--{}"


@dataclass(frozen=True)
class Flag:
    name: str  # normalised: no leading dashes, no underscores, no alias
    words: tuple[str, ...]  # as written, values included
    index: int  # of its first word

    @property
    def positional(self) -> bool:
        return not _FLAG.match(self.words[0])

    @property
    def value(self) -> str | None:
        if self.positional:
            return self.words[0]
        _, equals, value = self.words[0].partition("=")
        return value if equals else next(iter(self.words[1:]), None)


@dataclass(frozen=True)
class FlagStyle:
    """How one program reads its flags."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    positional: str = ""  # the flag that the words before the first flag stand for
    joined: bool = True  # whether it understands --flag=value
    underscores: bool = False
    false: str | None = None  # how it switches a flag off, such as "--no-{}"; None leaves the flag out
    true: str = _BARE
    lists_follow: bool = False  # whether several values follow one flag, or each repeats it

    def name_of(self, word: str) -> str:
        name = _END_OF_NAME.split(word, 1)[0].lstrip("-").replace("_", "-").removeprefix("no-")
        return self.aliases.get(name, name)

    def parse(self, words: Sequence[str]) -> list[Flag]:
        starts = [index for index, word in enumerate(words) if index == 0 or _FLAG.match(word)]
        return [
            Flag(
                self.name_of(words[start]) if _FLAG.match(words[start]) else self.positional,
                (*words[start:end],),
                start,
            )
            for start, end in zip(starts, [*starts[1:], len(words)], strict=False)
        ]

    def find(self, words: Sequence[str], name: str) -> Flag | None:
        """The last occurrence, which is the one that programs obey."""
        wanted = self.name_of(name)
        return next((flag for flag in reversed(self.parse(words)) if flag.name == wanted), None)

    def without(self, words: Sequence[str], names: Iterable[str]) -> list[str]:
        dropped = {self.name_of(name) for name in names}
        return [word for flag in self.parse(words) if flag.name not in dropped for word in flag.words]

    def merge(self, earlier: Sequence[str], later: Sequence[str]) -> list[str]:
        added = self.parse(later)
        replaced = {flag.name for flag in added}
        flags = [flag for flag in self.parse(earlier) if flag.name not in replaced] + added
        # After a flag, a positional word would be read as that flag's value.
        return [word for flag in sorted(flags, key=lambda flag: not flag.positional) for word in flag.words]

    def spell(self, name: str, value: object) -> list[str]:
        """The words that give the program this value as it is, with no variable expanded."""
        name = name.lstrip("-").replace(*(("-", "_") if self.underscores else ("_", "-")))
        if isinstance(value, bool):
            # A flag that itself switches something off has no negation.
            form = self.true if value else None if name.startswith("disable-") and self.true == _BARE else self.false
            return [form.format(name)] if form else []
        if isinstance(value, list) and self.lists_follow and value:
            return [f"--{name}", *(literal(setting_text(each)) for each in value)]
        if isinstance(value, list):
            return [word for each in value for word in self.spell(name, each)]
        text = literal(setting_text(value))
        return [f"--{name}={text}"] if self.joined else [f"--{name}", text]

    def spell_all(self, settings: JsonObject) -> JsonObject:
        """Settings as a role's `args`. One that is switched off by omission also removes an inherited flag."""
        args, removed = [], []
        for name, value in sorted(settings.items()):
            spelt = self.spell(name, value)
            args += spelt
            removed += [] if spelt else [name]
        return {"args": args, "remove": {"args": removed}}

    def separate(self, words: Sequence[str]) -> list[str]:
        """Splits `--flag=value` in two for a program that would refuse it."""
        if self.joined:
            return list(words)
        return [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]


def literal(text: str) -> str:
    """Escapes text for `args` or `env`, where Kubernetes expands `$(NAME)` and reads `$$` as `$`."""
    return re.sub(r"\$(?=[$(])", "$$", text)


def setting_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, separators=(",", ":"))
