"""Rule files and instruction files: their scopes, their passages and their copies."""

import pytest

CURSOR = ".cursor/rules/style.mdc"
COPILOT = ".github/instructions/style.instructions.md"
CLAUDE = ".claude/rules/style.md"
BODY = "# Style\n\nKeep functions short.\n"
FILES = [
    *("a.go", "a.py", "a/x.ts", "a/deep/x.test.ts", "b/x.tsx", "b/y.go", "b/y.py", "Makefile"),
    *("app/[id]/page.tsx", "app/(admin)/x.js", ".github/ci.yml"),
]
A = ["a/x.ts", "a/deep/x.test.ts"]
B = ["b/x.tsx", "b/y.go", "b/y.py"]


def rule(front_matter):
    return f"---\n{front_matter}\n---\n{BODY}"


@pytest.mark.parametrize(
    ("path", "front_matter", "covered"),
    [
        (CURSOR, "globs: **/*.test.ts", ["a/deep/x.test.ts"]),
        (CURSOR, "globs: *.go", ["a.go", "b/y.go"]),
        (CURSOR, "globs: a/**,b/**", A + B),
        (CURSOR, 'globs: **/*.go, **/*.py"', ["a.go", "a.py", "b/y.go", "b/y.py"]),
        (CURSOR, 'globs: ["a/**", "b/**"]\nalwaysApply: false', A + B),
        (CURSOR, 'globs: "b/*.{tsx,jsx},app/**/page.tsx"', ["b/x.tsx", "app/[id]/page.tsx"]),
        (CURSOR, "globs: {a,b}/**", A + B),
        (CURSOR, "globs: app/(admin)/**", ["app/(admin)/x.js"]),
        (CURSOR, "globs: app/[id]/**", ["app/[id]/page.tsx"]),
        (CURSOR, "globs: app/\\[id\\]/*", ["app/[id]/page.tsx"]),
        (CURSOR, "globs: .github/**", [".github/ci.yml"]),
        (CURSOR, "globs: Makefile", ["Makefile"]),
        (CURSOR, "globs: a\\**\\*.ts", A),
        (CURSOR, "description: NOTE: text\n# globs: b/**\nname: x\nglobs: ./a/ # ours", A),
        (CURSOR, "description: >-\n  globs: b/**\n  and more\nglobs: a/**\ntags: [x]", A),
        (CURSOR, "globs: nowhere/**", []),
        (COPILOT, "applyTo: '*.py'", ["a.py"]),
        (COPILOT, 'applyTo: "**/*.py, a/*"\nexcludeAgent: x', ["a.py", "a/x.ts", "b/y.py"]),
        (COPILOT, "applyTo: 'a/**;b/**;!**/*.test.ts'", ["a/x.ts", *B]),
        (CLAUDE, "paths: ['a/**']", A),
        (CLAUDE, 'paths:\n  - "a/**"\n  - b/**', A + B),
        (CLAUDE, "paths:\n- '*.py'\n- a", ["a.py", *A]),
        (CLAUDE, 'paths: [\n  "a/**",\n  "b/**"\n]', A + B),
        (CLAUDE, "paths:\n  - 'a/[x'\n  - 'b/[xz].*'", ["b/x.tsx"]),
        (f"b/{CURSOR}", "globs: *.go", ["b/y.go"]),
        (f"b/{CURSOR}", "globs: b/*.go", ["b/y.go"]),
        (f"b/{CURSOR}", "globs: *.go\nalwaysApply: true", B),
        (".cursor/rules/web/deep.mdc", "globs: b/**", B),
        (f"a/{CLAUDE}", "name: x", A),
        ("a/AGENTS.md", "name: x", A),
        ("a/CLAUDE.md", "name: x", A),
        ("app/[id]/AGENTS.md", "name: x", ["app/[id]/page.tsx"]),
    ],
)
def test_a_rule_covers_what_its_host_attaches_it_to(checkout, path, front_matter, covered):
    found = checkout.one(rule(front_matter), path)
    assert (found.kind, found.title, found.decision) == ("rule", "Style", "Keep functions short.")
    assert [file for file in FILES if found.covers(file)] == covered


def test_a_folder_is_compared_by_whole_names(checkout):
    checkout.write({"src/Data/AGENTS.md": BODY})
    library = checkout.library()
    assert [one.path for one in library.covering("src/Data/a.cs")] == ["src/Data/AGENTS.md"]
    assert library.covering("src/Database/a.cs") == library.covering("src/Data") == []


@pytest.mark.parametrize(
    ("path", "text", "hosts"),
    [
        *((CURSOR, rule(f"globs:{empty}"), "cursor") for empty in ("", ' ""', " []", " null")),
        (CURSOR, rule("globs: a/**\nalwaysApply: true"), "cursor"),
        (CURSOR, rule("globs: **/*"), "cursor"),
        (CURSOR, BODY, "cursor"),
        (COPILOT, rule("applyTo: '**'"), "copilot"),
        (COPILOT, BODY, "copilot"),
        (CLAUDE, rule("globs: a/**"), "claude"),
        (CLAUDE, BODY, "claude"),
        ("AGENTS.md", BODY, "codex copilot cursor"),
        ("CLAUDE.md", BODY, "claude"),
        (".claude/CLAUDE.md", BODY, "claude"),
        ("GEMINI.md", BODY, "gemini"),
        (".github/copilot-instructions.md", BODY, "copilot"),
        (".cursorrules", BODY, "cursor"),
    ],
)
def test_a_file_for_everywhere_or_nowhere_gives_passages(checkout, path, text, hosts):
    found = checkout.one(text, path)
    assert (found.kind, found.scope, found.hosts) == ("passage", (), tuple(hosts.split()))


