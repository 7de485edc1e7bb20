"""Notes and questions for `search.py`, read from clones of public repositories."""

import io
import json
import re
import subprocess
import tomllib
import zipfile
from pathlib import Path
from typing import NamedTuple

WRITTEN = tomllib.loads(Path(__file__).with_name("search_questions.toml").read_text())
_COMMITS, _ENTRIES = 3_000, 300
_SAME_WORDING = 0.6  # the share of their words that an entry and its commit's subject may share
_FRAGMENT = r"(changelog|news)/\d+\.(bugfix|feature|improvement|removal|deprecation|breaking)\.rst"


class Corpus(NamedTuple):
    notes: list[dict]  # items of a checkpoint, newest first
    questions: list[tuple[str, set[str]]]  # each with the texts that answer it


def _git(repository, *args):
    return subprocess.check_output(["git", "-C", repository, *args])


def _text(repository, *args):
    return _git(repository, *args).decode(errors="replace")


def conversation(repository, number):
    """Read a LoCoMo conversation. An observation answers a question that cites the same turn."""
    archive = zipfile.ZipFile(io.BytesIO(_git(repository, "show", "HEAD:data/locomo10.zip")))
    data = json.loads(archive.read(f"data/multimodal_dialog/locomo10_v2/{number}.json"))
    turns = {
        text: set(re.findall(r"D\d+:\d+", str(cited)))
        for key, speakers in data.items()
        if key.endswith("_observation")
        for observations in speakers.values()
        for text, cited in observations
    }
    questions = []
    for asked in data["qa"]:
        evidence = set(re.findall(r"D\d+:\d+", str(asked["evidence"])))
        right = {text for text, cited in turns.items() if cited & evidence}
        if right and asked["category"] != 5:  # those have no answer
            questions.append((asked["question"], right))
    return Corpus([{"text": text} for text in reversed(turns)], questions)


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def _first_paragraph(text):
    return " ".join(text.strip().split("\n\n")[0].split())


def changelog(repository):
    """Read commits as notes, each with the first sentence of its changelog entry as the query."""
    form = "--format=%x01%H%x00%s%x00%b%x00"
    log = _text(repository, "log", f"-{_COMMITS}", "--no-merges", "--no-renames", "--raw", form)
    notes, questions = {}, []
    for entry in log.split("\x01")[1:]:
        commit, subject, body, changes = entry.split("\0")
        subject = re.sub(r" \(#\d+\)", "", subject)
        notes.setdefault(subject, {"text": subject, "because": _first_paragraph(body)[:400]})
        added = re.findall(rf"A\t({_FRAGMENT})$", changes, re.M)
        if len(added) != 1 or re.search(r"(?i)\b(changelog|news)\b", subject):
            continue
        fragment = _first_paragraph(_text(repository, "show", f"{commit}:{added[0][0]}"))
        query = re.sub(r':[\w:]+:(?=`)| <[^>]*>|[`"~]', "", re.split(r"\. ", fragment)[0])
        ours, theirs = _words(query), _words(subject)
        if len(ours & theirs) <= _SAME_WORDING * len(ours | theirs):
            questions.append((query[:900], {subject}))
    return Corpus(list(notes.values()), questions[:_ENTRIES])


def team(repository, name):
    """Return twenty typed decisions among all the agent summaries of entireio/cli."""
    branch = next(iter(_text(repository, "branch", "-a", "--list", "*checkpoints/v1").split()))
    texts = []
    for path in _text(repository, "grep", "-l", '"learnings"', branch, "--", "*.json").split():
        summary = json.loads(_git(repository, "show", path))["summary"]
        learnings = summary["learnings"]
        texts += [summary["intent"], summary["outcome"]]
        texts += [found["finding"] for found in learnings.get("code") or ()]
        texts += [*(learnings.get("repo") or ()), *(learnings.get("workflow") or ())]
        texts += summary.get("open_items") or ()
    working = [{"text": text, "recorded_by": "agent"} for text in dict.fromkeys(texts)]
    typed = [{"text": text, "because": why, "remembered": True} for text, why, _ in WRITTEN[name]]
    return Corpus(working + typed, [(question, {text}) for text, _, question in WRITTEN[name]])
