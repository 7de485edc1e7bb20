"""Writing into one's own directories in the sidecars."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write.outcome import QUEUED
from daimon_ls.model.errors import BadInput, NotPublished, Refused, explain
from daimon_ls.model.notes import Json
from daimon_ls.store import jsonl, layout
from daimon_ls.store.layout import Folder
from daimon_ls.system import files
from daimon_ls.team.scope import authors, clones, writes
from daimon_ls.team.scope.writes import Route
from daimon_ls.team.sync import state

_LOCK_SECONDS = 30

OutgoingRow = tuple[Route, str, Json]  # a ledger row, for that author's directory


class Delivery(NamedTuple):
    sidecars: list[str]  # those that have the rows now
    added: int
    failures: list[str]

    def require(self, done: str, cure: str) -> None:
        if self.failures:
            failed = "; ".join(self.failures)
            raise NotPublished(f"{done}, but not published to {failed}. Then run: {cure}")

    def lines(self, what: str) -> list[str]:
        shared = [name for name in self.sidecars if name != layout.MIRROR]
        return [f"{QUEUED} {what} for the team, through {', '.join(shared)}"] if shared else []


@contextmanager
def writing(memory: Memory) -> Iterator[None]:
    """One change at a time, made on current data. Without the lock nothing is written."""
    memory.settings.require_readable()
    with ExitStack() as stack:
        try:
            stack.enter_context(
                files.locked(memory.settings.state_dir / "write.lock", _LOCK_SECONDS)
            )
        except TimeoutError:
            busy = f"another daimon-ls has been writing for {_LOCK_SECONDS} seconds"
            raise Refused(f"nothing was written: {busy}; try again, or end it") from None
        except OSError as error:
            raise BadInput(f"nothing was written: {explain(error)}") from None
        memory.refresh()
        yield
    memory.refresh()


def require_enabled(memory: Memory) -> None:
    if cause := memory.settings.why_not_recording:
        raise Refused(f"{cause}, so nothing is recorded")


def routes(memory: Memory, *, mirror: bool = False) -> list[Route]:
    """Where this project's ledger rows go; nowhere with the team off."""
    if not memory.settings.team:
        return []
    routed = writes.route(memory.settings, memory.project)
    return routed.routes if mirror else routed.granted


def filed_as(memory: Memory, route: Route) -> str:
    """The name of the user's folder there, which may be spelled in another case."""
    with suppress(OSError):  # writing to it will name the cause
        return layout.author_folder(route.sidecar, route.project, memory.slug).path.name
    return memory.slug


def route_of(memory: Memory, folder: Folder) -> Route:
    return Route(memory.settings.team_dir / (folder.sidecar or ""), folder.project)


@contextmanager
def _own_folder(memory: Memory, route: Route, author: str) -> Iterator[Path]:
    with clones.worktree_lock(route.sidecar):
        folder = layout.author_folder(route.sidecar, route.project, author).path
        yield folder
    # Recorded, so that a sync under any other name still commits it.
    authors.record_authors(memory.settings, {folder.name})
    state.touch(memory.settings)  # a running server then counts what is unpushed


def write_file(memory: Memory, route: Route, author: str, name: str, data: bytes) -> None:
    with _own_folder(memory, route, author) as folder:
        files.write_atomic(folder / name, data, scratch=layout.scratch_dir(route.sidecar))


def append_rows(
    memory: Memory, outgoing: Iterable[OutgoingRow], ledger: str, unique_by: tuple[str, ...]
) -> Delivery:
    """Append each row that its ledger lacks. One sidecar's failure does not stop the others."""

    def identity(row: Json) -> str:
        return repr([row.get(name) for name in unique_by])

    by_folder: dict[tuple[Route, str], dict[str, Json]] = {}
    for route, author, row in outgoing:
        by_folder.setdefault((route, author), {})[identity(row)] = row
    reached, added, failures = [], 0, []
    for (route, author), rows in by_folder.items():
        try:
            with _own_folder(memory, route, author) as folder:
                present = set(map(identity, jsonl.read(folder / ledger).rows))
                if missing := [row for name, row in rows.items() if name not in present]:
                    jsonl.append(
                        folder / ledger, missing, scratch=layout.scratch_dir(route.sidecar)
                    )
            added += len(missing)
            reached.append(route.sidecar.name)
        except (OSError, BadInput) as error:
            cause = explain(error)
            failures.append(f"{route.sidecar.name} ({cause})")
    return Delivery(list(dict.fromkeys(reached)), added, failures)
