"""What keeps each project's notes on this machine."""

from daimon_ls.lsp.render import messages
from daimon_ls.lsp.render.messages import Obstacle
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams import sharing
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import capital


def for_new_notes(memory: Memory) -> Obstacle | None:
    return messages.OBSTACLES[why] if (why := sharing.why_not(memory)) else None


def obstacle(memory: Memory) -> Obstacle | None:
    """Return why new notes are not shared, or else what the team has yet to get."""
    if found := for_new_notes(memory):
        return found
    if team := sharing.team_with_uncommitted_list(memory):
        return messages.uncommitted_list(team)
    count = sharing.held_back(memory)
    return messages.held_back(count) if count else None


def as_json(project: Checkout, found: Obstacle) -> Json:
    texts = {"label": found.label, "message": f"{capital(found.reason)}."}
    return {"project": project.root.name, **texts, "offer": found.remedy.as_json(project.uri(""))}
