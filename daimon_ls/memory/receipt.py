"""What the user is told after a write."""

from dataclasses import dataclass, field
from pathlib import Path

from daimon_ls.model.notes import Json


@dataclass
class Receipt:
    """Of a checkpoint. `item_id` is set when it records one note."""

    session_id: str
    path: Path
    item_id: str | None = None
    kind: str | None = None
    sidecars: list[str] = field(default_factory=list)
    held_because: str | None = None
    redactions: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # sidecars that could not be written

    def lines(self) -> list[str]:
        noted = f"recorded {self.kind} {self.item_id}"
        lines = [noted if self.item_id else f"wrote checkpoint: {self.path}"]
        if self.redactions:
            counts = ", ".join(f"{count} {kind}" for kind, count in self.redactions.items())
            lines.append(f"redacted: {counts}")
        if self.sidecars:
            lines.append(f"shared with the team through {', '.join(self.sidecars)}")
        if self.held_because:
            lines.append(f"kept on this machine: {self.held_because}")
        return lines

    @property
    def message(self) -> str:
        return "; ".join([*self.lines(), *self.notices, *self.failures])

    def as_json(self) -> Json:
        return {**vars(self), "path": str(self.path)}


@dataclass
class Outcome:
    """Of any other change. Its lines never hold a note's text."""

    item_id: str | None
    lines: list[str]
    details: Json = field(default_factory=dict)

    @property
    def message(self) -> str:
        return "; ".join(self.lines)

    def as_json(self) -> Json:
        return {"item_id": self.item_id, **self.details, "message": self.message}
