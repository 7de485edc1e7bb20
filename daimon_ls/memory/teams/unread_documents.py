"""Says why files that look like decision records or rules were not read."""

from daimon_ls.code.documents.library import Library
from daimon_ls.memory.memory import Memory
from daimon_ls.model.printable import plural
from daimon_ls.model.redaction import redact

_PATHS_SHOWN = 20


def remarks(memory: Memory) -> list[str]:
    """Return a sentence for each unreadable file, and one for each cause of leaving files out."""
    if not memory.settings.documents:
        return ["DAIMON_LS_DOCUMENTS is off, so no decision record or rule file is read"]
    library = Library(memory.project.root, memory.settings)
    library.refresh(thorough=True)
    found = [f"{path} was not read: it {cause}" for path, cause in library.skipped()]
    by_cause: dict[str, list[str]] = {}
    for path, cause in library.left_out():
        by_cause.setdefault(cause, []).append(path)
    library.close()
    for cause, paths in by_cause.items():
        names = ", ".join(paths[:_PATHS_SHOWN])
        if others := paths[_PATHS_SHOWN:]:
            names += f" and {plural(len(others), 'other')}"
        verb = "was left out: it" if len(paths) == 1 else "were left out: each"
        found.append(f"{names} {verb} {cause}")
    return list(map(redact, found))