def test_each_section_with_text_is_a_passage(checkout):
    text = "Be brief.\n\n# Rules\n## Mail\nCall `send_mail`.\n\n## Tests\n```sh\n# all\nmake\n```\n"
    found = checkout.read({"AGENTS.md": text})
    assert [(one.line, one.end_line, one.title, one.decision) for one in found] == [
        (1, 1, "AGENTS.md", "Be brief."),
        (4, 5, "Mail", "Call `send_mail`."),
        (7, 11, "Tests", "# all make"),
    ]
    assert [one.mentions for one in found] == [(), ("`send_mail`",), ()]


def test_a_rule_without_a_heading_is_named_by_its_description_or_its_file(checkout):
    files = {
        ".cursor/rules/a.mdc": "---\ndescription: NOTE: be kind\nglobs: a/**\n---\nOne.",
        ".cursor/rules/error-codes.mdc": "---\nglobs: a/**\n---\nTwo.",
        "src/AGENTS.md": "# AGENTS.md\nThree.",
    }
    titles = [one.title for one in checkout.read(files)]
    assert titles == ["NOTE: be kind", "Error codes", "Instructions for src/"]


@pytest.mark.parametrize("folder", ["", "src/"])
@pytest.mark.parametrize("text", ["@AGENTS.md\n", "# CLAUDE.md\n\n@./AGENTS.md", "AGENTS.md", BODY])
def test_a_copy_or_an_import_shows_once_with_both_hosts(checkout, folder, text):
    (found,) = checkout.read({f"{folder}AGENTS.md": BODY, f"{folder}CLAUDE.md": text})
    assert (found.path, found.copies) == (f"{folder}AGENTS.md", (f"{folder}CLAUDE.md",))
    assert found.hosts == ("claude", "codex", "copilot", "cursor")


@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_link_shows_as_the_file_that_it_leads_to(checkout, link, real):
    (checkout.root / link).symlink_to(real)
    (found,) = checkout.read({real: BODY})
    assert (found.path, found.copies, len(found.hosts)) == (real, (link,), 4)


def test_a_file_that_imports_another_keeps_its_own_text(checkout):
    shared, own = checkout.read({"AGENTS.md": BODY, "CLAUDE.md": "@AGENTS.md\n\nPlan first."})
    assert ("claude" in shared.hosts, shared.copies) == (True, ())
    assert (own.decision, own.hosts) == ("Plan first.", ("claude",))


def test_a_pointer_in_words_is_no_rule_and_loads_nothing(checkout):
    (found,) = checkout.read({"a/AGENTS.md": BODY, "a/CLAUDE.md": "See [AGENTS.md](AGENTS.md)."})
    assert "claude" not in found.hosts


def test_rules_that_were_generated_from_one_source_show_once(checkout):
    files = {
        CURSOR: rule("globs: *.py").replace("# Style", "<!-- generated -->\n# Style"),
        CLAUDE: rule("paths: ['*.py']"),
        COPILOT: BODY,
    }
    (found,) = checkout.read(files)
    assert (found.kind, found.path, found.copies) == ("rule", CLAUDE, (CURSOR, COPILOT))
    assert found.hosts == ("claude", "copilot", "cursor") and found.covers("b/y.py")


def test_the_same_words_in_two_folders_are_two_rules(checkout):
    assert len(checkout.read({"a/AGENTS.md": BODY, "b/AGENTS.md": BODY})) == 2


def test_samples_and_misplaced_files_are_left_out(checkout):
    kept = ["app/templates/AGENTS.md", "examples/AGENTS.md", "src/com/example/shop/AGENTS.md"]
    others = [
        *("tests/fixtures/one/AGENTS.md", f"examples/shop/{CURSOR}", "templates/AGENTS.md"),
        *("{{cookiecutter.name}}/CLAUDE.md", ".agents/skills/react/AGENTS.md", "vendor/AGENTS.md"),
        *("docs/style.instructions.md", ".cursor/rules/style.md", "CLAUDE.local.md"),
    ]
    assert checkout.paths(dict.fromkeys(kept + others, rule("globs: a/**"))) == kept
    causes = dict(checkout.library().left_out())
    assert causes[".cursor/rules/style.md"] == "does not end in .mdc, so its agent ignores it"


@pytest.mark.parametrize(
    "start",
    [
        "# Added title\n\n**Source:** .claude/rules/style.md\n**Last synced:** 2026-03-07\n\n",
        "> Generated from `rules/style.md`. Do not edit.\n\n",
    ],
)
def test_a_copy_that_names_its_source_shows_once(checkout, start):
    copy = rule("globs: a/**").replace("# Style", f"{start}# Style")
    (found,) = checkout.read({CURSOR: copy, CLAUDE: rule("paths: a/**")})
    assert (found.title, found.copies, found.hosts) == ("Style", (CURSOR,), ("claude", "cursor"))


def test_a_rule_about_generated_code_keeps_its_start(checkout):
    text = "Generated by protoc, so never edit it.\n\nRun make."
    assert "protoc" in checkout.one(text, "api/AGENTS.md").decision
