"""Decides how to answer an event. Most need no answer, which is known before notes are opened."""

from daimon_ls import settings
from daimon_ls.hook.events import Event
from daimon_ls.memory.change import files_with_notes
from daimon_ls.memory.change.sessions import Session


def respond(event: Event) -> str | None:
    """Return the text to give to the agent's model, if any."""
    loaded = settings.load()
    if loaded.disabled:
        return None
    session = Session(loaded, event.session)
    if event.forgets:
        session.forget()
    if event.kind == "start":
        from daimon_ls.hook import start

        return start.at_start(loaded, event.folders, session)
    if event.kind == "compaction":
        return None
    with files_with_notes.files_that_may_have_notes(loaded, event.folders, event.touches) as wanted:
        if not wanted or session.is_repeat(event.call, str(event.touches)):
            return None
        from daimon_ls.hook import tell

        return tell.after_tool(loaded, wanted, session)
