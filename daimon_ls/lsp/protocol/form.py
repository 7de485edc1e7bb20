"""What the user is asked to type, and what they typed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from daimon_ls.model.notes import Json


class Typed(NamedTuple):
    text: str
    because: str | None = None  # None where it was not asked for
    private: bool = False


@dataclass(frozen=True)
class Form:
    title: str
    about: str
    value: str = ""
    readers: str | None = None  # who will read it; set only for a note, which may be long
    because: str | None = None  # what the reason starts as; None asks for none
    private: bool | None = None  # None if the user has no choice
    target: Json | None = None  # the code that it is about, as `{uri, line}`

    def as_json(self) -> Json:
        prompt = " ".join(filter(None, [self.readers, self.about]))
        asked: Json = {"title": self.title, "prompt": prompt}
        asked |= {"value": self.value} if self.value else {}
        if self.readers:
            fields = ("readers", "about", "because", "private", "target")
            asked["note"] = {name: getattr(self, name) for name in fields}
        return asked

    def filled(self, text: object, because: object = None, private: object = None) -> Typed | None:
        """Return what was typed, or None if it is blank. A client may send only the text."""
        if not (isinstance(text, str) and text.strip()):
            return None
        reason = because.strip() if isinstance(because, str) and self.because is not None else None
        is_private = self.private if private is None else private is True
        return Typed(text.strip(), reason, self.private is not None and bool(is_private))

    def holding(self, typed: Typed) -> "Form":
        """Return the form with what was typed filled in, so that asking again loses nothing."""
        return replace(
            self,
            value=typed.text,
            because=self.because if typed.because is None else typed.because,
            private=None if self.private is None else typed.private,
        )
