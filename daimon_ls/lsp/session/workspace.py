"""Everything that the editor has open: folders, their projects, documents and options."""

import asyncio
import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from daimon_ls import __version__, settings
from daimon_ls.lsp.protocol import log, options
from daimon_ls.lsp.protocol.client import Editor
from daimon_ls.lsp.protocol.documents import Document, real_path, spelled_path
from daimon_ls.lsp.protocol.tasks import Job, ThreadPools
from daimon_ls.lsp.session import reports
from daimon_ls.lsp.session.checkout import Checkout, checkout_of
from daimon_ls.lsp.session.diagnostics import Diagnostics
from daimon_ls.lsp.session.drafts import Drafts
from daimon_ls.lsp.session.sync import Syncer
from daimon_ls.lsp.session.undo import UndoList
from daimon_ls.lsp.session.watcher import DiskChange, Watcher
from daimon_ls.memory.read import pages
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Note

_POLL_SECONDS = 60  # for what no watcher reports, such as a note growing too old
_RESTORED_PROJECTS = 5  # opened only because a page of theirs may be on screen


class OpenFile(NamedTuple):
    """An open file of a project."""

    project: Checkout
    path: str
    document: Document


class Workspace:
    def __init__(
        self, editor: Editor, pools: ThreadPools, initialize: types.InitializeParams
    ) -> None:
        self.editor, self.pools = editor, pools
        self.options = options.Options()
        self.settings = settings.load()
        self.projects: dict[Path, Checkout] = {}
        self.documents: dict[Path, Document] = {}
        self.drafts, self.undoable = Drafts(editor), UndoList()
        self.previewed = ""  # a digest of the last backfill that was shown as a page
        self.to_pin: tuple[Path, str] | None = None  # the project and id of a note chosen on a page
        self.diagnostics = Diagnostics(editor)
        self._status_pages = Job("updating Team status", self._update_status_pages)
        self.syncer = Syncer(
            editor, pools, lambda: self.settings, self.projects.values(), self._status_pages.now
        )
        self._folders = _folders_in(initialize)
        self._project_by_document: dict[Path, Checkout | None] = {}  # of each open document
        self._loop = asyncio.get_running_loop()
        self._poll = Job("polling", self._poll_disk)
        self._replacing = Job("replacing pages", self._replace_missing_pages)
        self._watcher = self._watch()
        log.also_to(lambda *line: self._loop.call_soon_threadsafe(editor.log, *line))
        log.to_file(self.settings.state_dir / "server.log")
        log.info("daimon-ls %s started", __version__)
        self.configure(initialize.initialization_options)
        self._open_folders()
        self._poll.within(_POLL_SECONDS)

    async def close(self) -> None:
        self._watcher.stop()
        self._poll.stop()
        self._replacing.stop()
        self._status_pages.stop()
        self.diagnostics.job.stop()
        self.syncer.stop()
        for project in self.projects.values():
            project.close()
        await self.drafts.finish()

    def configure(self, sent: object) -> None:
        before = self.options
        self.options, problems = options.updated(before, sent)
        for problem in problems:
            self.editor.warn(problem)
        self.diagnostics.set_enabled(self.options.diagnostics)
        self.syncer.set_interval(self.options.sync_interval)
        had_hints = self.editor.gets_hints
        self.editor.hides_lenses = self.options.inlay_hints == "always"
        is_other = self.options.lenses != before.lenses or self.editor.gets_hints != had_hints
        if self.projects and is_other:
            self.editor.redraw(had_hints=had_hints)

    # Folders and projects

    def change_folders(self, added: list[str], removed: list[str]) -> None:
        gone = set(map(spelled_path, removed))
        kept = [folder for folder in self._folders if folder not in gone]
        self._folders = [*kept, *filter(None, map(spelled_path, added))]
        self._open_folders()
        self.editor.redraw()
        self.editor.notify("daimon/changed", {})

    def _open_folders(self) -> None:
        wanted = {self._open(_root_of(folder), folder) for folder in self._folders}
        for path, document in self.documents.items():
            if project := self._assign_project(path, path):
                project.set_buffer(path, document.text)
                wanted.add(project)
            elif owner := self.page_owner(path):
                wanted.add(owner)
        wanted.update(self._projects_with_pages())
        for project in set(self.projects.values()) - wanted:
            self.projects.pop(project.root).close()
        self.diagnostics.keep_only(self._project_by_document)

    def _open(self, root: Path, spelled: Path) -> Checkout:
        if root not in self.projects:
            project = Checkout(
                root, spelled, lambda: self.settings, self.editor, self.pools, self._notes_changed
            )
            self.projects[root] = project
            project.refresh.now()
            self.syncer.sync_soon()
        return self.projects[root]

    def _notes_changed(self) -> None:
        self.syncer.refresh_status()
        self.diagnostics.soon()

    async def _update_status_pages(self) -> None:
        for project in list(self.projects.values()):
            if await reports.outdate_status(project, self.settings, self.documents):
                self.editor.notify("daimon/changed", {})

    def _projects_with_pages(self) -> list[Checkout]:
        """Open the projects that have pages, since a preview never tells us that it shows one."""
        checkouts = pages.checkouts(self.settings) if self._folders else []
        found = filter(None, map(self._project_at, checkouts))
        return list(islice(found, _RESTORED_PROJECTS))

    def _project_at(self, checkout: Path) -> Checkout | None:
        return self._project_of(Path(os.path.realpath(checkout)), checkout)

    def _project_of(self, path: Path, spelled: Path) -> Checkout | None:
        """Open the innermost project that holds a path, if the workspace's folders allow it."""
        holding = [root for root in map(_root_of, self._folders) if path.is_relative_to(root)]
        if self._folders and not holding:
            return None
        roots = filter(None, [checkout_of(path), *holding])
        root = max(roots, key=lambda root: len(root.parts), default=None)
        return self._open(root, spelled) if root else None

    def _assign_project(self, path: Path, spelled: Path) -> Checkout | None:
        is_page = pages.is_page(self.settings, path)
        self._project_by_document[path] = None if is_page else self._project_of(path, spelled)
        return self._project_by_document[path]

    def page_owner(self, path: Path) -> Checkout | None:
        """Return the project of a page, and open it if an earlier server showed the page."""
        if not pages.is_page(self.settings, path):
            return None
        if checkout := pages.checkout_of_page(self.settings, path):
            self._project_at(checkout)
        return next((one for one in self.projects.values() if one.pages.holds(path)), None)

    async def _replace_missing_pages(self) -> None:
        """Replace deleted pages with empty ones, or an editor would keep showing their text."""
        shown = [path for path in self.documents if pages.is_page(self.settings, path)]
        replaced = await self.pools.background(pages.replace_missing, shown)
        if replaced:
            self.editor.notify("daimon/changed", {})
            for owner in filter(None, map(self.page_owner, shown)):
                owner.refresh.now()

    def project(self, uri: str | None) -> Checkout:
        """Return the project that holds the URI, or the first project if there is no URI."""
        if uri is None:
            roots = [*map(_root_of, self._folders[:1]), *self.projects]
            if not roots:
                raise BadInput("open a folder first")
            return self._open(roots[0], roots[0])
        path = real_path(uri)
        found = path and (
            self.page_owner(path) or self._project_of(path, spelled_path(uri) or path)
        )
        if not found:
            raise BadInput("that file is outside the projects of this workspace")
        return found

    # Documents

    def set_document(self, uri: str, text: str | None) -> None:
        """Record a document's text, or close the document if the text is None."""
        path = real_path(uri)
        if path is None or (text is None and path not in self.documents):
            return
        if path not in self.documents:
            self._assign_project(path, spelled_path(uri) or path)
            if owner := self.page_owner(path):
                owner.page_opened(path)
            self._replacing.now()
        if project := self._project_by_document[path]:
            project.set_buffer(path, text)
        if text is None:
            del self.documents[path], self._project_by_document[path]
            self.diagnostics.drop(path)
        else:
            self.documents[path] = Document(text)
            if project:
                self.diagnostics.follow(uri, path, project, self.documents[path])

    def source(self, uri: str) -> OpenFile | None:
        path = real_path(uri)
        project = self._project_by_document.get(path) if path else None
        if not (path and project):
            return None
        return OpenFile(project, project.relative(path), self.documents[path])

    def open_files(self, project: Checkout) -> list[str]:
        return [
            project.relative(path)
            for path, home in self._project_by_document.items()
            if home is project
        ]

    async def note_on_page(self, uri: str, line: int) -> Note | None:
        path = real_path(uri)
        if path and path in self.documents and (owner := self.page_owner(path)):
            return await owner.read(owner.pages.note_at, path.name, self.documents[path], line)
        return None

    # Changes on disk

    def files_changed(self, uris: list[str], within: float) -> None:
        paths = [path for path in map(spelled_path, uris) if path]
        self.diagnostics.soon()
        for project in self.projects.values():
            tops = (project.root, project.spelled_root)
            inside = [path for path in paths if any(map(path.is_relative_to, tops))]
            # Of git's own files, only this one holds something that we use: origin and author.
            if any(".git" not in path.parts or path.name == "config" for path in inside):
                project.refresh.within(within)

    def _watch(self) -> Watcher:
        return Watcher(
            self.settings, lambda what: self._loop.call_soon_threadsafe(self._on_disk, what)
        )

    def _on_disk(self, changed: DiskChange) -> None:
        if changed.settings:
            self.reload_settings()
        for project in self.projects.values():
            project.edited_in_place |= changed.in_place
            project.refresh.now()
        self._replacing.now()
        self._notes_changed()

    def reload_settings(self) -> None:
        loaded = settings.load()
        if loaded != self.settings:
            self.settings = loaded
            self._watcher.stop()
            self._watcher = self._watch()

    async def _poll_disk(self) -> None:
        self._poll.within(_POLL_SECONDS)
        self._on_disk(DiskChange(settings=True, in_place=False))


def _folders_in(initialize: types.InitializeParams) -> list[Path]:
    uris = [folder.uri for folder in initialize.workspace_folders or ()] or [
        initialize.root_uri or ""
    ]
    folders = list(filter(None, map(spelled_path, uris)))
    return folders or ([Path(initialize.root_path)] if initialize.root_path else [])


def _root_of(folder: Path) -> Path:
    real = Path(os.path.realpath(folder))
    return checkout_of(real) or real
