"""Keeps salted hashes of the last day's prompts, so that a quote can be checked against them.

A prompt is one file: a line of JSON with its folders and salt, then a hash of each run of three
words, in order. This runs before every prompt, so it imports little.
"""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2s
from pathlib import Path

from daimon_ls.model.keys import canonical
from daimon_ls.settings import Settings
from daimon_ls.system import files

RUN = 3  # words in one hash
_HASH_BYTES = 4
_KEPT_SECONDS = 24 * 60 * 60
_FIRST_UNSPACED = "\u0e00"  # from Thai on, many scripts put no spaces between words


def words_of(text: str) -> list[str]:
    """Return the words of a text, without case, punctuation or Markdown."""
    plain = re.sub(r"\]\([^\s()]*\)|[*`~]", "", canonical(text, None))
    if not plain.isascii():
        plain = "".join(f" {one} " if one >= _FIRST_UNSPACED else one for one in plain)
    return re.findall(r"[^\W_]+", plain)


def _hashes(words: list[str], salt: bytes) -> bytes:
    runs = (" ".join(words[at : at + RUN]).encode() for at in range(len(words) - RUN + 1))
    return b"".join(blake2s(run, digest_size=_HASH_BYTES, salt=salt).digest() for run in runs)


def record(settings: Settings, folders: list[str], passages: list[str]) -> None:
    """Store the hashes of one prompt's passages, and delete the prompts that have expired."""
    remove_expired(settings)
    salt = os.urandom(blake2s.SALT_SIZE)
    hashes = bytes(_HASH_BYTES).join(_hashes(words_of(passage), salt) for passage in passages)
    if hashes:
        header = json.dumps({"folders": folders, "salt": salt.hex()}).encode()
        folder = files.private_dir(settings.state_dir / "prompts")
        file = folder / f"{int(time.time())}-{salt.hex()}"
        file.touch(0o600)
        file.write_bytes(header + b"\n" + hashes)


def remove_expired(settings: Settings) -> list[str]:
    """Delete the prompts that are over a day old, and return the names of the others."""
    folder, now, kept = settings.state_dir / "prompts", time.time(), []
    for name in os.listdir(folder) if folder.is_dir() else ():
        with suppress(OSError, ValueError):
            if abs(now - int(name.partition("-")[0])) < _KEPT_SECONDS:
                kept.append(name)
            else:
                (folder / name).unlink()
    return kept


def folders_where_typed(settings: Settings, quote: str) -> Iterator[Path]:
    """Yield the folders of each prompt that holds the quote. An ellipsis may skip words."""
    parts = list(filter(None, map(words_of, re.split(r"\.{3}|…", quote))))
    for name in remove_expired(settings):
        with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged file proves nothing
            line, _, hashes = (settings.state_dir / "prompts" / name).read_bytes().partition(b"\n")
            header = json.loads(line)
            salt = bytes.fromhex(header["salt"])
            if _holds(hashes, [words_of(quote)], salt) or _holds(hashes, parts, salt):
                yield from map(Path, header["folders"])


def _holds(hashes: bytes, parts: list[list[str]], salt: bytes) -> bool:
    """Tell whether the hashes hold each of the parts, in that order."""
    for words in parts:
        wanted = _hashes(words, salt)
        if not wanted or wanted not in hashes:
            return False
        hashes = hashes.partition(wanted)[2]
    return bool(parts)
