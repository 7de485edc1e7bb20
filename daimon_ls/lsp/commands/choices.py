"""The commands that list choices for a client's picker: where a note applies, and teammates."""

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.selection import selection_of
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.protocol.documents import real_path
from daimon_ls.lsp.render import places as place_choices
from daimon_ls.lsp.render.actions import adopting_from
from daimon_ls.memory.read import file_notes
from daimon_ls.memory.teams.members import members
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line
from daimon_ls.model.times import age


async def place_actions(call: Call) -> list[Action]:
    """Return an action for each place where a note on that file, folder or selection can apply."""
    project, file = call.project, real_path(call.need("uri"))
    if not (file and file.is_relative_to(project.root)):
        raise BadInput("that file is outside the project, so no note can apply to it")
    path = project.relative(file)
    if not (selection := selection_of(call)):
        return place_choices.of_path(path, is_folder=file.is_dir())
    first, last = selection.first + 1, selection.last + 1
    definition = await project.read_at_once(file_notes.definition_around, path, first, last)
    selected = place_choices.SelectedCode(first, last, selection.text, definition)
    return place_choices.of_selection(path, selected)


async def places(call: Call) -> list[Json]:
    return [action.as_json(call.need("uri")) for action in await place_actions(call)]


async def addressees(call: Call) -> list[Json]:
    """List whom a question can be for: the whole team, and then each teammate."""
    asking: Json = {"kind": "question"}
    if selection_of(call):
        asking["range"] = call.get("range", dict)
    choices = [Action("team", "The whole team", "remember", asking)]
    for one in await call.project.read(members):
        if not one.own:
            arguments, wrote = asking | {"to": one.name}, f"last wrote {age(one.last_wrote)}"
            choices.append(
                Action("teammate", one_line(one.name), "remember", arguments, description=wrote)
            )
    return [choice.as_json(call.get("uri", str)) for choice in choices]


async def adoptable(call: Call) -> list[Json]:
    """List the teammates whose standing notes the user could adopt, the longest silent first."""
    found = reversed(await call.project.read(members))
    choices = [adopting_from(one) for one in found if one.standing and not one.own]
    if not choices:
        call.tell("No teammate has standing notes in this project.")
    return [choice.as_json(call.get("uri", str)) for choice in choices]
