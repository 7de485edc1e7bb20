"""Finds and loads the model that the user has chosen, if any."""

import threading
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.model.errors import UserError
from daimon_ls.model.printable import one_line
from daimon_ls.settings import Settings
from daimon_ls.system.state_files import StateFile

if TYPE_CHECKING:
    from daimon_ls.system.sentence_model import SentenceModel

WEIGHTS, TOKENIZER = "model.onnx", "tokenizer.json"
_loading = threading.Lock()


class InstalledModel(NamedTuple):
    name: str
    id: str  # a digest of its files
    folder: Path


def home(settings: Settings) -> Path:
    """Return the model's folder. It is outside the cache, since it is never fetched unasked."""
    return settings.state_dir / "meaning"


def record(settings: Settings) -> StateFile:
    """Return the state file that names the chosen model."""
    return StateFile(home(settings) / "model.json")


def has_extra() -> bool:
    """Tell whether the packages of the `meaning` extra are installed."""
    return all(map(find_spec, ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")))


def chosen(settings: Settings) -> InstalledModel | None:
    """Return the model that the user installed, if any."""
    saved = record(settings).read()
    name, model_id = saved.get("name"), saved.get("id")
    if not (isinstance(name, str) and isinstance(model_id, str)):
        return None
    return InstalledModel(name, model_id, home(settings) / model_id)


def in_use(settings: Settings) -> InstalledModel | None:
    """Return the chosen model, if the packages that run it are installed."""
    return found if (found := chosen(settings)) and has_extra() else None


def load(folder: Path) -> "SentenceModel":
    """Load a model, once for each process. Raise UserError if it does not work."""
    with _loading:
        return _load(folder)


@lru_cache(1)
def _load(folder: Path) -> "SentenceModel":
    try:
        from daimon_ls.system.sentence_model import SentenceModel

        model = SentenceModel(folder / WEIGHTS, folder / TOKENIZER)
        model.vector("A model of another kind fails here.")
    except Exception as error:  # those libraries' errors share no other class
        raise UserError(f"the model does not load: {one_line(str(error), 200)}") from None
    return model
