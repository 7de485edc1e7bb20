"""What the client can do, read once from its `initialize` request."""

import re
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

_VS_CODE = re.compile(r"visual studio code|vscod|code-server|code - oss|cursor|windsurf", re.I)


@dataclass(frozen=True)
class Capabilities:
    encoding: str = "utf-16"
    lenses: bool = False
    lens_refresh: bool = False
    hint_refresh: bool = False
    action_kinds: bool = False  # takes code actions that are more than commands
    markdown: bool = True
    confirmations: bool = False
    progress: bool = False
    watches_files: bool = False
    prompts: bool = False
    message_actions: bool = False  # shows actions as buttons on a message
    vs_code: bool = False  # draws `$(name)` as an icon, and filters workspace symbols itself


def read_capabilities(params: types.InitializeParams, encoding: str) -> Capabilities:
    def announced(path: str) -> Any:
        value: Any = params.capabilities
        for name in path.split("."):
            value = getattr(value, name, None)
        return value

    sent = params.initialization_options
    options = sent if isinstance(sent, dict) else {}
    formats = announced("text_document.hover.content_format")
    name = params.client_info.name if params.client_info else ""
    return Capabilities(
        encoding=encoding,
        lenses=announced("text_document.code_lens") is not None,
        lens_refresh=bool(announced("workspace.code_lens.refresh_support")),
        hint_refresh=bool(announced("workspace.inlay_hint.refresh_support")),
        action_kinds=announced("text_document.code_action.code_action_literal_support") is not None,
        markdown=not formats or types.MarkupKind.Markdown in formats,
        confirmations=announced("window.show_message") is not None
        or options.get("confirmations") is True,
        progress=bool(announced("window.work_done_progress")),
        watches_files=bool(announced("workspace.did_change_watched_files.dynamic_registration")),
        prompts=options.get("prompts") is True,
        message_actions=options.get("offers") is True,
        # Forks go by many names, but all use the client library that renders with `marked`.
        vs_code=bool(_VS_CODE.search(name)) or announced("general.markdown.parser") == "marked",
    )
