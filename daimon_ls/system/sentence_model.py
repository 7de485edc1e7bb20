"""A small sentence model on this machine. Importing this needs the `meaning` extra."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from daimon_ls.model.printable import encodable

_TOKENS = 128  # of a longer text, the start stands for the whole
_CHARS = 2_000
_REMEMBERED = 2_000  # a question is often asked again in other words, and finds the same notes
_FATAL_ONLY = 4


class SentenceModel:
    """Turns text into unit vectors of half-precision numbers, as bytes. It is thread-safe."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        """Load the model. A bad file raises whatever the libraries raise."""
        onnxruntime.disable_telemetry_events()  # on Windows the variable is not read
        editable = Tokenizer.from_file(tokenizer)
        editable.padding, editable.truncation = None, Truncation(_TOKENS)
        self._tokenizer = editable.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL_ONLY
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]
        self.vector = lru_cache(_REMEMBERED)(self._vector)

    def _vector(self, text: str) -> bytes:
        """Return one text's vector. In a batch, it would depend on the other texts."""
        tokens = self._tokenizer.encode(encodable(text[:_CHARS]))
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
        [by_token] = self._session.run(None, inputs)[0]
        mean = np.einsum("td->d", by_token)
        return bytes((mean / np.linalg.norm(mean)).astype(np.float16).tobytes())

    @staticmethod
    def cosines(vector: bytes, others: list[bytes]) -> list[float]:
        one = np.frombuffer(vector, np.float16).astype(np.float32)
        many = np.frombuffer(b"".join(others), np.float16).reshape(-1, len(one))
        return list(map(float, (many * one).sum(axis=1)))
