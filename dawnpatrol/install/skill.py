"""The Claude Code skill behind `/dawnpatrol`."""

from pathlib import Path

from dawnpatrol.install.generated import ExistingFile, GeneratedFile
from dawnpatrol.install.project import InitProject

SKILL_PATH = Path(".claude/skills/dawnpatrol/SKILL.md")
_OPENING = "---\n"


class _Skill(GeneratedFile):
    @property
    def text(self) -> str:
        """The file, with its checksum as a comment in the front matter. Below, the model would read a heading."""
        checksum_line = super().text.removeprefix(self.body)
        return _OPENING + checksum_line + self.body.removeprefix(_OPENING)


def skill_file(project: InitProject) -> GeneratedFile:
    body = (Path(__file__).with_name("templates") / "skill.md").read_text(encoding="utf-8")
    return _Skill(ExistingFile.read(project.root, SKILL_PATH), body)
