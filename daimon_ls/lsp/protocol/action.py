"""An action that the user can take next. The protocol calls it an offer."""

from typing import NamedTuple

from daimon_ls.model.notes import Json


class Action(NamedTuple):
    name: str  # stable, for a client's menus and keys
    title: str
    command: str  # without `daimon.`
    arguments: Json
    needs_selection: bool = False
    description: str = ""  # shown beside the title in a picker

    def as_json(self, uri: str | None) -> Json:
        """Return the action as a client gets it. `uri` says which project it is about."""
        sent = {"name": self.name, "title": self.title, "command": f"daimon.{self.command}"}
        if self.description:
            sent["description"] = self.description
        arguments = {"arguments": {"uri": uri, **self.arguments}}
        return sent | arguments | ({"needsSelection": True} if self.needs_selection else {})
