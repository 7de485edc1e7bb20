"""The commands that only read: briefs, notes, pages and recall."""

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.note_json import as_thread, code_position, for_client
from daimon_ls.lsp.commands.reviewing import actions_on_page
from daimon_ls.lsp.protocol.documents import real_path
from daimon_ls.lsp.render import filters
from daimon_ls.lsp.render.actions import settling
from daimon_ls.lsp.session import page_contents, reports
from daimon_ls.lsp.session.pages import Page
from daimon_ls.memory.change import touched
from daimon_ls.memory.change.own_changes import own_changes
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import file_notes, lookup
from daimon_ls.memory.read import recall as searching
from daimon_ls.memory.read import review as reviewing
from daimon_ls.memory.read import show as showing
from daimon_ls.memory.read.pages import PageSpec
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json
from daimon_ls.model.search.query import parse, required_since

_RECALLED = 20
_OFFERED_FOLDERS = 5


async def open_page(call: Call, spec: PageSpec) -> Json:
    return show_page(call, await call.project.read(call.project.pages.write, spec))


def show_page(call: Call, written: Page) -> Json:
    if call.flag("show", True):
        call.editor.show(written.path)
        opened = call.workspace.documents.get(real_path(written.path.as_uri()) or written.path)
        is_old = opened and opened.text.split() != written.markdown.split()
        if is_old and not call.editor.can.prompts:  # our own clients read it again by themselves
            call.tell("This page has changed since you opened it. Reload it.")
    return {"uri": written.path.as_uri(), "markdown": written.markdown}


async def brief(call: Call) -> Json:
    spec = page_contents.brief(
        team=call.flag("team", True),
        everything=call.flag("all", False),
        authors=call.texts("authors"),
        standing=call.flag("standing", False),
        since=required_since(since) if (since := call.get("since", str)) else None,
    )
    return await open_page(call, spec)


async def show(call: Call) -> Json:
    found = await call.project.read(showing.show, call.target())
    spec = page_contents.whole_note(found.note)
    page = await open_page(call, spec)
    return {**found.as_json(), **for_client(call.project, found.note), **page}


async def review(call: Call) -> list[Json]:
    items = await call.project.read(reviewing.review, everything=call.flag("all", False))
    if call.flag("show", True):
        await open_page(call, page_contents.TO_REVIEW)

    def entry(item: reviewing.ToReview) -> Json:
        *others, note = (for_client(call.project, one, settling(item, one)) for one in item.notes)
        return {**item.as_json(), **note, "others": others}

    return list(map(entry, items))


def file_of(call: Call) -> str:
    """Return the path, from the top of its project, of the file that `uri` names."""
    path, project = real_path(call.get("uri", str) or ""), call.project
    if not path or path.is_dir() or not path.is_relative_to(project.root):
        raise BadInput(f"{call.name} needs ids, or the uri of a file in the project")
    return project.relative(path)


async def show_notes(call: Call) -> Json:
    if ids := call.texts("ids"):
        spec = page_contents.notes_by_id(await call.project.read(lookup.notes_by_id, ids), ids)
    elif call.flag("older", False):
        spec = page_contents.older_notes_on(file_of(call))
    else:
        spec = await call.project.read(
            page_contents.notes_on, file_of(call), call.number("line", 0)
        )
    return await open_page(call, spec)


async def threads(call: Call) -> list[Json]:
    """Return the notes with those ids, or those of a file or line, each with its replies."""
    project, ids, line = call.project, call.texts("ids"), call.number("line", 0)
    if ids:
        find = lookup.successors_by_id if call.flag("follow", False) else lookup.notes_by_id
        notes = await project.read(find, ids)
    elif line is None:
        notes = touched.distinct(await project.read(file_notes.notes_in, file_of(call)))
    else:
        notes = await project.read(file_notes.notes_at, file_of(call), line + 1)
    return [as_thread(project, note) for note in notes[: page_contents.MOST_NOTES]]


async def page(call: Call) -> Json | None:
    """Return one of our pages as it is now, for a client that draws it itself."""
    path = real_path(call.need("uri"))
    if not (path and (project := call.workspace.page_owner(path))):
        return None
    await reports.restore(project, call.workspace.settings, path.name)
    if not (found := await project.read(project.pages.read, path.name)):
        return None
    markdown, entries = found
    in_review = await actions_on_page(project, call.need("uri"))
    notes = [
        {"line": line, "note": for_client(project, note, in_review.get(note.identity, ()))}
        for line, note in entries.items()
    ]
    return {"title": path.stem, "markdown": markdown, "entries": notes}


async def note_at(call: Call) -> Json | None:
    """Return the note on a line of one of our pages."""
    found = await call.workspace.note_on_page(call.need("uri"), call.number("line", 0) or 0)
    if not found:
        return None
    in_review = await actions_on_page(call.project, call.need("uri"))
    return for_client(call.project, found, in_review.get(found.identity, ()))


async def recall(call: Call) -> list[Json] | Json:
    query, limit = call.get("query", str) or "", call.number("limit", 1) or _RECALLED
    project, in_full, typing = call.project, call.flag("remarks", False), call.flag("typing", False)

    folders = {path.rpartition("/")[0] for path in call.workspace.open_files(project)} - {""}

    def answer(memory: Memory) -> Json:
        found = searching.find(memory, query, limit=limit, by_meaning=not typing)
        listed = (
            found.notes if call.flag("apart", False) else searching.one_of_each_pair(found.notes)
        )
        notes = [for_client(project, note) for note in searching.locate(memory, listed)]
        parsed = parse(query)
        offered = (
            [] if parsed.words else filters.offered(parsed, sorted(folders)[:_OFFERED_FOLDERS])
        )
        provisional = typing and bool(parsed.words) and searching.meaning_may_change(memory, found)
        return {
            "notes": notes,
            "remarks": list(found.notices),
            "provisional": provisional,
            "filters": offered,
        }

    # The model may have to load, which must not hold up lenses.
    pool = project.pools.reading if typing else project.pools.waiting
    found = await project.read_on(pool, answer)
    if in_full:
        return found
    if found["remarks"] and not any(note["corrected"] for note in found["notes"]):
        call.tell(" ".join(found["remarks"]))  # a list has no other way to say it
    return list(found["notes"])


async def diff(call: Call) -> list[Json]:
    project, revisions, staged = call.project, call.texts("revisions"), call.flag("staged", False)
    unsaved = call.workspace.open_files(project)
    if not call.flag("branch", False):
        notes = await project.read(touched.by_diff, revisions, staged=staged, unsaved=unsaved)
    elif revisions or staged:
        raise BadInput("branch cannot be given with revisions or staged")
    else:
        changes = await project.read(own_changes, unsaved)
        notes = [*changes.uncommitted, *changes.committed]
    today = await project.read(touched.placed_now, notes)
    return [
        {**for_client(project, note), "target": code_position(project, now)}
        for note, now in zip(notes, today, strict=True)
    ]
