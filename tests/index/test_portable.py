"""The index of a CI job, which is restored beside fresh copies of the files that it read."""

import shutil

from daimon_ls import settings
from daimon_ls.index import portable
from daimon_ls.index.schema import Index
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from tests.support.world import checkpoint


def test_only_changed_files_are_read_again(ada, become):
    def plant(author, session, text):
        return ada.plant(author, checkpoint(session, decisions=[text]))

    for number in range(5):
        plant("Bob", f"b{number}", f"Unchanged {number}")
    edited, deleted = plant("Cy", "c1", "Before"), plant("Di", "d1", "Deleted")
    become(ada)
    memory = Memory(loaded := settings.load())
    index = Index(loaded.cache_dir / "index", loaded.stores_id)
    portable.leave_out_search(index)
    memory.refresh()

    projects = ada.clone / "projects"
    shutil.copytree(projects.rename(ada.home / "earlier"), projects)
    deleted.unlink()
    changed = {deleted, plant("Cy", edited.stem, "After"), plant("Bob", "b5", "Added")}
    assert memory.backlog() == 7 + 1
    portable.accept_copies(index, changed)
    assert memory.backlog() == 2 + 1

    notes = memory.refresh().select(selections.everything)
    texts = {note.text for note in notes if note.kind == "decision"}
    assert texts == {"After", "Added", *(f"Unchanged {number}" for number in range(5))}
    assert index.all("SELECT * FROM search_terms") == []
