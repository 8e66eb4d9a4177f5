"""The project that `init` runs in, and its config file."""

from dataclasses import dataclass
from pathlib import Path

from dawnpatrol.commands.helpers.options import repository_here
from dawnpatrol.commands.helpers.workflow_listing import list_jobs_in
from dawnpatrol.install.generated import ExistingFile, GeneratedFile
from dawnpatrol.install.local.clone import Clone
from dawnpatrol.install.rendering import render
from lanes.replay.workflow.listing import Listing
from state.config.catalog import Catalog, load_catalog
from state.config.project import CONFIG_PATH, Config, load_config
from triage.test_command import detect_suite

WORKFLOWS = Path(".github/workflows")


@dataclass(frozen=True)
class ProjectCommands:
    test: str | None
    setup: str | None


@dataclass(frozen=True)
class InitProject:
    root: Path
    config: Config
    catalog: Catalog
    config_file: ExistingFile
    default_branch: str | None
    """None if `origin/HEAD` is not set."""
    origin_url: str | None
    clone: Clone
    jobs: Listing

    @classmethod
    def here(cls) -> "InitProject":
        repository = repository_here()
        root, head = repository.root, repository.git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        branch = head and head.removeprefix("refs/remotes/origin/")
        origin_url = repository.git.ask("config", "--get", "remote.origin.url")
        config, config_file = load_config(root), ExistingFile.read(root, CONFIG_PATH)
        catalog, jobs = load_catalog(root, config), list_jobs_in(repository)
        return cls(root, config, catalog, config_file, branch, origin_url, Clone.of(repository), jobs)

    @property
    def replays_jobs(self) -> bool:
        return self.config.replay and self.config.github and self.jobs.has_job_for_lanes

    def commands(self) -> ProjectCommands:
        """Return the config's commands, or detected ones if it has no `test` and we may rewrite it."""
        if not self.config.test and self.config_file.is_ours and (suite := detect_suite(self.root)):
            # A configured `test` judges every patch, so a wrong guess would spoil what CI's own steps had proven.
            return ProjectCommands(None if self.replays_jobs else suite.test, self.config.setup or suite.setup)
        return ProjectCommands(self.config.test, self.config.setup)

    def new_config(self, commands: ProjectCommands, agent: str | None) -> GeneratedFile:
        return GeneratedFile(self.config_file, render("config.yml", commands=commands, agent=agent))

    def config_steps(self, commands: ProjectCommands, agent: str | None) -> list[str]:
        """List what a person must still put in the config."""
        name, steps = self.config_file.path.as_posix(), []
        if not (commands.test or self.replays_jobs):
            suite = detect_suite(self.root)
            hint = f", perhaps to `{suite.test}`" if suite else ": no test command was found"
            steps.append(f"Set `test` in {name}{hint}. Lanes reproduce and verify with it.")
        if not self.config_file.is_ours and agent != (self.config.agent and self.config.agent.name):
            change = f"Set `agent: {agent}` in" if agent else "Remove `agent` from"
            steps.append(f"{change} {name}, to match your choice. That file is yours, so it was left as it is.")
        return steps
