"""Runs the model: on one question, and on the standing notes in the background."""

from contextlib import suppress
from itertools import islice

from daimon_ls.memory.meaning import model
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.search.vectors import MADE_ON_THE_SPOT, Vectors
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Progress
from daimon_ls.model.search import languages
from daimon_ls.model.search.query import Query
from daimon_ls.model.search.relevance import Candidate
from daimon_ls.system import files, spawn
from daimon_ls.system.spawn import Parent

_BATCH = 100


def _suits_model(query: Query) -> bool:
    """Tell whether the query is English and not all quoted.

    The model would drop good matches in other languages, and quotes ask for exact words.
    """
    words = [word.joined for word in query.words if word.units]
    return languages.could_be_english(words) and not all(word.quoted for word in query.words)


class Reranker:
    """Reorders one search's results by meaning. Without a usable model it changes nothing."""

    def __init__(self, memory: Memory, snapshot: Snapshot) -> None:
        self._memory, self._snapshot = memory, snapshot
        self.notices: list[str] = []

    def __call__(self, query: Query, best: list[Candidate]) -> list[Candidate]:
        if not (chosen := model.in_use(self._memory.settings)) or not _suits_model(query):
            return best
        try:
            loaded = model.load(chosen.folder)
        except UserError:
            self.notices.append("Searched by words alone; `daimon-ls meaning status` says why.")
            return best
        vectors = self._snapshot.select(Vectors, chosen.id)
        if missing := list(islice(vectors.missing(), MADE_ON_THE_SPOT + 1)):
            _start_making(self._memory)
        if len(missing) > MADE_ON_THE_SPOT:
            self.notices.append("Some standing notes are not yet indexed by meaning.")
        return vectors.rerank(loaded, query, best)


def catch_up(memory: Memory) -> None:
    """Start a background process to make the missing vectors, if there are any."""
    chosen = model.in_use(memory.settings)
    if chosen and any(memory.snapshot().select(Vectors, chosen.id).missing()):
        _start_making(memory)


def _start_making(memory: Memory) -> None:
    if memory.shares_index:
        arguments, variables = {"root": str(memory.project.root)}, memory.settings.as_variables()
        with suppress(OSError):
            spawn.leave(spawn.start("vectors", arguments, variables, detached=True))


def make_for(parent: Parent, root: str) -> None:
    """Make the missing vectors, as the background process, unless another is doing so already."""
    memory = Memory.at(root)
    with suppress(TimeoutError), files.locked(model.home(memory.settings) / "making.lock", 0):
        make(memory)


def make(memory: Memory, progress: Progress | None = None) -> None:
    """Make vectors for the standing notes of every project, until none is missing."""
    while chosen := model.in_use(memory.settings):
        memory.refresh()
        snapshot = memory.of_all_projects()
        vectors, forgotten = snapshot.select(Vectors, chosen.id), snapshot.stored.disk.forgotten
        if not (missing := list(vectors.missing())):
            return
        loaded = model.load(chosen.folder)
        for done in range(0, len(missing), _BATCH):
            if progress:
                progress(done, len(missing))
            is_wanted = model.chosen(memory.settings) == chosen
            if not (is_wanted and vectors.store(loaded, missing[done : done + _BATCH], forgotten)):
                break
