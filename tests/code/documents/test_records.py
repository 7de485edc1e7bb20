"""Which files are decision records, and what is read from them."""

import pytest

RECORD = "# 7. Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will queue all mail.\n"


def test_every_usual_folder_and_name_is_read(checkout):
    folders = [
        *("adr", "doc/adr", "docs/adr", "docs/ADRs", "docs/decisions", "docs/architecture"),
        *("docs/architecture/decisions", "docs/architecture-decisions", "docs/adr/2024"),
        *("docs/architecture-decision-log", "docs/09_Architecture/adr", "site/content/decisions"),
        *("docs/decision_records", "services/mail/docs/adr", "src/main/java/com/example/adr"),
    ]
    names = [
        *("0007-slug.md", "adr-007-slug.md", "team-prefix-007-slug.md", "slug-alone.md"),
        *("0007-no-ending", "0008-l'été.md", "001-narrow.md", "0000-use-records.md"),
        *("0009-mail-templates.md", "0010-own-folder/README.md"),
    ]
    paths = [f"{folder}/0001-a.md" for folder in folders] + [f"docs/adr/{name}" for name in names]
    paths.append("notes/ADR-3-anywhere.md")
    assert checkout.paths(dict.fromkeys(paths, RECORD)) == sorted(paths)


def test_what_only_lies_among_records_is_none(checkout):
    choices = "# Name it\n\n## Status\n\nProposed | Accepted | Superseded\n\n## Decision\n\nWhat?\n"
    named = ["README.md", "index.md", "toc.md", "about.md", "template.md", "adr-template.md"]
    named += ["TEAM-ADR-0000-template.md", "_templates/0001-a.md"]
    named += ["0000-template.md", "0000-vorlage.md", "0000-modèle.md", "0001-flow.puml", "cli.py"]
    files = {f"docs/adr/{name}": RECORD for name in named} | {
        "docs/adr/0001-flow.png": b"\x89PNG\0",
        "docs/adr/copy-me.md": choices,
        "docs/adr/0000-start.md": "# {short title}\n\n## Decision Outcome\n\nChosen option: x\n",
        "docs/adr/0000-index.md": "# Log\n\n- [One](0001-a.md)\n",
        "docs/adr/000-all.md": "# All records\n\n- [One](0001-a.md)\n- [Two](0002-b.md)\n",
        "docs/adr/0003-moved.md": "# 3. Cache\n\nSee [record 4](0004-cache.md).\n",
        "docs/adr/2026-01-05/README.md": "# January\n\nThree decisions were made that day.\n",
        "docs/adr/audits/mail.md": "# ADR-4 audit\n\nThe code follows it.\n",
        "docs/architecture/01-overview.md": "# Overview\n\n## Context\n\nThree services.\n",
        "docs/guide/adrs.md": "# Records\n## Their parts\n### Decision\nSay what you chose.\n",
        "tests/fixtures/adr/0001-a.md": RECORD,
        "examples/shop/docs/adr/0001-a.md": RECORD,
        "vendor/lib/docs/adr/0001-a.md": RECORD,
    }
    assert checkout.paths(files) == []
    causes = dict(checkout.library().left_out())
    assert causes["docs/adr/template.md"] == "is a template"
    assert causes["docs/adr/0003-moved.md"] == "states no decision"
    assert "test data" in causes["tests/fixtures/adr/0001-a.md"]


@pytest.mark.parametrize(
    ("files", "variables"),
    [
        ({".adr-dir": "notes/why\n"}, {}),
        ({".adr-dir": "\ufeff.\\notes\\why\\\r\n".encode()}, {}),
        ({"notes/.adr-dir": "why".encode("utf-16")}, {}),
        ({".log4brains.yml": "project:\n  adrFolder: ./notes/why # ours\n"}, {}),
        ({".log4brains.yml": "project:\n  packages:\n    - adrFolder: 'notes/why'\n"}, {}),
        ({}, {"DAIMON_LS_RECORD_FOLDERS": "other, notes/why/"}),
    ],
)
def test_a_folder_can_be_named(checkout, files, variables):
    assert checkout.paths({"notes/why/queue.md": RECORD}) == []
    assert checkout.paths(files, **variables) == ["notes/why/queue.md"]


