"""Decides whether a note may be seen here. No other module makes that decision."""

from collections.abc import Iterable
from typing import NamedTuple

from daimon_ls.model.events import Visibility
from daimon_ls.model.formats.checkpoint import id_of
from daimon_ls.model.formats.scrub import identity_keys, redacted_keeping_paths, without_fields
from daimon_ls.model.notes import Json


class PrivacyFilter(NamedTuple):
    """What the current ledgers withhold in one project."""

    forgotten: frozenset[str] = frozenset()  # value keys, whoever forgot them
    forgotten_ids: frozenset[str] = frozenset()  # forgotten here, whatever their text
    quarantined: frozenset[tuple[str, str]] = frozenset()  # kind and value key
    skipped_authors: frozenset[str] = frozenset()  # their ledgers are damaged
    sealed: bool = False  # a local ledger is damaged, and might have withheld anything
    forgotten_notes: frozenset[tuple[str, str]] = frozenset()  # a person's key, and a note's id
    forgotten_unshared: frozenset[str] = frozenset()  # these hide only what was never shared
    forgotten_private: frozenset[str] = frozenset()  # these hide only private notes

    def admits_author(self, slug: str | None) -> bool:
        """Tell whether notes may be read from that author's folder. None is the local store."""
        return not self.sealed and slug not in self.skipped_authors

    def visibility(self, kind: str, item_id: str, keys: Iterable[str]) -> Visibility:
        """Return "gone" if forgotten or a ledger is damaged, else "quarantined" or "shown".

        `keys` are the value keys of the note's text, quote and scene.
        """
        if self.sealed or item_id in self.forgotten_ids:
            return "gone"
        visibility: Visibility = "shown"
        for key in keys:
            if key in self.forgotten:
                return "gone"
            if (kind, key) in self.quarantined:
                visibility = "quarantined"
        return visibility

    def has_forgotten(self, person: str, ids: Iterable[str]) -> bool:
        """Tell whether that person's note, which has had those ids, is forgotten as a whole."""
        return any((person, item_id) in self.forgotten_notes for item_id in ids)

    def hides_unshared(self, keys: list[str], *, is_private: bool, is_shared: bool) -> bool:
        """Tell whether a forget that did not reach everywhere hides a note with those keys."""
        if is_private and not self.forgotten_private.isdisjoint(keys):
            return True
        return not is_shared and not self.forgotten_unshared.isdisjoint(keys)

    def withheld_keys(self, kind: str) -> frozenset[str]:
        """Return the value keys for which a field such as `because` is removed from a note."""
        return self.forgotten.union(key for of_kind, key in self.quarantined if of_kind == kind)

    def removes(self, kind: str, keys: Iterable[str]) -> bool:
        return any(key in self.forgotten or (kind, key) in self.quarantined for key in keys)

    def cleaned(self, kind: str, item: Json) -> Json | None:
        """Return a stored item as it may be written again, or None if it is withheld."""
        if self.visibility(kind, id_of(kind, item), identity_keys(item)) != "shown":
            return None
        withheld = self.withheld_keys(kind)
        return redacted_keeping_paths(without_fields(item, withheld) if withheld else item)
