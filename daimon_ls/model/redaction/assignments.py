"""Finds values that code, configuration or prose assigns to the name of a secret."""

import functools
import re
import unicodedata
from typing import NamedTuple

from daimon_ls.model.redaction import names, values, words
from daimon_ls.model.redaction.finding import MARKER_START, Secret, compiled, holds_any, one_of
from daimon_ls.model.redaction.names import Sort
from daimon_ls.model.redaction.values import JUDGED_CHARS, Context

_KIND = "api-key"
_CONTEXT_CHARS = 40  # of what precedes a name; a bound keeps the time linear
_LONGEST_NAME = 80

_QUOTE = r"""(?:\\{0,7}["']|&quot;)"""
_GAP = r"[ \t]{0,40}+"
_SPACE = r"\s{0,80}+"
_CLOSING = rf"(?:{_QUOTE}|[`\]]|\*\*?|</(?:b|strong|code)>){{0,3}}+"
_TYPE = r"[&*\[\]\w.:<>?|' ,]{1,40}?"


class _Form(NamedTuple):
    """One syntax of assignment: the text that stands between a name and its value."""

    between: str
    bare: Context | None  # of a value without quotes; None if it needs them, QUOTED if tags do
    quoted: Context = Context.QUOTED
    before: str = ""  # what must precede the name


