"""The pages that hold a report. One may ask the remote, so it is written only for a reader."""

from collections.abc import Container
from pathlib import Path

from daimon_ls.lsp.protocol.documents import real_path
from daimon_ls.lsp.render.notes import report_page
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.teams.summary import in_child
from daimon_ls.settings import Settings

STATUS, DOCTOR, MEMBERS = "Team status", "Doctor", "Team members"
_TASKS = {STATUS: "status", DOCTOR: "doctor"}


async def restore(project: Checkout, settings: Settings, name: str) -> None:
    """Write the page again if it is a report that an earlier server showed, or is out of date."""
    title = name.removesuffix(".md")
    if project.pages.has_report(name):
        return
    if title == MEMBERS:
        from daimon_ls.memory.teams import members

        lines = members.report(await project.read(members.members))
    elif title in _TASKS:
        lines = await project.pools.waiting(in_child, settings, _TASKS[title], project.root)
    else:
        return
    await project.read(project.pages.write_report, name, report_page(title, lines))


async def outdate_status(
    project: Checkout, settings: Settings, open_files: Container[Path]
) -> bool:
    """Drop the status page, or write it again if it is open. Tell whether there was one."""
    if not project.pages.has_report(name := f"{STATUS}.md"):
        return False
    path = project.pages.drop_report(name)
    if (real_path(path.as_uri()) or path) in open_files:
        await restore(project, settings, name)
    return True
