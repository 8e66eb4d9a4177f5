"""The hash seeds for a target's runs. Python orders a set of strings by the seed, so a failure can hang on it."""

from lanes.checkout import SuiteResult

_SEEDS_TO_TRY = 8


def seeds(runs: int, first: int | None = None) -> list[int]:
    """Give each run another seed. A failure that needs the seed `first` is tried under it, and under more others."""
    usual = list(range(1, (max(runs, _SEEDS_TO_TRY) if first else runs) + 1))
    return list(dict.fromkeys([first, *usual])) if first else usual


def further_seeds(run: SuiteResult, tried: int) -> range:
    """Give the seeds under which to look for a failure that has not shown. Only single tests are cheap enough."""
    return range(tried + 1, _SEEDS_TO_TRY + 1) if run.runner == "pytest" and run.is_reported else range(0)


def may_matter_in(red_run: SuiteResult) -> bool:
    return red_run.runner in ("pytest", "unittest") or "Traceback (most recent call last)" in red_run.output
