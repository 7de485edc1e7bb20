"""The commands about the team itself: sync, status, doctor, join and leave."""

import asyncio
from typing import Any

from daimon_ls.lsp.commands.call import Call
from daimon_ls.lsp.commands.change import note_final_act
from daimon_ls.lsp.commands.read import show_page
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.protocol.client import ProgressBar
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.lsp.render import messages
from daimon_ls.lsp.render.notes import report_page
from daimon_ls.lsp.session import reports, sharing
from daimon_ls.memory.teams.summary import PRIVACY, in_child
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.urls import without_credentials

_CHECKING = "Checking team memory"


async def sync(call: Call) -> Json:
    with ProgressBar(call.editor, "Syncing team memory") as progress:
        progress.report()
        status, done = await call.workspace.syncer.sync(call.project.root)
    await _refreshed(call)
    message, actions = await _how_it_went(call, status, done)
    return {**status, "message": call.tell(message, actions, warning=bool(status["warnings"]))}


async def _how_it_went(call: Call, status: Json, done: Json) -> tuple[str, list[Action]]:
    if status["warnings"]:
        sentence, actions = messages.plain(
            status["warnings"][0], has_buttons=call.editor.can.message_actions
        )
        return f"Sync needs you. {sentence}", actions or [messages.STATUS]
    if status["state"] == "off":
        return "Nothing to sync: you have not joined a team.", [messages.JOIN]
    if status["state"] == "offline":
        queued = " Your notes are queued." if status["unpushed"] else ""
        return f"Offline.{queued} Sync will try again.", []
    news = f"{plural(done['received'], 'update')} came in" if done.get("received") else ""
    sent = "Shared your notes" if done.get("pushed") else ""
    if obstacle := await call.project.read(sharing.obstacle):
        return f"{news or 'Synced'}, but {obstacle.reason}.", [obstacle.remedy]
    went = ", and ".join(filter(None, [sent, news]))
    return f"{went or 'Up to date'}.", []


async def focus(call: Call) -> None:
    call.workspace.syncer.sync_if_due()


async def _refreshed(call: Call) -> None:
    await asyncio.gather(*(project.refreshed() for project in call.workspace.projects.values()))


async def _in_child(call: Call, title: str, task: str, **arguments: str) -> Any:
    """Run a task in a child process, with a progress bar of that title if it takes long."""
    workspace, root = call.workspace, call.project.root
    with ProgressBar(call.editor, title) as progress:
        progress.report()
        return await workspace.pools.waiting(in_child, workspace.settings, task, root, **arguments)


async def open_report(call: Call, title: str, lines: list[str]) -> Json:
    pages, name, markdown = call.project.pages, f"{title}.md", report_page(title, lines)
    return show_page(call, await call.project.read(pages.write_report, name, markdown))


async def status(call: Call) -> Json:
    await call.workspace.syncer.status()  # so that any later change is one to the page too
    show, lines = call.flag("show", False), await _in_child(call, _CHECKING, "status")
    if show:
        await open_report(call, reports.STATUS, lines)
    return {**await call.workspace.syncer.status(), "report": "\n".join(lines)}


async def doctor(call: Call) -> Json:
    return await open_report(call, reports.DOCTOR, await _in_child(call, _CHECKING, "doctor"))


async def join(call: Call) -> Json | None:
    workspace, project = call.workspace, call.project

    async def join_at(url: Typed) -> Json | None:
        headline = f"Join the team at {one_line(without_credentials(url.text), 200)}?"
        detail = (
            f"{PRIVACY}\nFrom now on, the notes that you record in the team's projects are "
            f"pushed there. Joining sets DAIMON_TEAM=1 in {workspace.settings.env_file}."
        )
        instead = "daimon-ls team init URL"
        if not await call.editor.confirm(headline, detail, "Join", instead=instead):
            return None
        joined = await _in_child(call, "Joining the team", "join", url=url.text)
        note_final_act(call, "joining the team")
        workspace.reload_settings()
        workspace.syncer.refresh_status()
        await project.refreshed()
        if obstacle := await project.read(sharing.obstacle):
            call.tell(f"Joined, but {obstacle.reason}.", [obstacle.remedy], warning=True)
        else:
            call.tell("Joined. Your new notes here will go to the team.")
        return {"clone": str(workspace.settings.team_dir / joined["clone"])}

    about = "The URL of your team's private memory repository. An empty one starts a new team."
    return await call.with_text("url", Form("Join a team", about), join_at)


async def leave(call: Call) -> Json | None:
    name = call.get("name", str) or ""
    preview = await _in_child(call, _CHECKING, "preview leaving", name=name)
    detail, instead = "\n".join(preview), "daimon-ls team leave"
    if not await call.editor.confirm("Leave the team?", detail, "Leave", instead=instead):
        return None
    await _in_child(call, "Leaving the team", "leave", name=name)
    note_final_act(call, "leaving the team")
    call.workspace.syncer.refresh_status()
    await _refreshed(call)
    return {"message": call.tell("You have left the team. Your own notes stay here.")}
