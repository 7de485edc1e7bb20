"""The words for a record's status, in the languages that we have met."""

import re
from typing import cast

from daimon_ls.code.documents.document import Status

_REPLACED = (
    "super[sc]e{1,2}ded|replaced|invalidated|deprecated|rejected|obsoleted?|withdrawn|abandoned"
    "|retired|reverted|reversed|revoked|overridden|overturned|declined|cancell?ed|archived"
    r"|outdated|dropped|discarded|not (?:accepted|adopted)|no longer \w+"
    "|remplacée?|rejetée?|dépréciée?|obsolète|ersetzt|abgelöst|abgelehnt|veraltet|verworfen"
    "|überholt|reemplazad[oa]|rechazad[oa]|obsolet[oa]|sustituid[oa]|substituíd[oa]|rejeitad[oa]"
    "|廃止|却下|非推奨|已废弃"
)
_PROPOSED = (
    "proposed|proposal|draft|(?:in |under |for |needs )?(?:review|discussion)|wip|work in progress"
    r"|on hold|pending|deferred|postponed|rfc|open|undecided|tbd|under consideration|not yet \w+"
    "|in progress|to be (?:reviewed|discussed|decided|approved|accepted)"
    "|proposée?|brouillon|vorgeschlagen|entwurf|propuest[oa]|propost[oa]|提案中?|検討中"
)
_STANDING = (
    "accepted|approved|implemented|active|provisional|adopted|decided|agreed|done|final|amended"
    "|completed?|acceptée?|akzeptiert|angenommen|aceptad[oa]|aceit[oa]|承認済?み?|採用|已接受"
)
STATUS_WORD = re.compile(
    rf"(?<!\w)(?:(?P<replaced>{_REPLACED})|(?P<proposed>{_PROPOSED})|(?P<standing>{_STANDING}))\b"
)


def meaning(word: re.Match[str]) -> Status:
    """Return the status that a match of `STATUS_WORD` stands for."""
    return cast(Status, word.lastgroup)


def status_of_word(word: str) -> Status | None:
    """Return the status that one word stands for, as in the name of a folder."""
    word = word.lower()
    found = STATUS_WORD.fullmatch({"archive": "archived", "drafts": "draft"}.get(word, word))
    return meaning(found) if found else None
