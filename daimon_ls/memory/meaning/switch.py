"""Turns search by meaning on and off. This holds the only download that daimon-ls makes."""

import hashlib
import logging
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.meaning import model, vectors
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.search.vectors import Vectors
from daimon_ls.model.errors import BadInput, Refused, UserError
from daimon_ls.model.notes import Progress
from daimon_ls.model.printable import one_line, plural
from daimon_ls.settings import Settings
from daimon_ls.system import files

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_DIGEST = "6ea94d8f890e7e0ec326cd8e75eacdcbed9611a0c3d7cbff4e5eac08969213a8"  # see `_digest`
_LAYOUTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NO_EXTRA = (
    "search by meaning needs an extra: install daimon-ls again with [meaning],"
    " as in: uv tool install --force '.[meaning]'"
)


class MeaningStatus(NamedTuple):
    on: bool
    model: str | None
    missing: int  # standing notes with no vector yet
    message: str


def status(memory: Memory) -> MeaningStatus:
    if not (chosen := model.chosen(memory.settings)):
        return MeaningStatus(
            False, None, 0, "search by meaning is off; turn it on: daimon-ls meaning on"
        )
    if not model.has_extra():
        return MeaningStatus(False, chosen.name, 0, _NO_EXTRA)
    try:
        model.load(chosen.folder)
    except UserError as error:
        return MeaningStatus(False, chosen.name, 0, f"{error}; get it again: daimon-ls meaning on")
    missing = sum(1 for _ in memory.snapshot().select(Vectors, chosen.id).missing())
    waiting = f"; {plural(missing, 'standing note')} not yet indexed" if missing else ""
    return MeaningStatus(
        True, chosen.name, missing, f"search by meaning is on, with {chosen.name}{waiting}"
    )


def turn_on(memory: Memory, source: Path | None, progress: Progress | None = None) -> None:
    """Copy the model from that folder or download it, then index. A failure changes nothing."""
    if not model.has_extra():
        raise Refused(_NO_EXTRA)
    if source or not _is_downloaded(memory.settings):
        with tempfile.TemporaryDirectory(dir=files.private_dir(model.home(memory.settings))) as at:
            _install(memory.settings, source, Path(at))
    vectors.make(memory, progress)


def _is_downloaded(settings: Settings) -> bool:
    chosen = model.chosen(settings)
    try:
        return chosen is not None and chosen.id == _digest(chosen.folder) == _DIGEST
    except OSError:
        return False


def _install(settings: Settings, source: Path | None, scratch: Path) -> None:
    """Fetch a model into `scratch`, check it, and put it in place of any other."""
    staged = files.private_dir(scratch / "model")
    found = _files_in(source or _download(scratch / "download"))
    for name, path in zip((model.WEIGHTS, model.TOKENIZER), found, strict=True):
        files.write_atomic(staged / name, path.read_bytes())
    model_id = _digest(staged)
    if not source and model_id != _DIGEST:
        raise UserError(f"the download is not the {REPOSITORY} that was expected; nothing changed")
    model.load(staged)
    for other in filter(Path.is_dir, model.home(settings).iterdir()):
        if other != scratch:
            shutil.rmtree(other)
    staged.rename(model.home(settings) / model_id)
    name = REPOSITORY if model_id == _DIGEST else os.path.abspath(source or "")
    model.record(settings).write({"name": name, "id": model_id})


def _files_in(folder: Path) -> tuple[Path, Path]:
    """Return the paths of the weights and the tokenizer in a model's folder."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder")
    weights = next(filter(Path.is_file, map(folder.joinpath, _LAYOUTS)), None)
    if not weights or not (folder / model.TOKENIZER).is_file():
        raise BadInput(f"{folder} must hold {model.TOKENIZER}, and one of {', '.join(_LAYOUTS)}")
    return weights, folder / model.TOKENIZER


def _digest(folder: Path) -> str:
    parts = ((folder / name).read_bytes() for name in (model.WEIGHTS, model.TOKENIZER))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _download(folder: Path) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        for name in (_LAYOUTS[0], model.TOKENIZER):
            hf_hub_download(REPOSITORY, name, revision=_REVISION, local_dir=folder, token=False)
    except Exception as error:  # the hub's own errors, and those of its HTTP client
        cause = one_line(str(error.__cause__ or error), 200)
        cure = "fetch it another way, and give its folder with --from"
        raise UserError(f"{REPOSITORY} could not be downloaded ({cause}); {cure}") from None
    return folder


def turn_off(memory: Memory) -> None:
    """Remove the model and the vectors."""
    if model.home(memory.settings).exists():
        shutil.rmtree(model.home(memory.settings))
    memory.snapshot().select(Vectors, "").clear()
