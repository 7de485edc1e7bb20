"""`review`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from daimon_ls.cli import render
from daimon_ls.cli.invocation import open_with_code
from daimon_ls.cli.output import Output
from daimon_ls.cli.parser import Args, Commands, add_command
from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read.lookup import target_of
from daimon_ls.memory.read.review import ToReview, review
from daimon_ls.memory.write.acts import adopt, confirm, decide, edit, reply, suggestions
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.undo.changes import Changes, recorded
from daimon_ls.memory.write.undo.take_back import take_back
from daimon_ls.model.errors import UserError, explain
from daimon_ls.model.printable import plural
from daimon_ls.system import keyboard

Choices = dict[str, tuple[str, Callable[[], Outcome]]]  # by key, each with its name

_NOTHING = "nothing needs review"
_UNDONE_BY = {
    "c": "confirm {} --undo",
    "r": "retire {} --undo",
    "p": "confirm {} --undo",
    "e": "edit {} --undo",
    "w": "reply {} --undo",
    "o": "adopt {} --undo",
}


def register(commands: Commands) -> None:
    about = "go through the notes that need a person, with one key for each"
    parser = add_command(commands, "review", _review, about, "review\nreview --all")
    about = "also list stale notes that are for others, and your agent's recent decisions"
    parser.add_argument("--all", action="store_true", help=about)


def _review(args: Args, output: Output) -> None:
    memory = open_with_code(args, output)
    items = review(memory, everything=args.all)
    if args.json:
        output.print_json([item.as_json() for item in items])
    elif not items:
        output.say(_NOTHING)
    elif memory.actor.is_person:
        _review_one_by_one(memory, items, output)
    else:
        output.show(line for item in items for line in render.to_review(item))
    output.warn(*memory.snapshot().notices)


def _review_one_by_one(memory: Memory, items: list[ToReview], output: Output) -> None:
    done: dict[int, Changes] = {}
    at, key = 0, "q"
    while at < len(items):
        output.show([[], *render.to_review(items[at], f"{at + 1}/{len(items)}  ")])
        choices = _choices(memory, items[at])
        key = _ask_for_key(
            {
                **{key: name for key, (name, _) in choices.items()},
                "s": "skip",
                **({"u": "undo"} if done else {}),
                "q": "quit",
            }
        )
        if key == "q":
            break
        try:
            if key == "u":
                output.tell(take_back(memory, done[max(done)], done.values()))
                at = done.popitem()[0]
                continue
            if key != "s":
                with recorded(Changes()) as changes:
                    output.tell(choices[key][1]())
                done[at] = changes
            at += 1
        except UserError as error:
            output.warn(explain(error))
    output.say("", f"{plural(len(done), 'note')} dealt with, {len(items) - len(done)} left")
    # The list has ended, and with it the key that undoes.
    if key in _UNDONE_BY and not items[-1].note.suggested:
        command = _UNDONE_BY[key].format(items[-1].note.item_id)
        output.say(f"to undo the last: daimon-ls {command}")


def _ask_for_key(names: dict[str, str]) -> str:
    print("  ".join(f"[{key}] {name}" for key, name in names.items()), end="  ", flush=True)
    while (key := keyboard.read_key().replace(" ", "s") or "q") not in names:
        pass
    print(names[key])
    return key


def _ask_for_text(prompt: str) -> str:
    print(f"{prompt}: ", end="", flush=True)
    return keyboard.read_line()


def _suggestion_choices(memory: Memory, item_id: str) -> Choices:
    def current() -> Suggestion:
        return suggestions.still_waiting(memory, item_id)

    def place() -> Outcome:
        where = _ask_for_text("Where")
        return suggestions.accept(memory, current(), [where], Path.cwd())

    def reword() -> Outcome:
        text = _ask_for_text("New words")
        suggestions.reword(memory, current(), text)
        return suggestions.accept(memory, current())

    return {
        "c": ("confirm and share", lambda: suggestions.accept(memory, current())),
        "r": ("drop", lambda: suggestions.drop(memory, current())),
        "p": ("place and share", place),
        "e": ("edit and share", reword),
    }


def _choices_between(memory: Memory, item: ToReview) -> Choices:
    choices: Choices = {
        str(number): (f"keep only {number}", partial(decide.keep_only, memory, item, note))
        for number, note in enumerate(item.notes[:9], 1)
    }
    return choices | {"c": ("keep all", partial(decide.keep, memory, item))}


def _choices(memory: Memory, item: ToReview) -> Choices:
    if item.note.suggested:
        return _suggestion_choices(memory, item.note.item_id)
    if item.others:
        return _choices_between(memory, item)
    ids = [item_id := target_of(item.note)]

    def pin() -> Outcome:
        return confirm.confirm(memory, ids, at=_ask_for_text("PATH:START-END"), cwd=Path.cwd())

    choices: Choices = {
        "a": ("accept", lambda: decide.accept(memory, item)),
        "c": ("confirm", lambda: decide.keep(memory, item)),
        "o": ("adopt", lambda: adopt.adopt(memory, ids)),
        "r": ("retire", lambda: decide.drop(memory, item)),
        "p": ("pin elsewhere", pin),
        "e": ("edit", lambda: edit.edit(memory, item_id, text=_ask_for_text("New words"))),
        "w": ("write a reply", lambda: reply.reply(memory, item_id, _ask_for_text("Reply"))),
    }
    unfit = {
        "a": not item.proposal,
        "o": not item.note.standing or item.note.is_users,
        "e": not item.note.is_users,
    }
    return {key: choice for key, choice in choices.items() if not unfit.get(key)}
