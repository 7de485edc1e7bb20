"""Where a project's notes went, when its repository was renamed or its folder moved."""

from collections import Counter
from collections.abc import Iterator

from daimon_ls.memory.memory import Memory
from daimon_ls.model.printable import one_line
from daimon_ls.store import checkpoints, layout
from daimon_ls.team.scope import clones, config, writes

_SHOWN = 3


def hints(memory: Memory) -> list[str]:
    """Return guesses at where an empty project's notes went. They never cause a note to show."""
    found = (
        _hints_for_renamed_repository(memory)
        if memory.project.origin
        else _hints_for_moved_folder(memory)
    )
    return list(map(one_line, found))


def _hints_for_renamed_repository(memory: Memory) -> Iterator[str]:
    disk, origin = memory.snapshot().stored.disk, memory.project.origin or ""
    for clone in clones.all_clones(memory.settings):
        team, there = config.load(clone), (f for f in disk.folders if f.sidecar == clone.name)
        if not team.admits(origin) or any(map(disk.scope.holds, there)):
            continue
        places = Counter(f.project for f in layout.author_folders(clone, []) if f.project)
        if names := [name for name, _ in places.most_common(_SHOWN)]:
            yield (
                f"The team's notes are under {', '.join(names)}. If this repository was renamed "
                f"from {names[0]}, {writes.how_to_pool(clone, team, origin, names[0])}"
            )


def _hints_for_moved_folder(memory: Memory) -> Iterator[str]:
    buckets = layout.directories(memory.settings.checkpoint_dir)
    roots = filter(None, map(checkpoints.recorded_root, buckets))
    gone = [root for root in roots if not root.exists()]
    gone.sort(key=lambda root: root.name != memory.project.root.name)
    if gone:
        yield (
            f"You wrote notes in {', '.join(map(str, gone[:_SHOWN]))}, which is gone. "
            "`daimon-ls recall WORD --all-projects` finds them. If this is that folder, "
            "they show here again once it is moved back."
        )
