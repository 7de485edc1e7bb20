"""Generates standing notes for a team, and its members' edits, replies and other events."""

import hashlib
import json
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.pins.create import make_pin
from daimon_ls.model.formats.confirmations import pin_digest
from daimon_ls.model.formats.replies import stored_text

DAY = 86_400
SHARES = {"edit": 2, "confirm": 3, "reply": 3, "retire": 2}


class Acts:
    """Generates events, all dated before their author's newest checkpoint so it stays newest."""

    def __init__(self, project, authors, now):
        self.rng, self.now = random.Random(1), now
        self.authors = [f"Dev {number:03}" for number in range(authors)]
        self.notes = []  # each author, with their item
        self._cache = tempfile.TemporaryDirectory()
        self._code = CodeIndex(Path(project), Path(self._cache.name))
        self._paths = sorted(p.relative_to(project).as_posix() for p in Path(project).rglob("*.py"))
        self._words = [Path(path).stem for path in self._paths]

    def _text(self):
        return " ".join(self.rng.choices(self._words, k=self.rng.randint(6, 16)))

    def _pin(self):
        start = 1 + 5 * self.rng.randrange(4)
        return make_pin(self._code, self.rng.choice(self._paths), start, start + 2)

    def _checkpoint(self, author, days, kind, item):
        """Return the stored item, and the file that holds it."""
        when = _stamp(self.now - self.rng.uniform(*days) * DAY)
        session = f"typed-{self.rng.getrandbits(64):016x}"
        digits = hashlib.sha1(item["text"].encode()).hexdigest()[:12]
        item = {**item, "id": f"{kind[0]}-{digits}", "first_seen": when}
        item.update(trust="inferred", remembered=True)
        section = "epistemic_snapshot" if kind == "strong_beliefs" else "working_context"
        head = {"session_id": session, "created": when, "author": author, "project_name": "shop"}
        head.update(team_project="acme/shop", project_slug=f"-home-dev{author[-3:]}-src-shop")
        return item, {
            f"{_folder(author)}/{session}.json": json.dumps({**head, section: {kind: [item]}})
        }

    def standing(self, count):
        """Return the files of that many typed decisions, half of them pinned."""
        files = {}
        for number in range(count):
            author, item = (
                self.rng.choice(self.authors),
                {"text": self._text(), "because": self._text()},
            )
            item.update({"code_ref": self._pin()} if number % 2 else {})
            item, file = self._checkpoint(author, (150, 290), "recent_decisions", item)
            self.notes.append((author, item))
            files.update(file)
        return files

    def acts(self, count):
        """Return the files of that many events on those decisions."""
        files, ledgers = {}, defaultdict(str)
        for act in self.rng.choices(list(SHARES), list(SHARES.values()), k=count):
            author, item = self.rng.choice(self.notes)
            by, target = self.rng.choice(self.authors), item["id"]
            if act == "edit":
                links = [_link("edits", target, author), _link("supersedes", target, author)]
                edited = {**item, "text": self._text(), "links": links}
                files.update(self._checkpoint(author, (100, 150), "recent_decisions", edited)[1])
            if role := {"reply": "replies", "retire": "retires"}.get(act):
                links = [_link(role, target, author)]
                if act == "retire":
                    links.append(_link("supersedes", target, author))
                said = {"text": stored_text(self._text(), role, target), "links": links}
                files.update(self._checkpoint(by, (60, 100), "strong_beliefs", said)[1])
            if act in ("confirm", "retire"):
                name, row = self._row(act, item)
                row.update(item_id=target, whose=author, author=by)
                ledgers[f"{_folder(by)}/{name}.jsonl"] += json.dumps(row) + "\n"
        return {**files, **ledgers}

    def _row(self, act, item):
        when = int(self.now - self.rng.uniform(0, 60) * DAY)
        row = {"version": 1, "ts": _stamp(when), "order": when * 10**9}
        row["event_id"] = f"{self.rng.getrandbits(128):032x}"
        if act == "retire":
            return "resolutions", {**row, "state": "resolved", "as": "retired"}
        row.update(state="confirmed", commit=f"{self.rng.getrandbits(160):040x}")
        pin = item.get("code_ref")
        return "confirmations", {**row, "pin": pin, "replaces": pin_digest(pin)} if pin else row


def _link(link_type, target, whose):
    return {"type": link_type, "target": target, "whose": whose}


def _folder(author):
    return f"projects/acme/shop/authors/{author.replace(' ', '-')}"


def _stamp(epoch):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(epoch))
