"""Tells a secret from a word, a type, a variable, a placeholder or an expression."""

import enum

from daimon_ls.model.redaction import names, words
from daimon_ls.model.redaction.finding import MARKER_START, compiled, word_set
from daimon_ls.model.redaction.names import Sort


class Context(enum.Enum):
    """The kind of text that surrounds a value."""

    QUOTED = enum.auto()  # a string literal: never a variable or a type
    LITERAL = enum.auto()  # a shell, a URL or a connection string, which need no quotes
    ALONE = enum.auto()  # the rest of its line: YAML or INI, but perhaps code or a comment
    UNSURE = enum.auto()  # code or a sentence, where words are only words


_MAYBE_CODE = (Context.ALONE, Context.UNSURE)
JUDGED_CHARS = 100  # enough to tell; a bound keeps the time linear when values overlap
_SHORTEST = 8  # the specification's limit
_SHORTEST_PASSWORD = 6  # people do choose `hunter2` and `123456`
_SHORTEST_STATED_PASSWORD = 4  # in quotes or after `NAME=`, even a PIN is plainly a value

_INTERPOLATION = (
    r"^(?:\$[{(][\w{< ]|\{\{|#\{|<[%?]|\{\d*\}|\\\(|\$env:)|[$#]\{[\w.]+\}|\{\{ ?[\w.]+ ?\}\}"
    r"|(?<![A-Za-z0-9])\{[A-Za-z_][\w.\[\]'\"()]*\}|^\$[A-Z_][A-Z0-9_]*+(?:$|[/:.-])"
    r"|^(?:%[\w.]+%|%(?:\(\w+\))?[sdvq](?:\\n)?|\$\d|@[\w.]+@)$"
)
_PLACEHOLDER = (
    r"(?i)<[\w .:|/-]+>?$|\[[a-z _-]+\]?$|\([a-z _-]+\)?$|__\w+__$|[\W_]+$|x{1,7}$|.{0,8}\*{3}"
    r"|.{0,12}\.\.\.|<\|.*\|>$|(?:your|insert|replace|enter|put)(?:[ _-][a-z]+)+$|.*[ _-]here$"
    r"|your[a-z]*(?:key|token|password|secret)$|placeholder$|.*(?:a-z|0-9)[\]0A]"
)
_LOCATION = (
    r"(?:~|\.\.?)[/\\]|/[A-Za-z][a-z._-]++(?:/|$)|[A-Za-z]:\\|[a-z][a-z0-9+]*://|arn:aws"
    r"|(?:classpath|file|env|vault|urn|secret):[A-Za-z/]|[a-z.+-]+@[a-z-]+\.[a-z.]+$"
    r"|[\w./\\-]+\.(?:pem|key|crt|p12|jks|json|txt|env|ya?ml|toml|md|py|[jt]sx?|go|rs|rb|java|cs"
    r"|cpp|[ch]|php|html)(?::[\d:-]+)?$"
)
_QUANTITY = (
    r"(?i)[<>~=]*(?:v|python|java|node)?\d{1,4}(?:[.,:/-]\d{1,3}){1,5}[a-z%+]{0,7}$"
    r"|[a-z-]{4,}=\d+$|#\d+$|\d{4}-\d\d-\d\dT"
    r"|[<>~=]*\d{1,4}\+?-?(?:bits?|bytes?|char\w*|digits?|min\w*|sec\w*|hours?|days?|[kmhs]|ms)$"
)
_FRACTION = r"[-+$€£]?(?:[\d,_]{0,12}\.\d{1,20}|\d(?:\.\d{1,20})?[eE][-+]\d{1,3})[%fF]?"
_GROUPED = r"[-+$€£]?\d{1,3}(?:[,_]\d{3}){1,4}"
_WHOLE = r"[-+$€£]?\d{1,12}(?:[eE]\d{1,2}|[kKM])?"
_MEASURES = word_set(
    """average avg budget completion cost count fee input limit max maximum mean min minimum num
    output per price prompt quota rate ratio threshold total usd weight"""
)
_CODE = (
    r"(?:\[\d*\]|&'|[$@&*!:?(\[{-]|\.\.\.){0,3}"
    r"(?P<path>[A-Za-z_]\w*+(?:(?:\.|::|->|\?\.|!\.|[#|\\+=])[$@]?[A-Za-z_]\w*+)*+)"
    r"(?:(?P<opening>!?[(\[<{]).*|[?!*&>)\]}]*)$"
)
_OPENERS = word_set("my super top very")  # how made-up passwords begin, and variables seldom do
_MESSAGE_WORDS = word_set(
    """can cannot characters confirm doesn enter expired forgot incorrect invalid match missing must
    please required reset should wrong your"""
)


