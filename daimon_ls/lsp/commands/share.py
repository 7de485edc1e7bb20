"""The commands that start sharing notes: turning sharing on, listing the project, and backfill."""

from daimon_ls import settings
from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import apply_change
from daimon_ls.lsp.commands.read import open_page
from daimon_ls.lsp.commands.team import join
from daimon_ls.lsp.commands.team_list import edit_team
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.render import messages
from daimon_ls.lsp.session import page_contents
from daimon_ls.lsp.session.sharing import obstacle
from daimon_ls.memory.teams import sharing
from daimon_ls.memory.teams.summary import PRIVACY, enabling, is_off_by_environment
from daimon_ls.memory.write import backfill as backfilling
from daimon_ls.model.errors import Refused
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import plural

_SHARE, _KEEP = "Share", "Keep Them Here"
_STATUS = "daimon-ls team status"  # which says what to set, and where
_LINES_IN_A_DIALOG = 12
_WIDTH_IN_A_DIALOG = 200


async def share(call: Call) -> Json | None:
    """Take the next step towards sharing this project's notes."""
    call.workspace.reload_settings()
    match await call.project.read(sharing.why_not):
        case None:
            return await backfill(call)
        case "no-team":
            return await join(call)
        case "off":
            return await _turn_on(call)
        case "out-of-scope":
            return await edit_team(call)
        case "disabled":
            call.workspace.settings.require_readable()
            raise Refused("nothing is recorded or shared until you unset DAIMON_DISABLE")
        case "no-origin":
            raise Refused("give this project an origin remote first: a team lists projects by it")
        case "unreadable":
            raise Refused(await call.project.read(sharing.in_full))


async def _turn_on(call: Call) -> Json | None:
    workspace = call.workspace
    if is_off_by_environment(workspace.settings):
        raise Refused(f"sharing is off in the environment: {enabling(workspace.settings)}")
    detail = (
        f"From now on, the notes that you record in the team's projects are pushed to it. {PRIVACY}"
        f"\nThis sets DAIMON_TEAM=1 in {workspace.settings.env_file}."
    )
    if not await call.editor.confirm("Turn sharing on?", detail, "Turn On", instead=_STATUS):
        return None
    await workspace.pools.writing(settings.enable_team, workspace.settings)
    workspace.reload_settings()
    await call.project.refreshed()
    if left := await call.project.read(obstacle):
        return {"message": call.tell(f"Sharing is on, but {left.reason}.", [left.remedy])}
    return {"message": call.tell("Sharing is on. Your new notes will go to the team.")}


async def backfill(call: Call) -> Json | None:
    project, pool = call.project, call.workspace.pools.writing
    if await project.read(sharing.why_not):
        return await share(call)
    await project.refreshed()
    offers = await project.run(pool, backfilling.plans)
    caveats = [
        messages.plain(line, has_buttons=False)[0] for one in offers for line in one.caveats()
    ]
    if not (count := len(set[str]().union(*(offer.note_ids() for offer in offers)))):
        return {"published": 0, "message": call.tell(" ".join(["Nothing is held back.", *caveats]))}
    if not (preview := await _previewed(call, page_contents.held_back_lines(offers))):
        return None
    teams = " and ".join(offer.address for offer in offers)
    chosen = await call.editor.choose(
        f"Share {plural(count, 'note')} with the team?",
        "\n\n".join(
            [f"Every member of the team at {teams} will be able to read:", preview, *caveats]
        ),
        [_SHARE, _KEEP],
        instead="daimon-ls team backfill",
    )
    if chosen == _SHARE:
        done = await apply_change(
            call,
            project,
            lambda memory: backfilling.backfill(memory, offers),
            "sharing earlier notes",
        )
        message = f"Queued {plural(count, 'note')} for the team."
        return {**done.details, "message": call.tell(message)}
    if chosen == _KEEP:
        await project.run(pool, sharing.keep_here)
        call.workspace.syncer.refresh_status()
        call.editor.notify("daimon/changed", {})
        return {"published": 0, "message": call.tell("They stay on this machine.")}
    return None


async def _previewed(call: Call, lines: list[str]) -> str | None:
    """Return the dialog's preview. A long one is first opened as a page, and None is returned."""
    if len(lines) <= _LINES_IN_A_DIALOG and max(map(len, lines)) <= _WIDTH_IN_A_DIALOG:
        return "\n".join(lines)
    if call.workspace.previewed == (seen := digest(ascii(lines))):
        return "Everything on the page “Held back”."
    await open_page(call, page_contents.HELD_BACK)
    call.workspace.previewed = seen
    again = Action("backfill", "Share or Keep…", "backfill", {})
    call.tell("Read the page “Held back”, and then share those notes or keep them here.", [again])
    return None
