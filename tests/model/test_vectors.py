"""Every row of daimon's own answers."""

import json
from pathlib import Path

import pytest

from daimon_ls.model import keys, path_names, urls
from daimon_ls.model.redaction import redact
from daimon_ls.store import ledgers
from daimon_ls.store.layout import Folder

pytestmark = pytest.mark.portable

VECTORS = json.loads((Path(__file__).parents[1] / "data" / "vectors.json").read_bytes())


def ids_of(row):
    taken = []
    for text in row["texts"]:
        taken.append(keys.item_id(row["list"], text, taken))
    return taken


def folded(row, folder):
    (folder / "quarantines.jsonl").write_text("".join(json.dumps(r) + "\n" for r in row["rows"]))
    read = ledgers.read_published(Folder(folder, "team", None, "Ada"))
    active = {(claim.kind, claim.key) for claim in read.claims.values() if claim.active}
    return sorted(map(list, active)), read.damaged


CHECKS = {
    "value_key": lambda r, _: (keys.value_key(r["text"]), r["key"]),
    "value_key_long": lambda r, _: (keys.value_key(r["repeat"] * r["times"] + r["then"]), r["key"]),
    "slug": lambda r, _: (path_names.slug(r["text"]), r["slug"]),
    "remote_slug": lambda r, _: (urls.clone_name(r["url"]), r["slug"]),
    "origin": lambda r, _: (
        (urls.normalize(r["url"]), urls.derived_path(r["url"])),
        (r["normalized"], r["derived_path"]),
    ),
    "logical_path": lambda r, _: (path_names.project_path(r["text"]), r["path"]),
    "item_id": lambda r, _: (ids_of(r), r["ids"]),
    "quarantine_id": lambda r, _: (
        keys.quarantine_id(r["kind"], r["project_slug"], r["value_key"]),
        r["id"],
    ),
    "redaction": lambda r, _: (redact("".join(r["parts"])), r["redacted"]),
    "published_quarantines": lambda r, tmp: (folded(r, tmp), (r["active"], r["author_skipped"])),
}
ROWS = [(table, n) for table in VECTORS if table != "about" for n in range(len(VECTORS[table]))]


@pytest.mark.parametrize(("table", "number"), ROWS)
def test_vector(table, number, tmp_path):
    ours, daimons = CHECKS[table](VECTORS[table][number], tmp_path)
    assert ours == daimons