LAYOUTS = {
    "status-last.md": """\
        # ADR 007: Use a queue
        Date: 2024-03-05
        ## Decision
        We will queue all mail.
        ## Status
        Proposed
        """,
    "madr2.md": """\
        # Use a queue
        * Status: proposed
        * Date: 5 March 2024
        ## Decision Drivers
        * Speed
        ## Decision Outcome
        We will queue all mail.
        ### Positive Consequences
        * Fast
        """,
    "madr4.md": """\
        ---
        # These are optional
        title: "ADR-0007: Use a queue"
        status: 'proposed' # for now
        date: 2024-03-05
        ---
        ## Context and Problem Statement
        Mail is slow.
        ## Decision Outcome
        We will **queue** all [mail](https://example.com).
        """,
    "site.md": """\
        +++
        title = "Use a queue"
        date = 2024-03-05T10:00:00Z
        draft = true
        +++
        ## 2. Decision
        > Note: this is still young.

        We will queue all mail.
        """,
    "bold.md": """\
        # 0007. Use a queue
        **Status:** In Review | **Date:** March 5, 2024

        **Decision Outcome**

        We will queue all mail.

        **Consequences**

        Fast.
        """,
    "inline.md": """\
        # n. Use a queue
        **Date**: 2024/03/05
        **Status**: WIP
        **Context:** Mail is slow.
        **Decision:** We will queue all mail.
        **Consequences:** Fast.
        """,
    "bare.md": """\
        # 7: Use a queue
        Status

        on hold, 05.03.2024

        Decision

        We will queue all mail.
        """,
    "table.md": """\
        # Use a queue
        | Status | Date | Who |
        |---|---|---|
        | Under Review | 2024-03-05 | Ada |
        ##Decision
        We will queue all mail.
        """,
    "rows.md": """\
        # Use a queue
        | Field | Value |
        |---|---|
        | **Status** | 🟡 Review |
        | **Date** | 2024-03-05 |
        ## Decision
        ```
        Status: Rejected
        ```
        We will queue all mail.
        """,
    "french.md": """\
        # 7. Use a queue
        ## Statut
        2024-03-05 Proposé
        ## Moteurs de décision
        Vitesse
        ## Résultat de la décision
        We will queue all mail.
        """,
    "german.md": "# Use a queue\n## Status\nVorgeschlagen (5.3.2024)\n## Entscheidung\n"
    "We will queue all mail.",
    "0007-slug.rst": """\
        .. _ADR-7:

        7. Use a queue
        ##############

        Status
        ******

        **Proposed** 2024-03-05

        .. Superseded by ADR-9

        Decisions
        *********

        .. include:: /etc/hostname
           :literal:

        We will queue
        all `mail <https://example.com>`_.
        """,
    "overlined.rst": """\
        ===========
        Use a queue
        ===========
        :Status: Proposed
        :Date: 2024-03-05

        Decision
        ========
        We will queue all :term:`mail <post>`.
        """,
    "ADR-007-slug.adoc": """\
        :toc: left
        :revdate: 2024-03-05
        = ADR-007: Use a queue

        *Status:* Proposed

        // Status: Rejected
        [source]
        ----
        Status: Rejected
        ----
        == Decision
        include::/etc/hostname[]
        We will _queue_ all https://example.com[mail].
        """,
    "0007.adoc": """\
        = Use a queue
        :state: Proposed

        |===
        |Date
        |2024-03-05

        |Status |{state}
        |===

        == Decision
        We will queue all mail.
        """,
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_record(checkout, name):
    found = checkout.one(LAYOUTS[name], f"docs/adr/{name}")
    assert (found.kind, found.title, found.status) == ("record", "Use a queue", "proposed")
    assert (found.date, found.decision) == ("2024-03-05", "We will queue all mail.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_files_are_read_as_people_save_them(checkout, encoding, ending):
    text = "---\nstatus: proposed\n---\n#\xa0Café?\n## Decision\nServe it.\n".replace("\n", ending)
    found = checkout.one(text.encode(encoding))
    assert (found.title, found.status, found.decision) == ("Café?", "proposed", "Serve it.")


STATUSES = {
    "standing": [
        *("", "Accepted", "**APPROVED** on 2024-01-02", "Implemented", "Active", "Provisional"),
        *("Akzeptiert", "Angenommen", "2024-01-02 Accepté", "The team accepted this in May."),
        *("Accepted\n\nSupersedes ADR-3", "Accepted\n\nExtended by [9](0009-x.md)", "Amended"),
        "Accepted, in progress",
        *("Extends ADR-3", "Accepted. This supersedes the wiki, which is deprecated."),
        *("Accepted\n\nRejected ideas are listed below.", "Accepted (pending a review)"),
        *("Accepted\n\nSuperseded by: none", "Accepted\n\n**Superseded by:** —"),
        *("Accepted\n- superseded-by: 없음", "Accepted\n\nSuperseded by: (link, if any)"),
        *("Accepted <!-- proposed, rejected, superseded -->", "Proposed → Accepted"),
        *("<!--\nRejected\n\nSuperseded by\n-->\nAccepted", "```\nRejected\n```\nAccepted"),
        *("- 2024-01-02 proposed\n- 2024-02-03 accepted", "- [ ] Rejected\n- [x] Accepted"),
        *("Accepted; the cache aspect is superseded by ADR-9", "Partially superseded by ADR-9"),
        "Accepted\n\nSuperseded by (the name only): [9](0009-x.md)",
        "Accepted\n\nSuperseded by: [Queue\nit](0009-x.md) — **only** the last clause",
    ],
    "proposed": [
        *("Proposed", "Review", "In Review", "under review", "WIP", "on hold", "Draft"),
        *("To be reviewed", "In progress", "To be approved"),
        *("Not yet accepted", "Proposed (accepted once Ada agrees)", "_Pending_"),
    ],
    "replaced": [
        *("Superseded", "Superceded by ADR-9", "Invalidated by [9](0009-x.md)", "Deprecated"),
        *("Accepted\n\nSuperseded by: ADR-9", "Accepted\n\nSuperseded: 2024-01-02"),
        *("Rejected", "Accepted\n\n* Superseded by [9](0009-x.md)", "~~Accepted~~ Obsolete"),
        *("Accepted, later superseded by ADR-9", "Accepted\nSuperseded by ADR-9", "Ersetzt"),
        *("Accepted\n\nThis decision has been reversed.", "Not accepted", "❌ Rejected: too slow"),
        *("Superseded by ADR-9, only kept for history", "Superseded by ADR-9 (reference only)"),
    ],
}


@pytest.mark.parametrize("expected", STATUSES)
def test_each_spelling_of_a_status(checkout, expected):
    written = STATUSES[expected]
    files = {f"adr/1{n:02}-a.md": RECORD.replace("Accepted", one) for n, one in enumerate(written)}
    found = [document.status for document in checkout.read(files)]
    assert dict(zip(written, found, strict=True)) == dict.fromkeys(written, expected)


def test_a_status_elsewhere_in_the_text_is_not_the_records(checkout):
    text = """\
        # Use a queue
        ## Context
        Our old plan was superseded by events. This supersedes ADR-3 in spirit.
        ## Considered Options
        ### Cron
        Status: Rejected
        ### Threads
        #### Status
        Rejected
        ## Decision
        Queue. If this decision is superseded, drain the queue.
        """
    found = checkout.read({"adr/0007-queue.md": text, "adr/0003-cron.md": RECORD})
    assert [document.status for document in found] == ["standing", "standing"]


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("3-a.md", RECORD.replace("Accepted", "Superseded by [9. New, better](0009-new.md)")),
        ("3-a.md", RECORD.replace("Accepted", "Superseded by\n[new](/docs/adr/0009-new.md#top)")),
        ("3-a.md", RECORD.replace("Accepted", "Superseded on 2024-01-03 by ADR-009")),
        ("3-a.md", RECORD.replace("Accepted", "Superseded by 9")),
        ("3-a.md", RECORD.replace("Accepted", "Superseded by [ADR 9](0009-renamed.md)")),
        ("3-a.md", RECORD.replace("Accepted", "Deprecated, see 0009-new.md")),
        ("3-a.md", "# Old\nSuperseded: 2024-01-02 by [new](./0009-new.md)\n## Decision\nCron."),
        ("3-a.md", "---\nstatus: accepted\nsuperseded-by: ADR-0009\n---\n# Old\nCron."),
        ("3-a.md", f"{RECORD}\n## Links\n- Superseded by [new](0009-new.md)"),
        ("3-a.md", f"{RECORD}\n## Superseded by\n[new](0009-new.md)"),
        ("3-a.md", f"{RECORD}\n> **Note:** This ADR has been superseded by ADR-9."),
        ("3-a.md", RECORD.replace("a queue", "cron (superseded by ADR-9)")),
        ("archive/3-a.md", RECORD.replace("Accepted", "Superseded by ADR-9")),
        ("3-a.rst", "Old\n===\n\nStatus\n------\n\nSuperseded by :doc:`0009-new`"),
        ("3-a.adoc", "= Old\n\n== Status\n\nSuperseded by xref:0009-new.adoc[the new one]"),
    ],
)
def test_a_replaced_record_leads_to_its_successor(checkout, name, old):
    files = {f"docs/adr/{name}": old, "docs/adr/0009-new.md": RECORD, "web/adr/0009-b.md": RECORD}
    found = {one.path: (one.status, one.successor) for one in checkout.read(files)}
    assert found[f"docs/adr/{name}"] == ("replaced", "docs/adr/0009-new.md")
    assert found["docs/adr/0009-new.md"] == ("standing", None)


