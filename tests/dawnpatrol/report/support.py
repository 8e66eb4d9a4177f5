"""Run `report`."""

from pathlib import Path


def report(project, *flags):
    """The facts, and everything that was printed or written."""
    result = project.run("report", "--json", *flags)
    return result.json, result.stdout + Path(result.json["path"]).read_text()
