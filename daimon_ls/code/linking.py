"""The rules that decide where a note gets a lens. A wrong lens costs more than a missing one."""

from typing import NamedTuple

from daimon_ls.code import filenames, hashes
from daimon_ls.code.catalog import Site
from daimon_ls.code.mentions import Mention, find_mentions, is_code_shaped, member_key
from daimon_ls.code.names import Names


class Link(NamedTuple):
    path: str
    symbol: str | None


class Wanted(NamedTuple):
    keys: set[str]
    phrases: list[tuple[str, ...]]


class Linker:
    """Answers for one version of the project's names."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._resolved: dict[Mention, Link | None] = {}

    def links(self, text: str) -> list[Link]:
        found = []
        for mention in find_mentions(text):
            if mention not in self._resolved:
                self._resolved[mention] = self._resolve(mention)
            if link := self._resolved[mention]:
                found.append(link)
        if not found:
            found = [Link(path, None) for path in self._names.files.spelled_in(text)]
        precise = {link.path for link in found if link.symbol}
        return [link for link in dict.fromkeys(found) if link.symbol or link.path not in precise]

    def wanted(self, path: str, text: str) -> Wanted:
        keys = {filenames.base_name(path), *hashes.code_words(text)}
        for name in self._names.defined_in(path):
            keys |= {name.name, member_key(name.name)}
        phrase = filenames.phrase_of(path)
        return Wanted(keys, [phrase] if phrase else [])

    def _resolve(self, mention: Mention) -> Link | None:
        files = self._names.files.ending_with(mention.written)
        if files or not mention.parts:
            return Link(files[0], None) if len(files) == 1 else None
        *owners, name = mention.parts
        sites = self._names.sites(name)
        if owners:
            sites = [site for site in sites if _is_owned(site, owners[-1])]
        elif not is_code_shaped(name):
            sites = [site for site in sites if site.qualified == name]
        sites = [site for site in sites if not filenames.is_test(site.path)] or sites
        if len({site.path for site in sites}) == 1:
            return Link(sites[0].path, min((site.qualified for site in sites), key=len))
        if not sites and is_code_shaped(name) and len(users := self._names.users(name)) == 1:
            return Link(users[0], self._names.home(users[0], name))
        return None


def _is_owned(site: Site, owner: str) -> bool:
    folders = site.path.split("/")[:-1]
    return owner in (*site.qualified.split(".")[:-1], filenames.stem(site.path), *folders)
