"""Where a checkpoint or a ledger row was written. Its `repository` key records that."""

from enum import Enum, auto
from typing import NamedTuple

from daimon_ls.model.formats.checkpoint import text_field
from daimon_ls.model.notes import Json

KEY = "repository"
GRANTED_BY = "granted_by"  # on a sidecar's copy that DAIMON_TEAM_PROJECT let in, not the scope


class Repository(NamedTuple):
    """What identifies a repository. All is empty in what daimon and earlier versions wrote."""

    origin: str = ""  # without credentials
    clone: str = ""  # a random id that is kept in the clone's git directory
    folder: str = ""  # only where there is neither: a hash of the path, and the inode

    def as_json(self) -> Json:
        return {name: value for name, value in self._asdict().items() if value}


class Provenance(NamedTuple):
    bucket: str
    checkout_name: str
    repository: Repository


class Relation(Enum):
    """How the place where something was written relates to the current project."""

    SAME = auto()
    EARLIER = auto()  # this clone under another origin, or this folder before it was a repository
    UNKNOWN = auto()  # nothing was recorded, and it was written at one of the project's paths
    OTHER = auto()


def repository_of(holder: Json) -> Repository:
    recorded = holder.get(KEY)
    if not isinstance(recorded, dict):
        return Repository()
    return Repository(*(text_field(recorded, name) or "" for name in Repository._fields))


def provenance_of(document: Json) -> Provenance:
    bucket, name = (text_field(document, key) or "" for key in ("project_slug", "project_name"))
    return Provenance(bucket, name, repository_of(document))
