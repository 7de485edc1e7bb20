"""The team at a glance, and what is new in it."""

from daimon_ls.lsp.commands import sections
from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.note_json import for_client
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import file_notes, overview
from daimon_ls.memory.teams.summary import has_team
from daimon_ls.model.briefs import PersonBrief, act_json
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.times import age


def _as_json(memory: Memory, project: Checkout) -> Json:
    found = overview.overview(memory)

    def entry(note: Note) -> Json:
        return {**for_client(project, note), "new": found.is_new(note)}

    def person(block: PersonBrief) -> Json:
        topic = block.topic and entry(block.topic)
        decisions = [entry(note) for note in block.notes if note.kind == "decision"]
        questions = [entry(note) for note in block.notes if note.kind == "question"]
        return {
            "author": block.author,
            "own": block.own,
            "age": age(block.updated),
            "new": sum(note["new"] for note in (topic, *decisions, *questions) if note),
            "topic": topic,
            "decisions": decisions,
            "questions": questions,
            "more": block.more + len(block.notes) - len(decisions) - len(questions),
        }

    people = [person(block) for block in found.people]
    return {
        "project": found.project,
        "joined": has_team(memory.settings),
        "new": sum(one["new"] for one in people),
        "forYou": [act_json(act) for act in found.for_you],
        "lost": [entry(note) for note in file_notes.lost_notes(memory)],
        "people": people,
        "documents": project.documents and project.documents._asdict(),
    }


async def team(call: Call) -> Json:
    return await call.project.read(_as_json, call.project)


async def view(call: Call) -> Json:
    """Return the Team view. With `rows: false`, return only what its badge needs."""
    project, unsaved = call.project, call.workspace.open_files(call.project)

    def answer(memory: Memory) -> Json:
        found = overview.overview(memory)
        rows = sections.Sections(memory, project, found, unsaved)
        listed = rows.all() if call.flag("rows", True) else []
        return {"project": found.project, "new": rows.count_new(), "rows": listed}

    # It runs git, and reads the code of every standing note.
    return await project.read_on(project.pools.waiting, answer)


async def mark_seen(call: Call) -> Json:
    seen = await call.project.read(overview.mark_seen)
    call.project.for_you = 0
    call.workspace.syncer.refresh_status()
    call.editor.notify("daimon/changed", {})
    return {"seen": seen}
