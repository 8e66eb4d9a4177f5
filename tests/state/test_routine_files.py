"""Routine files, good and bad."""

import codecs

from tests.support.routines import output_of

BAD = {
    "typo": ("shedule: x\nrun: x", "unknown key `shedule`. Did you mean `schedule`?"),
    "cron": ("schedule: '61 * * * *'\nrun: x", "`schedule`"),
    "six": ("schedule: '* * * * * *'\nrun: x", "`schedule`"),
    "never": ("schedule: 0 0 31 2 *\nrun: x", "`schedule`"),
    "unquoted": ("run: x\nschedule: */5 * * * *", "line 3"),
    "zone": ("timezone: Asia/Bankok\nrun: x", "`timezone`"),
    "time": ("timeout: 30\nrun: x", "`timeout`"),
    "bodiless": ("timeout: 5m", "`run` or `agent`"),
    "both": ("run: x\nagent: claude", "`run` and `agent`"),
    "mute": ("agent: claude", "`agent` and has no prompt"),
    "target": ("run: x\ndeliver: [{webhok: 'https://example.com/secret-path'}]", "`deliver.webhok`"),
    "url": ("run: x\ndeliver: [{webhook: example.com/secret-path}]", "`deliver`"),
    "source": ("run: x\nsources: {mail: {required: true}}", "Give either `run: COMMAND` or `github: KIND`"),
    "approval": ("run: x\napproval: maybe", "`approval`"),
    "env": ("run: x\nenv: [A=b]", "`env`"),
    "lock": ("run: x\nlock: ../up", "`lock`"),
    "orphan": ("run: x\nafter: nobody", "`after`"),
    "heir": ("run: x\nafter: typo", "Mend .github/routines/typo.md"),
    "circle": ("run: x\nafter: circle", "circle -> circle"),
    "triage": ("approval: required", "`approval`"),
    "two words": ("run: x", "name"),
}


def test_a_bad_file_names_its_field_and_stops_no_other(routines):
    routines.project.write({f".github/routines/{name}.md": f"---\n{keys}\n---\n" for name, (keys, _) in BAD.items()})
    routines.project.write({".github/routines/plain.md": "Just a prompt.\n", ".github/routines/README.md": "Ours.\n"})
    routines.write("good", schedule="* * * * *", run="echo News")

    ticked = routines.do("tick", expect=2)
    assert [run["status"] for run in ticked["runs"]] == ["done"] and len(ticked["errors"]) == len(BAD) + 1
    for name, (_, said) in (BAD | {"plain": ("", "front matter")}).items():
        (error,) = [error for error in ticked["errors"] if error.startswith(f".github/routines/{name}.md")]
        assert said in error and "secret-path" not in error
    assert routines.project.run("run", "good").stderr == ""
    assert "`timeout`" in routines.run("time", expect=2)["errors"][0]
    assert "Did you mean `good`?" in routines.run("god", expect=2)["errors"][0]


def test_a_file_as_people_save_it_reads_like_a_clean_one(routines):
    clean = "---\nevents: go\nsubject: no\nrun: |\n  echo café\n  echo '---'\n---\n"
    saved = {
        "crlf": clean.replace("\n", "\r\n").encode(),
        "bom": codecs.BOM_UTF8 + clean.encode(),
        "notepad": clean.replace("\n", "\r\n").encode("utf-16"),
        "ansi": clean.encode("cp1252"),
        "padded": ("\n" + clean.replace("---\n", "--- \n")).encode(),
        "unended": clean.rstrip().encode(),
    }
    routines.project.write({f".github/routines/{name}.md": content for name, content in saved.items()})
    routines.project.write({".github/routines/._crlf.md": b"\0\5\26\7"})

    runs = routines.do("tick", "--event", "go")["runs"]
    assert {run["routine"]: output_of(run) for run in runs} == dict.fromkeys(saved, "café\n---\n")
