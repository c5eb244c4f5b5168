"""The JSON of a call, checked as it is taken apart."""

from typing import TypeVar

import regex

from ocrtrain.errors import UsageError
from ocrtrain.pages.folder import Entry, Status
from ocrtrain.review.views import Search

Kind = TypeVar("Kind")


class Request:
    def __init__(self, json: object) -> None:
        self._fields = json if isinstance(json, dict) else {}

    def field(self, key: str, kind: type[Kind]) -> Kind:
        if not isinstance(value := self._fields.get(key), kind):
            raise UsageError(f"The request needs {key!r} to be a {kind.__name__}. Reload the page.")
        return value

    def text(self, key: str) -> str:
        """JavaScript's strings can hold half of a surrogate pair, which no file can."""
        return regex.sub(r"\p{Cs}", "\ufffd", self.field(key, str))

    def search(self) -> Search:
        return Search(self.text("text"), self.field("wholeWords", bool))

    def entry(self, key: str) -> Entry:
        inner = Request(self.field(key, dict))
        if (status := inner.field("status", str)) not in list(Status):
            raise UsageError(f"{status!r} is no status of a line. Reload the page.")
        if status == Status.DRAFT and inner._fields.get("text") is None:
            return Entry(Status.DRAFT, None)
        return Entry(Status(status), inner.text("text"))