@pytest.mark.parametrize(
    ("status", "is_replaced"),
    [
        ("Accepted\n\nSupersedes [3. Cron](0003-old.md)", True),
        ("Accepted — supersedes ADR-2 and ADR-003", True),
        ("Proposed\n\nSupersedes ADR-3", False),
        ("Rejected\n\nSupersedes ADR-3", False),
        ("Accepted, partially supersedes ADR-3", False),
        ("Accepted\n\nSupersedes ADR-3 (only its retries)", False),
        ("Accepted\n\nSupersedes: ADR-3 decision #2 (the queue)", False),
        ("Accepted\n\nSupersedes decision 3", True),
        ("Accepted\n\nSupersedes the wiki page, and extends ADR-3", False),
        ("Accepted\n\nSupersedes [ADR-3](https://example.com/other/issues/3)", False),
    ],
)
def test_the_newer_record_alone_can_say_so(checkout, status, is_replaced):
    files = {"adr/0003-old.md": RECORD, "adr/0009-new.md": RECORD.replace("Accepted", status)}
    old, _ = checkout.read(files)
    expected = ("replaced", "adr/0009-new.md") if is_replaced else ("standing", None)
    assert (old.status, old.successor) == expected


def test_a_number_that_two_records_have_leads_to_neither(checkout):
    old = RECORD.replace("Accepted", "Superseded by ADR-9")
    found = checkout.read({"adr/003-a.md": old, "adr/009-b.md": RECORD, "adr/0009-c.md": RECORD})
    assert [(one.status, one.successor) for one in found if "003" in one.path] == [
        ("replaced", None)
    ]


