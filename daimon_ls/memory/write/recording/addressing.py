"""Links a new note to the teammates whom it is for."""

from collections.abc import Sequence

from daimon_ls.memory.memory import Memory
from daimon_ls.model import addressees
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.replies import link_to_person
from daimon_ls.model.notes import Json


def links_for(memory: Memory, typed: Sequence[str], *, private: bool) -> list[Json]:
    """Return a link to each teammate given with `--to`. An unclear name raises BadInput."""
    if private:
        raise Refused("a private note reaches nobody, so it cannot be addressed to a teammate")
    teammates = memory.everybody().teammates_names()
    return [link_to_person(addressees.named(name, teammates)) for name in typed]


def link_mentions(memory: Memory, document: Json) -> list[str]:
    """Link each item to the teammates that it mentions. Return a notice for an unclear mention."""
    notices, teammates = [], memory.everybody().teammates_names()
    for kind, item in checkpoint.items(document):
        for names in addressees.mentioned(item["text"], teammates) if kind != "topic" else ():
            links = item.get("links") or []
            if len(names) > 1:
                if not any(link_to_person(name) in links for name in names):
                    either = addressees.listing(names, "or")
                    notices.append(f"a name after @ could be {either}, so none of them is told")
            elif (link := link_to_person(*names)) not in links:
                item["links"] = [*links, link]
    return notices
