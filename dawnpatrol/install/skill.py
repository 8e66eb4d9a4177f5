"""The Claude Code skill behind `/dawnpatrol`."""

from pathlib import Path

from dawnpatrol.install.generated import Existing, Generated
from dawnpatrol.install.project import Project

SKILL_PATH = Path(".claude/skills/dawnpatrol/SKILL.md")
_OPENING = "---\n"


class _Skill(Generated):
    @property
    def text(self) -> str:
        """The stamp goes in the front matter, where it is a comment. Below, it would be a heading for the model."""
        stamp = super().text.removeprefix(self.body)
        return _OPENING + stamp + self.body.removeprefix(_OPENING)


def skill_file(project: Project) -> Generated:
    body = (Path(__file__).with_name("templates") / "skill.md").read_text(encoding="utf-8")
    return _Skill(Existing.read(project.root, SKILL_PATH), body)