@pytest.mark.parametrize(
    ("text", "decision", "reason"),
    [
        (
            '## Decision Outcome\nChosen option: "Queue", because mail is slow.',
            'Chosen option: "Queue"',
            "mail is slow.",
        ),
        (
            '## Decision Outcome\nChosen option: "Yes, because", because\n* it is fast\n* we can',
            'Chosen option: "Yes, because"',
            "it is fast; we can",
        ),
        (
            "## Résultat de la décision\nOption choisie : file, parce que c'est lent.",
            "Option choisie : file",
            "c'est lent.",
        ),
        ("## Decision\nQueue.\n### Rationale\nIt is fast.", "Queue.", "It is fast."),
        ("### Solution 2: A queue\nFast.\n## Decision\nSolution 2.", "Solution 2 (A queue).", None),
        ("Old.\n## Decision (old — kept)\n1. **Mail**\n   Queue it.", "Mail: Queue it.", None),
        ("## What\nQueue.\n## Alternatives\n**Decision: Rejected.** Slow.", "Queue.", None),
        ("## Changelog\n- 2024-01-02: written\n## Design\nQueue.", "Queue.", None),
        ("**Decision: Queue.** Now.", "Queue. Now.", None),
        ("## Decision\nUpdate daily.\n\nRetry.", "Update daily. Retry.", None),
        ("## Decision\nFilter by:\n- `status`\n- `date`", "Filter by: `status`; `date`", None),
        ("## Decision\n### Mail\nQueue it.", "Mail: Queue it.", None),
        ("## Decision 1: Queue.\n## Decision 2\nRetry.", "Queue. Retry.", None),
        ("## Decision\n## Proposal\nQueue.", "Queue.", None),
        ("Date: 2024-01-02\n\nMail is slow.\n\nWe decided to queue.", "We decided to queue.", None),
        ("## Decision\nUse:\n\n| A | B |\n|-|-|\n| x | y |", "Use: A, B; x, y", None),
        (
            "## Status\nPartly superseded by ADR-9\n## Decision\nQueue.",
            "Queue. (A later record replaces part of this.)",
            None,
        ),
    ],
)
def test_the_decision_and_its_reason(checkout, text, decision, reason):
    found = checkout.one(f"# Should we queue?\n{text}")
    assert (found.title, found.decision, found.reason) == ("Should we queue?", decision, reason)


