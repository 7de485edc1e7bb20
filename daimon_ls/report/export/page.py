"""An export as one HTML page. Its script gets the notes as data, and shows them only as text."""

import base64
import hashlib
import html
from importlib import resources
from string import Template

from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line
from daimon_ls.report.export.contents import GENERATOR
from daimon_ls.report.export.contents import render as as_text


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    """Return what lets exactly this script or style run under a Content-Security-Policy."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def render(contents: Json) -> str:
    script, style = _asset("page.js"), _asset("page.css")
    return Template(_asset("page.html")).substitute(
        generator=GENERATOR,
        policy=f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; "
        "base-uri 'none'; form-action 'none'",
        title=html.escape(one_line(contents["title"])).replace("##", "&#35;&#35;"),
        style=style,
        script=script,
        data=as_text(contents, indent=None),
    )
