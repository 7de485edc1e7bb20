"""Decides how to answer an event. Most need no answer, which is known before notes are opened."""

from collections.abc import Sequence

from daimon_ls import settings
from daimon_ls.hook.events import Event

Answer = tuple[Sequence[str | None], str | None]  # texts for the model, and a line for the person


def respond(event: Event) -> Answer:
    loaded = settings.load()
    if loaded.disabled:
        return [], None
    if event.kind != "prompt":
        return _in_session(loaded, event)
    if not event.is_subagent:  # whose prompts another agent writes
        from daimon_ls.hook.prompt import on_prompt

        on_prompt(loaded, event.folders, event.prompt)
    return [], None


def _in_session(loaded: settings.Settings, event: Event) -> Answer:
    from daimon_ls.hook import corrections
    from daimon_ls.memory.change import files_with_notes
    from daimon_ls.memory.change.sessions import Session

    session = Session(loaded, event.session)
    if event.forgets:
        session.forget()
    if event.kind == "compaction":
        return [], None
    corrected = corrections.since_given(loaded, session)
    if event.kind == "start":
        from daimon_ls.hook import inbox, start

        notes = start.at_start(loaded, event.folders, session)
        lines, for_person = inbox.at_start(loaded, event, session)
        return [*lines, *corrected, notes], for_person
    with files_with_notes.files_that_may_have_notes(loaded, event.folders, event.touches) as wanted:
        if not wanted or session.is_repeat(event.call, str(event.touches)):
            return corrected, None
        from daimon_ls.hook import tell

        return [*corrected, tell.after_tool(loaded, wanted, session, event.host)], None