def test_a_long_decision_is_cut_after_a_sentence_and_stays_whole_in_the_body(checkout):
    found = checkout.one(RECORD + "It must be fast. " * 100 + "Zebra.")
    assert len(found.decision) <= 700 and found.decision.endswith("fast.")
    assert found.body.endswith("Zebra.")


@pytest.mark.parametrize(
    ("written", "date"),
    [("03/04/2024", None), ("25/04/2024", "2024-04-25"), ("2024-13-45", None), ("May 2024", None)],
)
def test_a_doubtful_date_is_left_out(checkout, written, date):
    assert checkout.one(f"# Queue\nDate: {written}\n## Decision\nYes.").date == date


def test_mentions_start_with_the_decision_and_leave_out_samples_and_other_options(checkout):
    text = """\
        # Queue
        ## Context
        See [the sender](../../src/mail.py) and _this_ [page](../../../outside.py).
        ## Considered Options
        ### Cron
        Call `run_cron`.
        ## Decision
        `enqueue` uses RetryPolicy.

        ```
        sample_only()
        ```
        """
    assert checkout.one(text).mentions == ("`enqueue`", "RetryPolicy", "src/mail.py")


def test_archgate_declares_files(checkout):
    text = '---\nid: ARCH-1\nfiles: ["src/**/*.{ts,js}", "a.json"]\n---\n## Decision\nYes.'
    found = checkout.one(text, ".archgate/adrs/ARCH-001-queue.md")
    assert found.scope == ("src/**/*.ts", "src/**/*.js", "a.json")
    assert found.covers("src/a.ts") and not found.covers("web/a.json")


def test_decision_guardian_has_several_records_in_a_file(checkout):
    text = """\
        <!-- DECISION-MAIL-001 -->
        ## Decision: Queue all mail

        **Status**: Active
        **Date**: 2024-03-05

        **Files**:
        - `src/mail/**`
        - `!src/mail/*.test.js`

        ### Context

        Sending blocks.

        ---
        ## Decision: Use cron

        **Status**: Deprecated

        **Rules**:
        ```json
        {"type": "file", "pattern": "jobs/*.js", "content_rules": [{"pattern": "x+"}]}
        ```
        """
    queue, cron = checkout.read({".decispher/decisions.md": text})
    assert (queue.line, queue.end_line, queue.title) == (2, 15, "Queue all mail")
    assert (queue.decision, queue.date) == ("Sending blocks.", "2024-03-05")
    assert queue.covers("src/mail/a.js") and not queue.covers("src/mail/a.test.js")
    assert (cron.status, cron.scope) == ("replaced", ("jobs/*.js",))


def test_a_log_of_decisions_has_one_record_for_each_entry(checkout):
    text = """\
        # Decisions
        ## How to add one
        Append it.
        ## 2024
        ### ADR-1: Use cron
        **Decision:** Poll.
        ### ADR-2: Use a queue
        **Status:** Accepted, supersedes ADR-1

        **Decision:** Push.
        """
    found = [(d.title, d.status, d.decision) for d in checkout.read({"DECISIONS.md": text})]
    assert found == [("Use cron", "replaced", "Poll."), ("Use a queue", "standing", "Push.")]


def test_a_log_named_in_capitals_needs_no_labels(checkout):
    text = """\
        # Decisions
        ## How to add one
        Append it.
        ## One stage in the Dockerfile
        - Links break a copy between stages
        ## Dark by default
        **Why:** It suits the brand.
        ## Older ones
        See [the archive](old.md).
        """
    found = checkout.read({"DECISIONS.md": text, "manual/decisions.md": text})
    assert [(one.path, one.title, one.decision) for one in found] == [
        ("DECISIONS.md", "One stage in the Dockerfile", "Links break a copy between stages"),
        ("DECISIONS.md", "Dark by default", "Why: It suits the brand."),
    ]


