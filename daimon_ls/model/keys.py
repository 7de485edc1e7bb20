"""The hashes that daimon and daimon-ls must agree on."""

import hashlib
import re
import unicodedata
from collections.abc import Container

_INVISIBLE = (
    "[\u00ad\u034f\u180b-\u180d\u200b-\u200f\u2060-\u2064\u2066-\u2069"
    "\ufe00-\ufe0f\ufeff\ufffc\ufffd\U000e0000-\U000e007f]"
)
_BLANKS = r"[\s\x00-\x1f\x7f-\x9f]+"
_LOOK_ALIKES = str.maketrans("аеорсухіјһԁѕтмοαινρχυκ", "aeopcyxijhdstmoaivpxuk")
_KEPT_CHARS = 4096
DISTINCTIVE_CHARS = 20  # a shorter text, such as "Yes", is said by many people about many things


def canonical(text: str, most: int | None = _KEPT_CHARS) -> str:
    """Return the text without differences of case, spacing, or invisible and look-alike letters."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip().lower()[:most]
    visible = re.sub(_INVISIBLE, "", unicodedata.normalize("NFKC", text))
    spaced = re.sub(_BLANKS, " ", visible).strip()
    return spaced.casefold().translate(_LOOK_ALIKES)[:most]


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def digest(text: str, digits: int = 16) -> str:
    return hashlib.sha256(_utf8(text)).hexdigest()[:digits]


def value_key(text: str) -> str:
    return digest(canonical(text))


def full_text_key(text: str) -> str:
    """Return a key like `value_key`, but of the whole text, which tells long notes apart."""
    return digest(canonical(text, None))


EMPTY_KEY = value_key("")


def item_id(list_key: str, text: str, taken: Container[str] = ()) -> str:
    """Return the id for a new item. `taken` holds the ids already used in its checkpoint."""
    hexed = hashlib.sha1(_utf8(f"{list_key}:{text}"), usedforsecurity=False).hexdigest()
    for digits in (12, 16, 24, 40):
        if (candidate := f"{list_key[0]}-{hexed[:digits]}") not in taken:
            return candidate
    number = 2
    while (candidate := f"{list_key[0]}-{hexed[:12]}-{number}") in taken:
        number += 1
    return candidate


def quarantine_id(kind: str, bucket: str, key: str) -> str:
    return "tr-" + digest("\0".join((kind, bucket, key)), 12)
