"""Members of a team who run many commands quickly, each as a person at a terminal."""

from dataclasses import dataclass, field

from tests.support import in_process
from tests.support.world import Machine, checkpoint

CHARGE, REFUND = "billing/retry.py:4-8", "billing/retry.py:11-12"
TEAM_OFF = {"DAIMON_TEAM": "0"}


@dataclass
class Member:
    machine: Machine
    clock: int = 0  # seconds ahead
    env: dict[str, str] = field(default_factory=dict)

    def __call__(self, *args, code=0, env=None, stdin=None):
        """Run a command, and return the JSON that it prints."""
        options = {"clock": self.clock, "env": self.env | (env or {}), "stdin": stdin}
        status, answer = in_process.run(self.machine, *args, **options)
        assert code in (None, status), (args, answer)
        return answer

    def refused(self, *args, code=2, **options):
        """Run a command that must fail and write nothing, and return its error message."""
        before = self.stored()
        message = self(*args, code=code, **options)["error"]
        assert self.stored() == before and "\n" not in message
        return message

    def stored(self):
        files = (self.machine.home / ".daimon").rglob("*.json*")
        return {path: path.read_bytes() for path in files}

    def remember(self, text, *args, **options):
        return self("remember", text, *args, **options)["item_id"]

    def agent_writes(self, **lists):
        return self("write-checkpoint", "--by", "agent", stdin=checkpoint(None, **lists))

    def texts(self, *args):
        return [note["text"] for note in self(*args)]

    def block(self, author, *options):
        """Return that teammate's notes in the brief."""
        blocks = self("brief", "--team", *options)["teammates"]
        return [note for block in blocks if block["author"] == author for note in block["notes"]]

    def told(self):
        """Return the brief's "For you" section: what was done, by whom, and what they said."""
        acts = self("brief")["for_you"]
        return [(act["act"], act["by"], act["said"] and act["said"]["text"]) for act in acts]

    def change_code(self, old, new):
        source = self.machine.project / "billing" / "retry.py"
        assert old in source.read_text()
        source.write_text(source.read_text().replace(old, new))


def join(world, name):
    member = Member(world.machine(name))
    member("team", "init", world.remote)
    return member


def share(*members):
    """Sync the members until each has what all the others wrote."""
    for member in (*members, *members[:-1]):
        [report] = member("team", "sync")
        assert (report["outcome"], report["warnings"]) == ("fresh", [])