def is_secret(value: str, name: str, sort: Sort, context: Context) -> bool:
    """Tell whether a value is a secret, given its name and the text around it."""
    value = value[:JUDGED_CHARS]
    if len(value) < _least_length(sort, context) or is_placeholder(value):
        return False
    if _is_plain_number(value, name, sort):
        return False
    if len(value) == JUDGED_CHARS and not compiled(r"[\s(\[]").search(value):
        return True  # no word or variable is this long
    if context is not Context.QUOTED and _is_expression(value):
        return False
    if sort is not Sort.CHOSEN and context in _MAYBE_CODE and _is_numbered_type(value):
        return False
    if " " in value:
        return sort is not Sort.DOUBTFUL and _is_pass_phrase(value, sort, context)
    if not words.reads_as_words(value):
        return (sort is Sort.CHOSEN and context is Context.QUOTED) or not _is_quantity(value)
    if sort is Sort.DOUBTFUL or context is Context.UNSURE:
        return False
    return _are_chosen_words(value, name, sort, context)


def is_bare_pass_phrase(phrase: str, name: str) -> bool:
    """Tell whether unquoted words are a pass phrase, and not a comment about one."""
    parts = phrase.split()
    fewest = 3 if "phrase" in name.lower() or name.isupper() else 4  # fewer are often a comment
    return len(parts) >= fewest and not any(map(words.describes, parts))


def is_placeholder(value: str) -> bool:
    """Tell whether a value is a marker, a variable, a placeholder, or where a secret is kept."""
    return bool(
        MARKER_START in value
        or compiled(_INTERPOLATION).search(value)
        or compiled(_PLACEHOLDER).match(value)
        or compiled(_LOCATION).match(value)
        or (value.startswith("$") and words.reads_as_words(value[1:].replace("->", ".")))
    )


def _least_length(sort: Sort, context: Context) -> int:
    """Return the least length at which a value can be a secret."""
    is_stated = context in (Context.QUOTED, Context.LITERAL)
    if sort is Sort.CHOSEN:
        return _SHORTEST_STATED_PASSWORD if is_stated else _SHORTEST_PASSWORD
    return _SHORTEST_PASSWORD if is_stated and sort is Sort.ISSUED else _SHORTEST


def _is_plain_number(value: str, name: str, sort: Sort) -> bool:
    """Tell whether a value is an amount. Bare digits may be a PIN, unless the name is a measure."""
    is_amount = bool(compiled(f"{_FRACTION}|{_GROUPED}").fullmatch(value))
    if not is_amount and not compiled(_WHOLE).fullmatch(value):
        return False
    measures = not _MEASURES.isdisjoint(words.split(name))
    return (is_amount and measures) if sort is Sort.CHOSEN else (is_amount or measures)


def _is_quantity(value: str) -> bool:
    return bool(compiled(_QUANTITY).match(value))


def _is_numbered_type(value: str) -> bool:
    """Tell whether a value is whole words around one number, as `ERC20Token` is."""
    shape = compiled(r"([A-Za-z]+)\d{1,3}((?:[A-Z][a-z]{3,})+)\d?").fullmatch(value)
    return bool(shape and len(shape[2]) > 4 and all(map(words.reads_as_words, shape.groups())))


