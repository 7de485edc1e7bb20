"""The list of commands that `--help` prints, and the advice for a word that is not one of them."""

from daimon_ls.cli.parser import nearest

# Each command's name, what it is for, and the arguments of an example.
GROUPS = {
    "Every day": [
        ("remember", "record a decision or a question", '"Cap retries at three" --at retry.py:10'),
        ("recall", "search your notes and the team's", "why do we cap retries"),
        ("brief", "see where you and your teammates left off", "--team"),
        ("notes", "list the notes on a file or folder", "billing/retry.py"),
        ("show", "show one note with its history and replies", "r-90b7"),
        ("diff", "list the notes on the code that you changed", "--staged"),
        ("documents", "list the repository's decision records and rules", ""),
        ("export", "write the team's decisions as a log or a page", "--output decisions.html"),
    ],
    "Keep notes true": [
        ("review", "go through the notes that need a person", ""),
        ("reply", "write under a note", 'r-90b7 "The gateway allows five now"'),
        ("resolve", "answer a question, or close a note", 'o-77d6 --answer "Yes, for a day"'),
        ("edit", "change a note of yours", 'r-90b7 --text "Cap retries at four"'),
        ("confirm", "say that a note is still true", "r-90b7"),
        ("retire", "say that a note no longer holds", 'r-90b7 --because "we left that gateway"'),
        ("adopt", "take over a teammate's standing notes", '--from "Bo Chen"'),
        ("reverify", "reopen a closed note", '"cap retries" --evidence "it failed again"'),
    ],
    "Set up": [
        ("demo", "try it on a sample team", ""),
        ("team", "join a team, sync, see its status, or leave", "init URL --enable"),
        ("agent", "give a coding agent the team's notes", "install claude"),
        ("meaning", "search by meaning as well as by words", "on"),
        ("completion", "complete commands in your shell", "bash >> ~/.bashrc"),
    ],
    "When something is wrong": [
        ("doctor", "find out why notes do not arrive", ""),
        ("forget", "erase a note, and hide it from the team for good", '"client name" --dry-run'),
        ("unforget", "lift a forget on this machine", "r-90b7101bc869"),
        ("trust", "quarantine a note that is unsafe to act on", "list"),
        ("ledger", "repair a damaged ledger", "repair events"),
    ],
    "For editors, agents and scripts": [
        ("serve", "run the language server", "--stdio"),
        ("mcp", "run the MCP server", "--project ."),
        ("hook", "answer one event of a coding agent", "< event.json"),
        ("ci", "report the notes on a pull request, in a CI job", "--team URL"),
        ("write-checkpoint", "store several notes at once", "< checkpoint.json"),
    ],
}
COMMANDS = [name for group in GROUPS.values() for name, _, _ in group]

# Words that people try: what they want to do, the command that does it, and its arguments.
_GUESSES = {
    "add": ("record a note", "remember", "TEXT"),
    "ask": ("ask the team a question", "remember", "TEXT --kind question"),
    "answer": ("answer a question", "resolve", "ID --answer TEXT"),
    "search": ("search the notes", "recall", "WORDS"),
    "list": ("list the open notes", "brief", "--team --all"),
    "delete": ("close a note", "retire", "ID (or, to erase it for good: daimon-ls forget ID)"),
    "reopen": ("reopen a note", "reverify", "ID"),
    "init": ("start or join a team", "team init", "URL"),
    "join": ("join a team", "team init", "URL"),
    "sync": ("exchange notes with the team", "team sync", ""),
    "status": ("see whether you are up to date", "team status", ""),
    "backfill": ("share your earlier notes", "team backfill", ""),
    "rejoin": ("clone the team's repository again", "team rejoin", ""),
    "members": ("see who is in the team", "team members", ""),
    "leave": ("leave the team", "team leave", ""),
}


def help_text() -> str:
    lines = ["usage: daimon-ls COMMAND ...", "", "A team's memory, inside the editor."]
    for title, group in GROUPS.items():
        lines += ["", f"{title}:"]
        for name, purpose, arguments in group:
            lines += [f"  {name:<18}{purpose}", f"{'':22}daimon-ls {name} {arguments}".rstrip()]
    lines += ["", "For a command's options and more examples: daimon-ls COMMAND --help"]
    return "\n".join([*lines, "For the version: daimon-ls --version", ""])


def advice(typed: str, rest: list[str]) -> str:
    """Return one line that names the command that the user probably wants."""
    problem, known = f"{typed!r} is not a command", [*COMMANDS, *_GUESSES]
    if typed == "help":
        topic = nearest(" ".join(rest[:1]), known) or ""
        if topic in _GUESSES:
            topic = _GUESSES[topic][1]
        return f"{problem}. For help, run: " + f"daimon-ls {topic}".rstrip() + " --help"
    meant = nearest(typed, known)
    if meant in _GUESSES:
        purpose, command, arguments = _GUESSES[meant]
        return f"{problem}. To {purpose}, run: daimon-ls {command} {arguments}".rstrip()
    if meant:
        return f"{problem}; did you mean {meant}?"
    return f"{problem}. To list them, run: daimon-ls --help"