def test_a_log_may_be_a_table(checkout):
    text = """\
        # Decisions
        | Date | Decision | Choice | Reason and cost | Status |
        |---|---|---|---|---|
        | 2024-01-02 | Money | Whole cents | Floats round | Accepted |
        | 2024-02-03 | **Poll `a \\| b`.** It is simple. | | | Superseded |

        | # | Decision |
        |---|---|
        | [7](adr/0007-queue.md) | Queue the mail |
        """
    money, poll = checkout.read({"docs/decisions.md": text})
    assert (money.line, money.title, money.decision) == (4, "Money", "Whole cents")
    assert (money.reason, money.date, money.status) == ("Floats round", "2024-01-02", "standing")
    assert (poll.line, poll.status) == (5, "replaced") and poll.decision.endswith("is simple.")


def test_a_mistyped_year_gives_no_date(checkout):
    assert checkout.one("# Queue\nDate: 20226-05-27\n## Decision\nYes.").date is None


def test_the_status_is_in_the_highest_section_of_that_name(checkout):
    text = "# Queue - ADR 007\n## Decision\nYes.\n#### State\nKept.\n## Status\nProposed"
    found = checkout.one(text)
    assert (found.title, found.status) == ("Queue", "proposed")


def test_an_embedded_image_does_not_make_a_record_too_large(checkout):
    found = checkout.one(f"{RECORD}\n![](data:image/png;base64,{'AAAA' * 100_000})")
    assert found.decision == "We will queue all mail."


@pytest.mark.parametrize("title", ["Templates", "<select> or <input>", "[Web] Use [brackets]"])
def test_a_title_that_resembles_a_placeholder_is_a_title(checkout, title):
    assert checkout.one(f"---\ntitle: '{title}'\n---\n## Decision\nYes.").title == title


@pytest.mark.parametrize(
    "folder", ["team-adrs", "decision-record-adrs", "Architekturentscheidungen", "decisiones"]
)
def test_a_folder_with_a_name_of_its_own_gives_what_is_clearly_a_record(checkout, folder):
    text = "# Nr. 002: Schichten\n\n* **Status**: _Akzeptiert_\n* **Entscheidung**: Drei davon.\n"
    files = {f"docs/{folder}/nr.-002.md": text, f"docs/{folder}/01-intro.md": "# Intro\n\nHello."}
    (found,) = checkout.read(files)
    assert (found.title, found.decision) == ("Schichten", "Drei davon.")


def test_a_project_among_the_tests_is_their_data(checkout):
    kept = ["e2e-tests/docs/adr/0001-a.md", "latest/app/adr/0001-a.md", "tests/adr/0001-a.md"]
    data = ["core/integration-tests/shop/docs/adr/0001-a.md", "src/test/resources/adr/0001-a.md"]
    assert checkout.paths(dict.fromkeys(kept + data, RECORD)) == kept


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("Solutions proposées", "Solution retenue"),
        ("Betrachtete Alternativen", "Gewählte Lösung"),
        ("Opciones consideradas", "Opción elegida"),
        ("Alternativas", "Solução escolhida"),
    ],
)
def test_the_chosen_option_is_the_decision_in_other_languages(checkout, options, chosen):
    text = f"# Tools\n## Context\nNone yet.\n## {options}\n`run_pulumi`\n## {chosen}\nTerraform.\n"
    found = checkout.one(text)
    assert (found.decision, found.mentions) == ("Terraform.", ())


def test_the_names_of_a_tables_columns_are_no_fields(checkout):
    guide = """
        # About records
        ## What qualifies
        | Decision | Why it qualifies |
        |---|---|
        | A database | It is hard to undo |
        | A language | So is this |
        ## Stages
        | Status | Meaning |
        |---|---|
        | Proposed | Under discussion |
        | Superseded | Replaced by another |
        """
    assert checkout.paths({"docs/decision-records.md": guide}) == []
    header = "| Status | Rejected |\n|---|---|\n| Owner | Ada |\n| Ticket | 7 |"
    assert checkout.one(f"# Queue\n\n{header}\n\n## Decision\n\nYes.").status == "replaced"