_CALL_THAT_SETS = r"(?i:set|put|add|define|env|header|insert|with)\w*\(\s*\\*[\"':][\w.:]*$"
# Where one of these precedes a name, a space and a word may be an assignment after all.
_COMMAND_CUES = ("-", "ENV", "ARG", "set", "login", "#define")
_SPACES = r"[ \t]{1,40}+"
_ATTRIBUTES = r"""(?: (?!value)[\w:]+="[^"<>]{0,80}"){0,4}"""
_COMMAND = r"(?:\b(?:ENV|ARG|setx|setenv|set(?: -\w+)+|(?:config|configure|secrets) set) +[\w./]*)$"
_FORMS = (
    # key="Password" value="…" in XML, and `name:` then `value:` in YAML or JSON
    _Form(
        rf"{_CLOSING}{_ATTRIBUTES},?{_SPACE}{_QUOTE}?[Vv]alue{_QUOTE}?{_GAP}[=:]{_GAP}",
        Context.ALONE,
    ),
    # <name>password</name><value>…
    _Form(rf"(?:</\w+>|{_QUOTE}>){_SPACE}<(?:value|string)>", Context.QUOTED),
    # A declaration with a type, in TypeScript, Python, Rust, Go, C or C#
    _Form(rf"[?!]?{_GAP}:(?!:){_TYPE}(?<![<>])(?:>>?)?{_GAP}={_GAP}", None),
    _Form(r"(?: (?:string|\[\]byte)|\[\w{0,20}\]| ?\{ ?get;[\w; ]{0,20}\}) *= *", None),
    # ${PASSWORD:-default}
    _Form(r":?[-=]|:(?=\w)", Context.LITERAL, before=r"\$\{[\w.]*$"),
    _Form(rf"{_CLOSING}=(?![=>~\s])", Context.LITERAL),
    _Form(rf"{_CLOSING}{_GAP}(?:=>|(?::|\?\??|\|\|)?=(?![=~])){_GAP}", Context.ALONE),
    _Form(rf"{_CLOSING}{_GAP}:(?:\*\*|__|\*(?= )|</(?:b|strong)>)?[ \t]{{1,40}}+", Context.ALONE),
    _Form(rf"{_CLOSING}{_GAP}:(?![a-z]{{0,20}}:)(?:\*\*)?", Context.UNSURE),
    # After a comment in brackets, or a YAML tag or anchor
    _Form(rf"(?: \([\w ]{{1,20}}\){_CLOSING}:\**|: (?:!!|&)\w{{1,40}}) ", Context.UNSURE),
    # The value is on the next line, as in a YAML block.
    _Form(rf"{_CLOSING}{_GAP}[:=]{_GAP}[|>][+-]?\r?\n{_GAP}", Context.ALONE),
    _Form(rf"{_CLOSING}{_GAP}[:=]{_GAP}\(?\r?\n{_SPACE}", Context.UNSURE, Context.UNSURE),
    # A comparison, or the fallback of a look-up
    _Form(rf"{_QUOTE}?[)\]]?{_GAP}(?:[=!]==?|\|\||\?\?|or\b){_GAP}(?!`)", None, Context.UNSURE),
    _Form(_SPACES, Context.LITERAL, before=_COMMAND),
    _Form(_SPACES, Context.ALONE, before=r"(?<![\w-])--?$|\blogin \S+\s+$"),
    _Form(_SPACES, None, before=r"#define +$"),
    # setenv("PASSWORD", "…"), and arguments in a list
    _Form(rf"{_QUOTE}?,{_GAP}", None, before=rf"{_CALL_THAT_SETS}|[\"']--$"),
    _Form(rf"{_QUOTE},{_GAP}", None, Context.UNSURE, before=r"\(\s*\\*[\"'][\w.:]*$"),
    # setPassword("…"), password{"…"}, and SQL's PASSWORD '…'
    _Form(r" ?[({] ?| ", None, Context.UNSURE),
    # "The password is …", where only a value that is no word can be told from the sentence
    _Form(rf"{_CLOSING} (?:is|was):? (?:now )?", Context.UNSURE, Context.UNSURE),
    # <password>…</password>
    _Form(
        rf"{_QUOTE}?{_ATTRIBUTES}>{_SPACE}(?:<!\[CDATA\[)?",
        Context.QUOTED,
        before=r"<(?:[\w.]+[:.])?$|\b(?:name|key)=\\?[\"'][\w.:]*$",
    ),
    # | password | … |
    _Form(rf"{_CLOSING}{_GAP}\|{_GAP}", Context.UNSURE, Context.UNSURE, r"\|[\w `*]*$"),
)
# Skipped on the way to a string: conversions that hand it on as it is.
_WRAPPER = (
    r"(?:(?:new )?(?:(?:std::)?[Ss]tring|\[\]byte|bytes|Some|Secret\w{0,12}|SecureString|_T|TEXT"
    r"|Buffer|aws\.String|Encoding\.\w{1,8}\.GetBytes)(?:::(?:from|new)|\.from)?\("
    r"|ConvertTo-SecureString (?:-String )?){0,3}"
)
_OPENING = (
    rf"{_WRAPPER}(?P<opening>(?:[bBrRuUfL@$]{{1,2}}|u8|r#)?"
    rf"(?P<quote>\"\"\"|'''|{_QUOTE}|[`“‘«]))"
)
_SENTENCE_GOES_ON = r"[.,]?(?:$| (?!is:? |was:? |or |string |value)[A-Za-z]++(?![=:]))"
_CLOSING_QUOTES = {"“": "”", "‘": "’", "«": "»"}
# What follows a quote that ends a string, as in "password: " + value.
_AFTER_A_STRING = r"\s|[)\],;.:]+(?:\s|$)|[+.,]\$?[a-z_][\w.()]*(?:[+.,][\"']|\)(?:[\s;]|$))|\+ "
# Chinese, Japanese and Korean put no space between a value and the next word.
_BARE_CHAR = r"[^\s\"'`\u3000-\u9fff\uac00-\ud7af]|[\"'](?=\w)"
_NEXT_PAIR = r"[;&,](?=(?:[A-Z]?[a-z_]{2}|[A-Z_]{3})[A-Za-z_ ]{0,30}=)"
_BARE_END = rf"{_NEXT_PAIR}|\)\.[a-z_]{{3}}|</|\]\]>|\\[nr\"']|\[redacted:"
_BARE_PHRASE = r"(?m)[a-z]{4,20}+(?: [a-z]{4,20}+){2,11}+(?=\r?$)"
_URL_PARAMETER = r"(?:[?&]|&amp;)$"
_LINE_ENDS = r"[`*.\"']{0,3}[ \t]*+(?:$|[\r\n#]|\\n|//|--?\w|&&|\\\r?\n)"


class _Name(NamedTuple):
    text: str
    sort: Sort
    before: str
    end: int


def find(text: str, lower: str) -> list[Secret]:
    """Return the secrets that are assigned to a name. `lower` is the text in lower case."""
    stems = names.ASCII_STEMS if text.isascii() else names.STEMS
    if not holds_any(lower, stems):
        return []
    findings: list[Secret] = []
    rest_of_name = _from_stem_to_end(stems)
    position = 0
    while hit := rest_of_name.search(lower, position):
        position = hit.end()
        if _is_in_a_sentence(text, hit):
            continue
        if (name := _name_at(text, lower, hit)) and (finding := _value_of(name, text)):
            findings.append(finding)
            position = finding.end
    if "|" in text:
        findings += _in_table_columns(text)
    if "<" in text:
        findings += _in_values_before_names(text)
    return findings


