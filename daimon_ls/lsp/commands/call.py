"""One call of a command: its checked arguments, and how it asks for text and reports failure."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from daimon_ls.lsp.protocol import log
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.protocol.client import Editor
from daimon_ls.lsp.protocol.form import Form, Typed
from daimon_ls.lsp.render import messages
from daimon_ls.lsp.session import sharing
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.lsp.session.workspace import Workspace
from daimon_ls.memory.read import lookup
from daimon_ls.model.errors import BadInput, NotPublished, Refused, is_foreseen
from daimon_ls.model.notes import Json

T = TypeVar("T")
Use = Callable[[Typed], Awaitable[Json | None]]

_TYPE_NAMES = {str: "text", bool: "true or false", int: "a whole number", list: "a list"}
_NOW_SHARED = (
    "that is not saved yet: sharing has started since you began, so your team will read it"
)


class EditAgain(Exception):
    """The user chose to go back to the text that they typed."""


def show_error(editor: Editor, name: str, error: Exception, uri: str | None = None) -> None:
    if is_foreseen(error):
        sentence, actions = messages.plain(
            messages.cause_of(error), has_buttons=editor.can.message_actions
        )
        editor.show_error(sentence, [action.as_json(uri) for action in actions])
    else:
        log.failure(name, error)
        editor.show_error(f"That failed unexpectedly. Daimon's log says where in {name}.")


@dataclass(frozen=True)
class Call:
    workspace: Workspace
    name: str
    arguments: Json

    @property
    def editor(self) -> Editor:
        return self.workspace.editor

    @property
    def project(self) -> Checkout:
        return self.workspace.project(self.get("uri", str))

    def get(self, key: str, expected: type[T]) -> T | None:
        value = self.arguments.get(key)
        if value is not None and type(value) is not expected:
            raise BadInput(f"{key} must be {_TYPE_NAMES.get(expected, 'an object')}")
        return value

    def need(self, key: str) -> str:
        if not (value := self.get(key, str)):
            raise BadInput(f"{self.name} needs the argument {key}")
        return value

    def target(self, key: str = "id") -> str:
        """Return the note that the call is about. `author` tells apart notes that share an id."""
        return lookup.with_author(self.need(key), self.get("author", str))

    def flag(self, key: str, default: bool) -> bool:
        value = self.get(key, bool)
        return default if value is None else value

    def number(self, key: str, least: int) -> int | None:
        value = self.get(key, int)
        if value is not None and not least <= value < 2**31:
            raise BadInput(f"{key} must be {least} or more, and below 2,147,483,648")
        return value

    def texts(self, key: str) -> list[str]:
        values: list[Any] = self.get(key, list) or []
        if not all(isinstance(value, str) for value in values):
            raise BadInput(f"{key} must be a list of texts")
        return values

    def one_or_more(self, key: str) -> list[str] | None:
        """Return an argument that is a text or a list of texts, or None if it is missing."""
        value = self.arguments.get(key)
        if value is None:
            return None
        return [value] if isinstance(value, str) else self.texts(key)

    def tell(self, message: str, actions: Iterable[Action] = (), *, warning: bool = False) -> str:
        uri = self.get("uri", str)
        say = self.editor.warn if warning else self.editor.say
        say(message, [action.as_json(uri) for action in actions])
        return message

    def is_typed(self, key: str) -> bool:
        """Tell whether a person types that text in a box, to which they can be sent back."""
        was_typed = self.get(key, str) is None or self.flag("typed", False)
        return was_typed and self.editor.can.prompts

    async def with_text(self, key: str, form: Form, use: Use) -> Json | None:
        """Run `use` on that argument; if it is missing, on what the user types or drafts.

        Words that a person typed and that are refused come back, to be mended.
        """
        text = self.get(key, str)
        if text is not None and not self.flag("typed", False):
            return await use(Typed(text, private=bool(form.private)))
        is_promised = text is None and await self._promises_to_keep_it_here(form)

        async def use_as_promised(typed: Typed) -> Json | None:
            nonlocal form, is_promised
            if is_promised and not typed.private and not await self._obstacle():
                form, is_promised = replace(form, readers=messages.readers(None)), False
                raise Refused(_NOW_SHARED)
            return await use(typed)

        if text is None and not self.editor.can.prompts:
            return self._draft(form, use_as_promised)
        typed = form.filled(text) or await self.editor.prompt(form)
        while typed:
            is_taken, done = await self._attempt(use_as_promised, typed)
            if is_taken:
                return done
            typed = await self.editor.prompt(form.holding(typed))
        return None

    async def _obstacle(self) -> messages.Obstacle | None:
        """Return why new notes stay on this machine, or None if the team gets them."""
        self.workspace.reload_settings()
        return await self.project.read(sharing.for_new_notes)

    async def _promises_to_keep_it_here(self, form: Form) -> bool:
        """Tell whether the form says that the text stays here because nothing is shared yet."""
        obstacle = await self._obstacle() if form.readers else None
        return obstacle is not None and form.readers == messages.readers(obstacle)

    def _draft(self, form: Form, use: Use) -> Json:
        async def accept(typed: Typed) -> bool:
            return (await self._attempt(use, typed))[0]

        folder = self.workspace.settings.state_dir / "drafts"
        return {"draft": self.workspace.drafts.begin(folder, form, accept).as_uri()}

    async def _attempt(self, use: Use, typed: Typed) -> tuple[bool, Json | None]:
        try:
            return True, await use(typed)
        except EditAgain:
            return False, None
        except Exception as error:
            show_error(self.editor, self.name, error, self.get("uri", str))
            return isinstance(error, NotPublished), None  # that change is still saved here
