"""Makes links to code on a forge, from the origin of its repository."""

import functools
import re
from urllib.parse import quote

from daimon_ls.model import urls

# By a word in the host's name: the path before a file, and the forms for one line and for several.
_FORGES = {
    r"github|ghe": ("blob/HEAD", "L{0}", "L{0}-L{1}"),
    r"gitlab": ("-/blob/HEAD", "L{0}", "L{0}-{1}"),
    r"^bitbucket\.org$": ("src/HEAD", "lines-{0}", "lines-{0}:{1}"),
    r"gitea|forgejo|codeberg": ("src/branch/HEAD", "L{0}", "L{0}-L{1}"),
}
_ADDRESS = re.compile(
    r"(?P<scheme>https?)://(?P<host>(?:[a-z0-9-]+\.)+[a-z]+)(?P<port>:\d+)?"
    r"(?P<path>(?:/\.?[\w~-][\w.~-]*){2,})/*(?:[?#].*)?",
    re.ASCII | re.IGNORECASE,
)


@functools.cache
def _repository(origin: str) -> tuple[str, tuple[str, str, str]] | None:
    """Return the repository's web address and its forge's forms, or None if either is unknown."""
    origin = urls.without_credentials(origin)
    is_ssh = re.match(r"(?:ssh|git|git\+ssh)://|[^/:]+:(?!//)", origin)
    if address := _ADDRESS.fullmatch(f"https://{urls.repository(origin)}" if is_ssh else origin):
        for word, forms in _FORGES.items():
            if re.search(rf"\b(?:{word})\b", address["host"], re.IGNORECASE):
                return address.expand(r"\g<scheme>://\g<host>\g<port>\g<path>").removesuffix(
                    ".git"
                ), forms
    return None


def to_code(origin: str | None, path: str, start: int | None, end: int | None) -> str | None:
    """Return the address of a file, folder or lines on the default branch, if it can be known."""
    found = _repository(origin) if origin else None
    if not found or {"", ".", ".."} & set(path.removesuffix("/").split("/")):
        return None
    address, (files, one_line, lines) = found
    link = f"{address}/{files}/{quote(path.removesuffix('/'), errors='surrogateescape')}"
    if start is None:
        return link
    return f"{link}#{(one_line if end == start else lines).format(start, end)}"
