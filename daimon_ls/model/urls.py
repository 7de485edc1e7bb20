"""Normalizes git URLs as daimon does, and decides which spellings mean one repository."""

import re
from typing import NamedTuple

from daimon_ls.model.path_names import project_path, slug

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")
_HOST_ALIASES = {
    "ssh.github.com": "github.com",
    "www.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE = "dev.azure.com"
_AZURE_SPELLINGS = (
    r"(?:ssh\.dev\.azure\.com|vs-ssh\.visualstudio\.com)/v3/([^/]+)/([^/]+)/([^/]+)",
    r"dev\.azure\.com/([^/]+)/([^/]+)/_git/([^/]+)",
    r"([^./]+)\.visualstudio\.com/(?:defaultcollection/)?([^/]+)/_git/([^/]+)",
)
_AZURE_SHORT = (
    r"dev\.azure\.com/([^/]+)/_git/(?:_\w+/)?([^/]+)",
    r"([^./]+)\.visualstudio\.com/(?:defaultcollection/)?_git/(?:_\w+/)?([^/]+)",
)
# What a server's HTTP URLs have before the path, by the ssh port that it is known for.
_HTTP_PREFIXES = {
    "7999": ("scm", "bitbucket/scm", "stash/scm"),  # Bitbucket Data Center
    "29418": ("a", "r", "r/a", "gerrit", "gerrit/a"),  # Gerrit
}


class _Parts(NamedTuple):
    scheme: str
    userinfo: str
    rest: str


def _split(url: str) -> _Parts:
    url = url.strip()
    scheme = _SCHEME.match(url)
    rest = url[scheme.end() :] if scheme else url
    authority = rest.split("/", 1)[0]
    if scheme and re.match(r"[^:/@\[]*:(?!\d*(?:/|$))", rest):
        authority = rest  # a password may hold a slash
    userinfo = authority.rpartition("@")[0]
    if "@" in authority:
        rest = rest[len(userinfo) + 1 :]
    return _Parts(scheme[1].lower() if scheme else "", userinfo, rest)


def without_credentials(url: str) -> str:
    """Return the URL as it may be shown or stored. Over HTTP a lone user name may be a token."""
    scheme, userinfo, rest = _split(url)
    user = "" if scheme.startswith(("http", "ftp")) else userinfo.partition(":")[0]
    return (f"{scheme}://" if scheme else "") + (f"{user}@" if user else "") + rest


def clone_name(url: str) -> str | None:
    """Return the directory name that daimon gives a clone, without any password or token."""
    scheme, userinfo, rest = _split(url)
    user, has_password, _ = userinfo.partition(":")
    if scheme.startswith("http") and (len(user) >= 20 or (has_password and not user)):
        user = ""
    name = (f"{user}@" if user else "") + rest
    return slug(name.rstrip("/").removesuffix(".git"))


def normalize(url: str) -> str:
    """Return daimon's form of an origin, such as `github.com/org/repo`."""
    path = _split(url).rest.replace(":", "/", 1).strip("/").lower()
    return path.removesuffix(".git").strip("/")


def derived_path(url: str) -> str | None:
    """Return where daimon files the checkpoints of a repository that has no mapping."""
    return project_path(normalize(url).partition("/")[2])


def _port(url: str) -> str | None:
    scheme, _, rest = _split(url)
    port = re.match(r"[^:/]*:(\d+)/", rest) if scheme else None
    return port[1] if port else None


def repository(url: str) -> str:
    """Return one name for spellings that daimon tells apart: ports, ssh hosts and Azure's forms.

    Pins and state files hold its hash, so a further spelling belongs in `_canonical`.
    """
    name = normalize(url)
    if port := _port(url):
        name = name.replace(f"/{port}/", "/", 1)
    for spelling in _AZURE_SPELLINGS:
        if azure := re.fullmatch(spelling, name):
            return "/".join((_AZURE, *azure.groups()))
    host, slash, path = name.partition("/")
    return _HOST_ALIASES.get(host, host) + slash + path


def _canonical(url: str) -> str:
    url = url.strip().replace(" ", "%20")  # the name of an Azure project may have spaces
    name = re.sub(r"^(www|ssh)\.(?=gitlab\.com/|bitbucket\.org/)", "", repository(url))
    name = re.sub(r"(?<=[^/])//+", "/", name)
    # Azure leaves out a project that has the repository's name, and has two kinds of clone.
    name = re.sub(r"/_git/_(?:full|optimized)/", "/_git/", name)
    for pattern in _AZURE_SHORT:
        if short := re.fullmatch(pattern, normalize(url)):
            return "/".join((_AZURE, short[1], short[2], short[2]))
    for pattern in _AZURE_SPELLINGS:
        if azure := re.fullmatch(pattern, name):
            return "/".join((_AZURE, *azure.groups()))
    return re.sub(r"/([^/]+)/_git/\1$", r"/_git/\1", name)  # on an Azure server of one's own


def _names(url: str) -> set[str]:
    """Return the repository's name, and the names that its server gives it over HTTP."""
    host, _, path = (name := _canonical(url)).partition("/")
    prefixes = _HTTP_PREFIXES.get(_port(url) or "", ()) if "ssh" in _split(url).scheme else ()
    return {name, *(f"{host}/{prefix}/{path}" for prefix in prefixes)}


def same_repository(a: str, b: str) -> bool:
    """Tell whether two URLs name one repository. Two ports of one protocol are two servers."""
    ports = {_port(a), _port(b)}
    two_servers = _split(a).scheme == _split(b).scheme and None not in ports and len(ports) == 2
    is_named_alike = _canonical(a) in _names(b) or _canonical(b) in _names(a)
    return not two_servers and is_named_alike and _canonical(a) != ""


def has_real_host(url: str) -> bool:
    """Tell whether the URL names a host, and not a local shorthand such as `gh:acme/shop`."""
    return "." in normalize(url).partition("/")[0]


def derived_paths(url: str) -> frozenset[str]:
    """Return every derived path of the repository, except those that start with an unknown port."""
    host, _, path = _canonical(url).partition("/")
    spellings = [name.partition("/")[2] for name in _names(url)]
    if host == _AZURE and path.count("/") == 2:
        org, project, repo = path.split("/")
        webs = [f"{project}/_git/{repo}"]
        if project == repo:
            webs.append(f"_git/{repo}")
        tops = (f"{org}/", "", "defaultcollection/")
        spellings = [f"v3/{path}", *(top + web for top in tops for web in webs)]
    elif short := re.fullmatch(r"(.*)/_git/([^/]+)", path):
        spellings.append(f"{short[1]}/{short[2]}/_git/{short[2]}")
    for port, prefixes in _HTTP_PREFIXES.items() if _split(url).scheme.startswith("http") else ():
        inner = (path.removeprefix(f"{top}/") for top in prefixes if path.startswith(f"{top}/"))
        spellings += [f"{port}/{rest}" for rest in inner]
    spellings += [spelling.replace("%20", " ") for spelling in spellings]
    return frozenset(filter(None, [derived_path(url), *map(project_path, spellings)]))


def without_port(path: str) -> str:
    """Remove the port of `ssh://host:2222/org/shop`, which daimon takes for a path segment."""
    return re.sub(r"^\d{2,5}/", "", path)