def is_secret_member(key: str, value: str) -> bool:
    """Tell whether a JSON object's member assigns a secret."""
    if not (sort := names.sort_of(_folded(key[-_LONGEST_NAME:]))):
        return False
    return values.is_secret(_folded(value), key, sort, Context.QUOTED)


@functools.cache
def _from_stem_to_end(stems: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"{one_of(stems)}(?: phrase)?\w*+(?:-\w++)*+")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _is_in_a_sentence(text: str, hit: re.Match[str]) -> bool:
    """Tell whether the name is just a word in a sentence. This saves trying each form."""
    if not compiled(_SENTENCE_GOES_ON).match(text, hit.end()):
        return False
    before = text[max(0, hit.start() - 2 * _CONTEXT_CHARS) : hit.start()]
    return not holds_any(before, _COMMAND_CUES)


def _name_at(text: str, lower: str, hit: re.Match[str]) -> _Name | None:
    """Return the whole name around a match, if it is the name of a secret."""
    if hit.end() - hit.start() > _LONGEST_NAME:
        return None
    earliest = max(0, hit.start() - _CONTEXT_CHARS)
    lead = compiled(r"[\w-]*").match(text[earliest : hit.start()][::-1])
    start = hit.end() - len(text[hit.start() - (lead.end() if lead else 0) : hit.end()].lstrip("-"))
    sort = names.sort_of(text[start : hit.end()])
    if sort is None and (spaced := _spaced_name(lower, start, hit.end())):
        start, sort = spaced.start(), names.sort_of(spaced[0])
    before = text[max(0, start - _CONTEXT_CHARS) : start]
    if sort is None and lower[start : hit.end()] == "key" and before.endswith(("?", "&")):
        sort = Sort.DOUBTFUL
    if sort is None or before.endswith((MARKER_START, "://")):
        return None
    dashes = "--" if before.endswith("--") else ""
    return _Name(dashes + text[start : hit.end()], sort, before, hit.end())


def _spaced_name(lower: str, start: int, end: int) -> re.Match[str] | None:
    if lower[start - 1 : start] not in (" ", "."):
        return None
    return compiled(rf"\b(?:{names.SPACED})$").search(lower, max(0, start - 15), end)


def _value_of(name: _Name, text: str) -> Secret | None:
    """Return the secret that is assigned to the name, in the first form that fits."""
    for form in _FORMS:
        between = compiled(form.between).match(text, name.end)
        if not between or (form.before and not compiled(form.before).search(name.before)):
            continue
        if opening := compiled(_OPENING).match(text, between.end()):
            finding = _quoted(name, form, opening)
        else:
            finding = _bare(name, form, text, between.end())
        if finding:
            return finding
    return None


def _quoted(name: _Name, form: _Form, opening: re.Match[str]) -> Secret | None:
    """Return the quoted value after a name, if it is a secret."""
    text, quote, start = opening.string, opening["quote"], opening.end()
    is_block = quote in ('"""', "'''")
    if not is_block and compiled(_AFTER_A_STRING).match(text, start):
        return None
    end = _end_of_string(text, start, quote, is_block)
    value = text[start : min(end, start + JUDGED_CHARS)].strip()
    context = form.quoted
    if name.text.lower().startswith(("set", "with")) and text[name.end] == "(":
        context = Context.QUOTED
    if context is Context.UNSURE and name.sort is not Sort.CHOSEN and len(value) < 16:
        return None  # a short argument is more often the name of the thing looked up
    if quote == "`" and context is Context.QUOTED and "=" not in text[name.end : start]:
        context = Context.ALONE  # a code span holds a type or a variable as often as a value
        if " " in value and not compiled(r"[\w !-]+").fullmatch(value):
            return None
    if not values.is_secret(value, name.text, name.sort, context):
        return None
    # daimon's marker takes the place of the opening quote, and ids depend on the stored text.
    return Secret(start if quote in "`“‘«" else opening.start("opening"), end, _KIND)


