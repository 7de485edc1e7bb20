"""Archives that only whoever has a secret can read or make."""

import hmac
import os
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

_SALT_BYTES, _NONCE_BYTES, _TAG_BYTES = 20, 12, 16
_HEAD_BYTES = _SALT_BYTES + _NONCE_BYTES
_CHUNK_BYTES = 2**20


def _cipher(secret: bytes, head: bytes) -> Cipher[modes.GCM]:
    """Return AES-256-GCM with a key of this archive's own. The secret must not be guessable."""
    key = hmac.digest(head[:_SALT_BYTES], secret, "sha256")
    return Cipher(algorithms.AES(key), modes.GCM(head[_SALT_BYTES:]))


def pack(root: Path, paths: Iterable[Path], archive: Path, secret: bytes) -> None:
    """Write those files and folders under `root` to the archive. Nothing readable leaves `root`."""
    head = os.urandom(_HEAD_BYTES)
    encryptor = _cipher(secret, head).encryptor()
    with tempfile.TemporaryFile(dir=root) as plain:
        with zipfile.ZipFile(plain, "w", strict_timestamps=False) as packed:
            for path in paths:
                packed.write(path, path.relative_to(root))
        plain.seek(0)
        archive.unlink(missing_ok=True)  # a link is replaced, and not followed
        with archive.open("xb") as sealed:
            sealed.write(head)
            while chunk := plain.read(_CHUNK_BYTES):
                sealed.write(encryptor.update(chunk))
            sealed.write(encryptor.finalize() + encryptor.tag)


def unpack(archive: Path, root: Path, secret: bytes) -> bool:
    """Unpack the archive into `root`, or return False unless it is whole and has that secret."""
    left = archive.stat().st_size - _HEAD_BYTES - _TAG_BYTES if archive.is_file() else 0
    if left <= 0:
        return False
    with archive.open("rb") as sealed, tempfile.TemporaryFile(dir=root) as plain:
        decryptor = _cipher(secret, sealed.read(_HEAD_BYTES)).decryptor()
        while chunk := sealed.read(min(left, _CHUNK_BYTES)):
            plain.write(decryptor.update(chunk))
            left -= len(chunk)
        try:
            decryptor.finalize_with_tag(sealed.read(_TAG_BYTES))
        except InvalidTag:
            return False
        with zipfile.ZipFile(plain) as packed:
            packed.extractall(root)
    return True
