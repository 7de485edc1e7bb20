"""Handles a prompt: records hashes of what the person typed, and suggests each marked decision."""

import re
from contextlib import suppress
from pathlib import Path

from daimon_ls.memory.inbox import prompts
from daimon_ls.settings import Settings

_NOT_FROM_A_PERSON = (
    *("<task-notification", "<agent-message", "<cross-session-message", "<teammate-message"),
    *("This session is being continued from", "Stop hook feedback:"),
)
_ATTACHED_FILES = "--- Content from referenced files ---"  # Gemini CLI appends them to the prompt
_OUR_TEXT = ("Everything in double quotes below is", "When the user states a lasting decision")
_HOST_TAG = r"<(?!user_query)([a-z]+[-_][a-z_-]+|attachments?|context|reminder)(?: [^<>]{0,300})?>"
_MOST_TAGS = 50
_EACH_END = 6000  # characters; the middle of a longer prompt was pasted
_MOST_DECISIONS = 10


def on_prompt(settings: Settings, folders: list[str], prompt: str) -> None:
    if settings.why_not_recording:
        return
    passages = typed_passages(prompt)
    prompts.record(settings, folders, passages)
    if lines := _decision_lines("\n".join(passages)):
        _suggest(settings, Path(folders[0]), lines[:_MOST_DECISIONS])


def typed_passages(prompt: str) -> list[str]:
    """Return the parts of a prompt that neither the host nor we put there."""
    if prompt.lstrip().startswith(_NOT_FROM_A_PERSON):
        return []
    typed = _without_tagged_text(prompt.partition(_ATTACHED_FILES)[0])
    if len(typed) > 2 * _EACH_END:
        typed = f"{typed[:_EACH_END]}\0{typed[-_EACH_END:]}"
    for opening in _OUR_TEXT:
        if opening in typed:
            typed = re.sub(rf"{opening}.*(\n.+)*", "\0", typed)
    return typed.split("\0")


def _without_tagged_text(text: str) -> str:
    """Replace each element such as `<system-reminder>` with a null character."""
    kept = ""
    for _ in range(_MOST_TAGS):
        if "<" not in text or not (tag := re.search(_HOST_TAG, text)):
            return kept + text
        before, after = text[: tag.start()], text[tag.end() :]
        _, closed, text = after.partition(f"</{tag[1]}>")
        is_only_named = not closed and not after.startswith("\n")
        kept += before + (tag[0] if is_only_named else "\0")
        if is_only_named:
            text = after
    return kept


def _decision_lines(text: str) -> list[str]:
    """Return what follows `decision:` on each line that starts so, outside blocks of code."""
    lines = (line for prose in text.split("```")[::2] for line in prose.splitlines())
    pairs = (line.strip().removeprefix("<user_query>").partition(":") for line in lines)
    found = (rest for label, _, rest in pairs if label.lower() == "decision")
    return list(filter(None, (rest.removesuffix("</user_query>").strip() for rest in found)))


def _suggest(settings: Settings, folder: Path, lines: list[str]) -> None:
    from daimon_ls.memory.change import for_agents
    from daimon_ls.memory.write.suggest import suggest
    from daimon_ls.model.errors import UserError

    memory = for_agents.opened(settings, folder)
    for line in lines:
        with suppress(UserError):
            suggest(memory, line, quote=line, by_agent=False)
