"""Read a repository's config, refs and state through GitHub's API, for a command that runs outside a clone."""

from base64 import b64decode
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from gateways.errors import UsageError
from gateways.github import GitHub
from state.config.project import CONFIG_PATH, MAX_CONFIG_BYTES, Config, load_config
from state.models.triage_state import TriageState
from state.store.commit import PAGE_FILE, TRIAGE_FILES
from state.store.triage_files import from_files
from state.store.versions import refusing_damage

CONFIG_PATHS = (CONFIG_PATH, CONFIG_PATH.with_suffix(".yaml"))


def read_config(github: GitHub) -> Config:
    """Load the default branch's config, or the defaults if it has none."""
    for path in CONFIG_PATHS:
        if file := github.find(f"/contents/{path}"):
            if file["size"] > MAX_CONFIG_BYTES:
                raise UsageError(f"{path} in {github.address.full_name} is larger than 1 MiB", "Shorten it.")
            # As a file, so that it is decoded and judged just as in a clone.
            with TemporaryDirectory() as folder:
                Path(folder, path).parent.mkdir()
                Path(folder, path).write_bytes(b64decode(file["content"]))
                return load_config(Path(folder))
    return Config()


def read_refs(github: GitHub, start: str) -> dict[str, str]:
    """Return the commit of each ref whose full name starts so."""
    found = github.get(f"/git/matching-refs/{quote(start.removeprefix('refs/'))}")
    return {item["ref"]: item["object"]["sha"] for item in found}


def read_state(github: GitHub, state_ref: str) -> TriageState:
    if not (commit := read_refs(github, state_ref).get(state_ref)):
        return TriageState()
    files = {
        entry["path"]: b64decode(github.get(f"/git/blobs/{entry['sha']}")["content"])
        for entry in github.get(f"/git/trees/{commit}")["tree"]
        if entry["path"] in TRIAGE_FILES and entry["path"] != PAGE_FILE
    }
    with refusing_damage(state_ref):
        return from_files(files)