def _end_of_string(text: str, start: int, quote: str, is_block: bool) -> int:
    """Return where a string's closing quote is, or the end of the line if it has none."""
    closing = re.escape(_CLOSING_QUOTES.get(quote, quote))
    stop = closing if is_block else rf"{closing}|{re.escape(quote)}|[\r\n]"
    doubled = "|''(?=\\w)" if quote == "'" else ""
    body = compiled(rf"(?s)(?:(?!{stop})(?:\\.|.){doubled})*+").match(text, start)
    return body.end() if body else start


def _element_text(name: _Name, text: str, start: int) -> Secret | None:
    """Return the text of an XML element, if it is a secret."""
    element = compiled(r"([^<>]*+)(?:</|(?<=\]\])>)").match(text, start)
    value = element[1].removesuffix("]]").rstrip() if element else ""
    is_secret = values.is_secret(value, name.text, name.sort, Context.QUOTED)
    return Secret(start, start + len(value), _KIND) if is_secret else None


def _bare(name: _Name, form: _Form, text: str, start: int) -> Secret | None:
    """Return the unquoted value after a name, if it is a secret."""
    if form.bare is None:
        return None
    if form.bare is Context.QUOTED:
        return _element_text(name, text, start)
    if name.sort is Sort.CHOSEN and form.bare is not Context.UNSURE and not form.before:
        phrase = compiled(_BARE_PHRASE).match(text, start)
        if phrase and values.is_bare_pass_phrase(phrase[0], name.text):
            return Secret(*phrase.span(), _KIND)
    value = _bare_value(name, text, start, start + JUDGED_CHARS)
    # What leads up to a marker is a call or another name, as in `Some([redacted:…`.
    if not value or value.endswith(":") or text.startswith(MARKER_START, start + len(value)):
        return None
    context = _context_of(name, form.bare, text, start + len(value))
    if not values.is_secret(value, name.text, name.sort, context):
        return None
    return Secret(start, start + len(_bare_value(name, text, start, len(text))), _KIND)


def _bare_value(name: _Name, text: str, start: int, limit: int) -> str:
    """Return the unquoted value that begins at `start`, without closing punctuation."""
    in_url = compiled(_URL_PARAMETER).search(name.before)
    stop = _BARE_END + ("|[&#]" if in_url else "")
    run = compiled(rf"(?:(?!{stop})(?:{_BARE_CHAR}))*+").match(text, start, limit)
    value = run[0] if run else ""
    if value.endswith("..."):
        return value
    value = value.rstrip(".,;\\")
    if "**" in name.before:
        value = value.removesuffix("**")
    for opening, closing in ("()", "[]", "{}", "<>"):
        if opening not in value:
            value = value.rstrip(closing)
    return value


def _context_of(name: _Name, context: Context, text: str, end: int) -> Context:
    """Return the form's context, or UNSURE if the value turns out to be in a sentence or a call."""
    if context is Context.LITERAL:
        is_argument = text[end : end + 1] in (",", ")") and compiled(r"[(,]\s*$").search(
            name.before
        )
        return Context.UNSURE if is_argument and not name.text.isupper() else context
    if context is Context.ALONE and not name.before.endswith("/"):
        return context if compiled(_LINE_ENDS).match(text, end) else Context.UNSURE
    return Context.UNSURE


def _in_values_before_names(text: str) -> list[Secret]:
    """Find secrets in XML whose value comes first, as in <add value="…" key="Password"/>."""
    pairs = compiled(r'\bvalue=("([^"<>]*+))"\s++(?:key|name)="([^"<>]*+)"').finditer(text)
    return [Secret(*pair.span(1), _KIND) for pair in pairs if is_secret_member(pair[3], pair[2])]


def _in_table_columns(text: str) -> list[Secret]:
    """Find secrets in the cells of a Markdown table under a heading such as Password."""
    findings = []
    for table in compiled(r"(?m)^(\|.*+)\n\|[ :|-]++\r?\n((?:\|.*+\n?)++)").finditer(text):
        headings = [cell.strip(" *`\r")[-_LONGEST_NAME:] for cell in table[1].split("|")[1:]]
        for row in compiled(r".+").finditer(text, *table.span(2)):
            cells = compiled(r"\|[ `*]*+([^\s|`*]*+)[^|]*+").finditer(text, *row.span())
            for heading, cell in zip(headings, cells, strict=False):
                sort = names.sort_of(heading) if len(words.split(heading)) <= 3 else None
                if sort and values.is_secret(cell[1], heading, sort, Context.UNSURE):
                    findings.append(Secret(*cell.span(1), _KIND))
    return findings
