"""The errors that users see. Each entry point translates them once: to JSON, a page or an exit code."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from controlplane.domain.plain_text import storable


@dataclass(frozen=True)
class Problem:
    """One fault or warning, placed as exactly as is known. `document` and `line` count from 1."""

    message: str
    field: str | None = None
    line: int | None = None
    document: int | None = None

    def __str__(self) -> str:
        place = [f"line {self.line}"] if self.line else []
        return ": ".join([*place, *filter(None, [self.field]), self.message])


class ModelwardError(Exception):
    """`code` is stable, for programs. `detail` names the cause and the remedy, for people."""

    code = "error"
    status = 500

    def __init__(self, detail: str, *, code: str | None = None, problems: Iterable[Problem] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code
        self.problems = tuple(problems)

    def to_json(self) -> dict[str, object]:
        """An error may quote input that is no valid text, which must not break the answer or its storage."""
        errors = [
            {key: storable(value) if isinstance(value, str) else value for key, value in asdict(problem).items()}
            for problem in self.problems
        ]
        return {"code": self.code, "detail": storable(self.detail), "errors": errors}


class InvalidInput(ModelwardError):
    code = "invalid"
    status = 400

    @classmethod
    def of(cls, problems: Iterable[Problem], *, code: str | None = None) -> "InvalidInput":
        found = tuple(dict.fromkeys(problems))
        more = f" (and {len(found) - 1} more)" if len(found) > 1 else ""
        return cls(f"{found[0]}{more}", code=code, problems=found)

    @classmethod
    def at(cls, field: str, message: str) -> "InvalidInput":
        return cls.of([Problem(message, field)])


class Forbidden(ModelwardError):
    code = "forbidden"
    status = 403


class NotFound(ModelwardError):
    """Also raised for what exists but is hidden, so that names cannot be probed."""

    code = "not_found"
    status = 404

    def __init__(self, detail: str = "Not found.") -> None:
        super().__init__(detail)


class Conflict(ModelwardError):
    code = "conflict"
    status = 409


class Unavailable(ModelwardError):
    """Something that Modelward depends on did not answer. Trying again later may work."""

    code = "unavailable"
    status = 503
