"""The config, the repository, its remote and the stored state."""

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, problem
from state.config.project import CONFIG_PATH


def check_config(context: DoctorContext) -> CheckResult:
    context.config.get()
    found = [path for path in (CONFIG_PATH, CONFIG_PATH.with_suffix(".yaml")) if (context.root / path).exists()]
    if len(found) > 1:
        return problem(f"{found[1]} is ignored, because {found[0]} exists.", "Keep one of them.")
    return ok(f"{found[0]} is valid." if found else f"There is no {CONFIG_PATH}, so the defaults apply.")


def check_repository(context: DoctorContext) -> CheckResult:
    repository = context.repository.get()
    if repository.git.commit_of("HEAD") is None and not repository.git.branches():
        return problem("This repository has no commits, so there is nothing to cut lanes from.", "Commit first.")
    return ok(f"{repository.root} is a git checkout.")


def check_origin(context: DoctorContext) -> CheckResult:
    context.origin.get()
    return ok("git can read from origin.")


def check_state(context: DoctorContext) -> CheckResult:
    stored = context.state.get()
    if stored.commit.id is None:
        return ok("There is none yet. The first run makes it.")
    context.routine_state.get()
    state = stored.state
    return ok(f"It is readable. Live findings: {len(state.ledger.live)}; runs: {len(state.runs)}.")
