"""What the checks share. Each part is looked up once, and may fail without the others."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from dawnpatrol.commands.helpers.workflow_listing import list_jobs_in
from dawnpatrol.doctor.result import CannotCheckError
from dawnpatrol.install.local.clone import Clone
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from gateways.git import Repository
from gateways.github import GitHub, Json
from gateways.github_address import GitHubAddress, find_address
from gateways.remote import Remote
from routines.core.open_state import OpenState, open_state
from routines.core.workspace import check_origin, find_repository
from state.config.catalog import load_catalog
from state.config.project import Config, load_config
from state.models.routine_state import RoutineState
from state.store import triage_store
from state.store.routine_store import RoutineStore
from state.store.triage_store import StoredTriage

T = TypeVar("T")
Gateway = TypeVar("Gateway", Repository, GitHub, Remote)


class Lookup(Generic[T]):
    """A cached value or error. One check calls `get` and reports the error; the others call `need`."""

    def __init__(self, find: Callable[[], T], if_missing: str, renew: Callable[[T], T] = lambda found: found) -> None:
        """`renew` is applied on each use, to give a gateway the deadline of the check that asks."""
        self._find, self._if_missing, self._renew = find, if_missing, renew
        self._found: tuple[T] | Exception | None = None

    def get(self) -> T:
        if self._found is None:
            try:
                self._found = (self._find(),)
            except (DawnpatrolError, CannotCheckError, OSError) as error:
                self._found = error
        if isinstance(self._found, Exception):
            raise self._found
        return self._renew(self._found[0])

    def need(self) -> T:
        try:
            return self.get()
        except (DawnpatrolError, OSError) as error:
            raise CannotCheckError(self._if_missing) from error

    def or_none(self) -> T | None:
        try:
            return self.need()
        except CannotCheckError:
            return None


class DoctorContext:
    def __init__(self, deadline: Deadline, repo: str | None, *, local: bool, run_tests: bool) -> None:
        self.deadline, self.run_tests = deadline, run_tests
        self._repo, self._local = repo, local
        self.repository = Lookup(self._find_repository, "There is no usable git repository here.", self._with_deadline)
        self.config: Lookup[Config] = Lookup(lambda: load_config(self.root), "The config could not be read.")
        self.address = Lookup(self._find_address, "GitHub's address or token is malformed: see `token`.")
        self.github = Lookup(self._connect, "There is no token for GitHub.", self._with_deadline)
        self.repo_info: Lookup[Json] = Lookup(self._read_repo_info, "GitHub did not show the repository: see `token`.")
        self.workflows = Lookup(self._list_workflows, "GitHub did not list the workflows.")
        self.origin = Lookup(self._open_origin, "origin could not be read.", self._with_deadline)
        self._opened = Lookup(self._open_state, "The state could not be read.")
        self.state = Lookup(self._load_state, "The state could not be read.")
        self.routine_state = Lookup(self._load_routine_state, "The state could not be read.")
        self.catalog = Lookup(lambda: load_catalog(self.root, self.config.need()), "The routines could not be read.")
        self.jobs = Lookup(lambda: list_jobs_in(self.repository.need()), "The workflow files could not be read.")
        self.clone = Lookup(lambda: Clone.of(self.repository.need()), "There is no usable git repository here.")

    @property
    def scheduler(self) -> str | None:
        """`cron` or `systemd`, if that is this clone's heartbeat."""
        clone = self.clone.or_none()
        return clone.chosen if clone else None

    @property
    def root(self) -> Path:
        repository = self.repository.or_none()
        return repository.root if repository else Path.cwd()

    @property
    def origin_url(self) -> str | None:
        repository = self.repository.or_none()
        return repository.git.ask("config", "--get", "remote.origin.url") if repository else None

    @property
    def is_local(self) -> bool:
        try:
            return self.address.get() is None
        except DawnpatrolError:
            return False

    @property
    def web_url(self) -> str:
        return self.need_address().web_url

    def why_local(self) -> tuple[str, str]:
        """Return the reason that GitHub is not in use, and how to use it."""
        config = self.config.or_none()
        if self._local:
            return "--local was given", ""
        if config and not config.github:
            return "the config has `github: false`", ""
        cause = "origin is not on GitHub" if self.origin_url else "there is no remote named origin"
        return cause, "To use GitHub, point origin at it, or pass --repo OWNER/NAME."

    def need_address(self) -> GitHubAddress:
        if address := self.address.need():
            return address
        raise CannotCheckError("GitHub is not in use.")

    def api_get(self, route: str, **query: str | int) -> Any:
        """GET a route of the repository. `{branch}` stands for the default branch."""
        branch = quote(self.repo_info.need()["default_branch"], safe="")
        return self.github.need().get(route.replace("{branch}", branch), **query)

    def _with_deadline(self, gateway: Gateway) -> Gateway:
        return gateway.until(self.deadline)

    def _find_repository(self) -> Repository:
        if repository := find_repository(self.deadline):
            return repository
        raise UsageError(f"{Path.cwd()} is not in a git repository", "Run it in a checkout of your project.")

    def _find_address(self) -> GitHubAddress | None:
        config = self.config.or_none()
        if self._local or (config and not config.github):
            return None
        return find_address(self._repo, self.origin_url, self.deadline)

    def _connect(self) -> GitHub:
        address = self.need_address()
        if not address.token:
            remedy = "Set GITHUB_TOKEN or run `gh auth login`; to work without GitHub, pass --local."
            raise UsageError(f"There is no token for {address.full_name} on GitHub", remedy)
        # The checks ask what the token that writes may do.
        return GitHub(replace(address, read_token=""), self.deadline)

    def _read_repo_info(self) -> Json:
        return self.github.need().describe()

    def _list_workflows(self) -> list[Json]:
        self.repo_info.need()
        return list(self.github.need().items("/actions/workflows", "workflows"))

    def _open_origin(self) -> Remote:
        address, repository = self.need_address(), self.repository.need()
        check_origin(address, self.origin_url, self.deadline)
        remote = Remote(repository, address)
        remote.refs()
        return remote

    def _open_state(self) -> OpenState:
        repository = self.repository.need()
        if self.is_local:
            return open_state(repository, Config(), None)
        address = self.origin.need().address
        return open_state(repository, self.config.need(), address)

    def _load_state(self) -> StoredTriage:
        opened = self._opened.get()
        return triage_store.load(opened.ref, opened.commit)

    def _load_routine_state(self) -> RoutineState:
        commit = self.state.need().commit
        return RoutineStore(self._opened.get().ref, commit).state
