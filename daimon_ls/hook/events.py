"""Reads the events of every host into one form, and formats the answer for that host.

Several hosts also run each other's hook files, so only the payload can tell which host this is.
"""

import os
import re
from typing import Any, Literal, NamedTuple

from daimon_ls.hook import tools
from daimon_ls.hook.tools import text_of
from daimon_ls.model.touches import Touch

Kind = Literal["start", "prompt", "tool", "compaction"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("sessionstart", "subagentstart"), "start"),
    **dict.fromkeys(("userpromptsubmit", "userpromptsubmitted"), "prompt"),
    **dict.fromkeys(("beforeagent", "beforesubmitprompt"), "prompt"),
    **dict.fromkeys(("posttooluse", "aftertool"), "tool"),
    **dict.fromkeys(("precompact", "postcompact", "precompress"), "compaction"),
}


class Event(NamedTuple):
    kind: Kind
    session: str  # a subagent has its own, since it has its own context
    call: str  # the host's id for this tool call, if it gives one
    folders: list[str]  # the agent's folders, starting with its working folder
    touches: list[Touch]  # with absolute paths
    forgets: bool  # the model has lost what it was told
    is_subagent: bool = False
    prompt: str = ""
    host: str = ""  # a key of `hosts.table.HOSTS`


def read(payload: dict[str, Any]) -> Event | None:
    """Return the event that a payload describes, or None if it needs no answer."""
    kind = _KINDS.get(_name(payload).lower())
    if kind is None:
        return None
    given = [payload.get("cwd"), *map(_root, payload.get("workspace_roots") or ())]
    folders = [folder for folder in given if folder and isinstance(folder, str)] or [os.getcwd()]
    tool = text_of(payload, "tool_name", "toolName")
    arguments = payload.get("tool_input") or payload.get("toolArgs") or {}
    touches = tools.touches(tool, arguments, folders[0])
    if touches and _lacks_shell_folder(payload):
        from daimon_ls.hook import unknown_folder

        touches = unknown_folder.settled(touches, folders[0], text_of(payload, "tool_response"))
    if kind == "tool" and not touches:
        return None
    session = text_of(payload, "conversation_id", "session_id", "sessionId") or folders[0]
    name = _name(payload)
    subagent = text_of(payload, "agent_id")
    if "agentName" in payload and kind == "start":  # Copilot CLI gives a subagent no id
        subagent = f"{payload['agentName']} {payload.get('timestamp')}"
    may_be_gemini = name in ("AfterTool", "PreCompress", "SessionStart") and "timestamp" in payload
    summary = _last_summary(text_of(payload, "transcript_path")) if may_be_gemini else None
    if summary is not None and payload.get("trigger") == "auto":
        return None
    return Event(
        kind,
        f"{session} {subagent} {summary or ''}",
        text_of(payload, "timestamp" if name == "AfterTool" else "tool_use_id"),
        folders,
        [t._replace(path=os.path.join(folders[0], os.path.expanduser(t.path))) for t in touches],
        kind == "compaction" or payload.get("source") in ("compact", "clear"),
        bool(subagent),
        text_of(payload, "prompt"),
        _host(payload),
    )


def _host(payload: dict[str, Any]) -> str:
    """Return the host that sent a tool's event. VS Code's agent counts as Copilot."""
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    if _name(payload) == "AfterTool":
        return "gemini"
    if "turn_id" in payload:
        return "codex"
    return "copilot" if payload.keys() & {"timestamp", "toolName", "tool_result"} else "claude"


def _lacks_shell_folder(payload: dict[str, Any]) -> bool:
    """Tell whether this is a command that Codex may have run in a folder that it does not name."""
    is_codex_shell = "turn_id" in payload and payload.get("tool_name") == "Bash"
    return is_codex_shell and "workdir" not in payload["tool_input"]


def _root(given: object) -> object:
    """Drop the slash that Cursor puts before a drive on Windows, as in `/c:/Users`."""
    return re.sub(r"^/(?=[A-Za-z]:([/\\]|$))", "", given) if isinstance(given, str) else given


def _last_summary(transcript: str) -> str | None:
    """Return the last summary in a Gemini CLI transcript, "" if none, or None if no transcript.

    Gemini CLI announces a compression before every turn, but only a real one leaves a summary.
    """
    if not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        _, found, rest = file.read().rpartition(b"<state_snapshot>")
    summary, closed, _ = rest.partition(b"</state_snapshot>")
    return ascii(summary) if found and closed else ""


def _name(payload: dict[str, Any]) -> str:
    """Return the event's name. Copilot CLI sends none, so it is inferred from the fields."""
    by_field = {"toolResult": "postToolUse", "source": "sessionStart", "trigger": "preCompact"}
    by_field |= {"agentName": "subagentStart", "prompt": "userPromptSubmitted"}
    implied = next((name for field, name in by_field.items() if field in payload), "")
    return text_of(payload, "hook_event_name", "hookEventName") or implied


def answer(payload: dict[str, Any], text: str, for_person: str | None) -> dict[str, object]:
    """Wrap text in the host's answer format. A permission is never set: it could approve a tool."""
    name = text_of(payload, "hook_event_name", "hookEventName")
    if "cursor_version" in payload or "conversation_id" in payload:
        return {"additional_context": text}
    flat = {"additionalContext": text}
    if not name or "tool_result" in payload:  # Copilot CLI
        return {**flat}
    nested = {"hookSpecificOutput": {"hookEventName": name, **flat}}
    # At a session's start, Copilot CLI differs from Gemini CLI and VS Code only by what it omits.
    may_be_copilot = "timestamp" in payload and "transcript_path" not in payload
    if name == "SessionStart" and may_be_copilot:
        return {**nested, **flat}
    return {**nested, "systemMessage": for_person} if for_person else {**nested}
