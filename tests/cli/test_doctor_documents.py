"""What `doctor` says about files that were not read."""

import json


def test_doctor_says_why_a_file_was_not_read(solo):
    folder = solo.project / "docs/adr"
    folder.mkdir(parents=True)
    (folder / "0001-huge.md").write_text("word " * 60_000)
    (folder / "0002-fine.md").write_text("# Queue\n## Decision\nYes.")
    for name in ("template.md", "adr-template.md"):
        (folder / name).write_text("# Title\n## Decision\nWhat?")
    remarks = json.loads(solo.run("doctor", "--json").stdout)["remarks"]
    assert [remark for remark in remarks if "docs/adr" in remark] == [
        "docs/adr/0001-huge.md was not read: it is larger than 256 KB",
        "docs/adr/adr-template.md, docs/adr/template.md were left out: each is a template",
    ]
