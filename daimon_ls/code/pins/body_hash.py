"""The hash by which daimon recognises the body of a Python definition."""

import ast
import functools
import hashlib
import warnings

from daimon_ls.code.text.lines import to_bytes


@functools.lru_cache(maxsize=512)
def body_hashes(definition: str) -> frozenset[str]:
    """Return the hashes that daimon computes for a definition on Python 3.11, 3.12 and later.

    The set is empty if this Python cannot parse the definition.
    """
    is_indented = definition[:1] in " \t"
    try:
        with warnings.catch_warnings(action="ignore"):  # such as invalid escapes
            node = ast.parse(f"if 1:\n{definition}" if is_indented else definition).body[0]
        node = node.body[0] if isinstance(node, ast.If) else node
        dumps = [ast.dump(node), *(_dump(node, minor) for minor in (11, 12, 13))]
    except (SyntaxError, ValueError, IndexError, RecursionError, MemoryError):
        return frozenset()
    return frozenset(hashlib.sha256(to_bytes(dump)).hexdigest() for dump in dumps)


def _dump(value: object, minor: int) -> str:
    """Return `ast.dump` as of Python 3.`minor`: 3.12 adds `type_params`, 3.13 drops empty lists."""
    if isinstance(value, list):
        return f"[{', '.join(_dump(item, minor) for item in value)}]"
    if not isinstance(value, ast.AST):
        return repr(value)
    fields = dict(ast.iter_fields(value))
    if isinstance(value, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        fields.setdefault("type_params", [])
        if minor < 12:
            del fields["type_params"]
    shown = (
        f"{name}={_dump(field, minor)}"
        for name, field in fields.items()
        if not (field is None and getattr(type(value), name, ...) is None)
        and not (minor >= 13 and field == [])
    )
    return f"{type(value).__name__}({', '.join(shown)})"