def _is_expression(value: str) -> bool:
    """Tell whether a value is a call, an index, a generic type, a member or a `$variable`."""
    if not (code := compiled(_CODE).match(value)):
        return False
    steps = compiled(r"\w+").findall(code["path"])
    if code["opening"]:
        return _is_call_or_index(steps[-1], value[code.start("opening") :])
    if len(steps) > 1:
        if words.names_code(steps[0]) or words.names_code(steps[-1]):
            return words.reads_as_words(" ".join(step.rstrip("0123456789") for step in steps))
        return "." not in value and len(steps[0]) > 3 and words.reads_as_words(" ".join(steps))
    if value.endswith("!"):
        return words.is_status(value[:-1].lower())
    return value != code["path"] and words.reads_as_words(code["path"])


def _is_call_or_index(head: str, rest: str) -> bool:
    """Tell whether a value with a bracket is code, and not a generated password."""
    if compiled(r"\w[#^%@$!~&]|[#^~]\w").search(rest):
        return False
    if rest.endswith((*")]>}([<{", "?")):
        return words.reads_as_words(head.rstrip("0123456789"))
    return words.reads_as_words(" ".join(compiled(r"\w+").findall(head + rest)))


def _is_pass_phrase(value: str, sort: Sort, context: Context) -> bool:
    """Tell whether several words are a pass phrase, and not a label or an error message."""
    parts = words.split(value)
    if context is Context.UNSURE or _is_label(value):
        return False
    is_about_it = words.names_code(value) or not _MESSAGE_WORDS.isdisjoint(parts[:1])
    is_message = is_about_it and not _MESSAGE_WORDS.isdisjoint(parts)
    is_message = is_message or all(map(words.is_status, parts[-2:]))
    if is_message and words.reads_as_words(compiled(r"[!?]$").sub("", value)):
        return False
    return sort is Sort.CHOSEN or not value[0].isupper() or not words.reads_as_words(value)


def _is_label(value: str) -> bool:
    """Tell whether a value is a form's label, such as `Password` or `API key`."""
    parts = words.split(value)
    is_short = 0 < len(parts) <= 3 and parts[0] not in _OPENERS and "secret" not in parts[:-1]
    is_titled = not value[0].islower() and value.replace(" ", "").isalpha()
    return is_short and is_titled and names.sort_of(value) is not None


def _are_chosen_words(value: str, name: str, sort: Sort, context: Context) -> bool:
    """Tell whether a value that reads as words was nevertheless chosen as a secret."""
    parts = words.split(value)
    is_term = len(parts) < 2 and not value.isalpha()  # sha256, 2FA
    if is_term or _repeats_its_name(value, name, context):
        return False
    if parts[0] in _OPENERS and len(parts) > 2:
        return True
    is_stated_password = sort is Sort.CHOSEN and context is not Context.ALONE
    describes = words.is_status if is_stated_password else words.describes
    if _is_label(value) or (len(parts) <= 3 and describes(parts[-1])):
        return False
    if len(parts) == 1:
        return sort is Sort.CHOSEN or _is_configuration(name, context)
    is_identifier = "-" not in value
    if is_identifier and words.names_code(value):
        return context is Context.QUOTED and sort is Sort.CHOSEN and not value.isupper()
    if context is Context.ALONE and len(parts) <= 3:
        if any(map(words.describes, parts)):
            return False
        if is_identifier and sort is Sort.ISSUED:
            return False
    if sort is Sort.CHOSEN or context is Context.QUOTED:
        return True
    return _is_configuration(name, context) or (not is_identifier and len(parts) > 3)


def _repeats_its_name(value: str, name: str, context: Context) -> bool:
    """Tell whether a value only repeats its name, as in `password=password`."""
    value_words, name_words = words.split(value), words.split(name)
    names_a_field = context is Context.QUOTED and name[0].isupper() and not name.isupper()
    is_its_end = value_words == name_words[-len(value_words) :]
    return (
        value_words == name_words
        or (names_a_field and is_its_end)
        or ("_" in name and name in value)
    )


def _is_configuration(name: str, context: Context) -> bool:
    """Tell whether a name is surely a setting, as `API_TOKEN` is and a lexer's `token` is not."""
    if context is Context.ALONE:
        return False
    return name.isupper() or name.startswith("-") or name.lower().endswith("key")
