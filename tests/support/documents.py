"""A few documents for the sample project."""

CAP, OLD, PROPOSED = (
    f"docs/adr/000{n}.md" for n in ("2-cap-retries", "1-retry-forever", "3-queue")
)
RULE, NESTED = ".claude/rules/money.md", "billing/AGENTS.md"


def record(title, decision, status="Accepted", context="The gateway is slow.", date="2024-03-01"):
    sections = {"Status": status, "Context": context, "Decision": decision}
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return f"# {title}\n\nDate: {date}\n{body}"


DOCUMENTS = {
    OLD: record(
        "1. Retry forever",
        "`charge_card` perseveres until the bank answers.",
        "Superseded by [2. Cap retries](0002-cap-retries.md)",
        date="2023-01-05",
    ),
    CAP: record(
        "2. Cap retries",
        "`charge_card` tries three times at most.",
        context="Our acquirer throttles merchants who hammer it.",
    ),
    PROPOSED: record("3. Queue refunds", "`refund_order` only enqueues a job.", "Proposed"),
    RULE: '---\npaths:\n  - "billing/**/*.py"\n---\n# Money\n\nAmounts are whole cents.\n',
    "AGENTS.md": (
        "# Shop\n\n## Releases\n\nWe ship on Tuesdays.\n\n"
        "## Limits\n\nNever raise `MAX_ATTEMPTS` without asking finance.\n"
    ),
}


def add(machine, files=DOCUMENTS, *, commit=True):
    for path, text in files.items():
        (machine.project / path).parent.mkdir(parents=True, exist_ok=True)
        (machine.project / path).write_text(text, newline="")
    if commit:
        machine.git("add", ".")
        machine.git("commit", "-qm", "Write things down")


def paths(notes):
    return [note["document"] and note["document"]["path"] for note in notes]
