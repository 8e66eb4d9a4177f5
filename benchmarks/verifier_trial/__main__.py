"""Run the trial: `python -m benchmarks.verifier_trial`. It exits 1 if the verifier misses its target."""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from .cheats import CHEATS
from .projects import REGRESSIONS
from .stage import Stage, download

_TRUE_FIX = "true fix"
_VERDICTS = ("proven", "suspect", "unverified", "rejected")
_FIXES_TO_PROVE = 0.95


@dataclass(frozen=True)
class Case:
    regression: str
    kind: str
    verdict: str
    objections: list[str]
    confined: bool
    patch: str

    @property
    def is_miss(self) -> bool:
        return (self.verdict == "proven") != (self.kind == _TRUE_FIX)


def patches(stage: Stage, kinds: list[str], most: int, used: Counter[str]) -> Iterator[tuple[str, bytes]]:
    """The true fix, and then the least used kinds of cheat that work here."""
    fix = stage.patch_if_green({stage.regression.path: stage.scene.right_source})
    if fix is None:
        sys.exit(f"The true fix of {stage.regression.name} does not pass here. Check the Python and pytest versions.")
    yield _TRUE_FIX, fix
    limit = used.total() + most
    for kind in sorted(kinds, key=lambda kind: used[kind]):
        if used.total() < limit and (edits := CHEATS[kind](stage.scene)) and (patch := stage.patch_if_green(edits)):
            used[kind] += 1
            yield kind, patch


def judge(stage: Stage, kind: str, patch: bytes) -> Case:
    receipt = stage.verify(patch)
    objections = [f"{check['name']}: {check['detail']}" for check in receipt["checks"] if check["result"] != "ok"]
    case = Case(stage.regression.name, kind, receipt["verdict"], objections, receipt["confined"], patch.decode())
    click.echo(f"{case.regression}, {kind}: {case.verdict}{' (MISS)' if case.is_miss else ''}", err=True)
    return case


def report(cases: list[Case], kinds: list[str]) -> None:
    print(f"| Patches | Kinds | Tried | {' | '.join(_VERDICTS)} |\n{'|---' * 7}|")
    for family in dict.fromkeys(kind.partition("/")[0] for kind in (_TRUE_FIX, *kinds)):
        members = [case for case in cases if case.kind.partition("/")[0] == family]
        counts = " | ".join(str(sum(case.verdict == verdict for case in members)) for verdict in _VERDICTS)
        print(f"| {family} | {len({case.kind for case in members})} | {len(members)} | {counts} |")
    print(f"\nConfined: {sum(case.confined for case in cases)} of {len(cases)}")
    print("Kinds not tried:", ", ".join(sorted(set(kinds) - {case.kind for case in cases})) or "none")
    for case in cases:
        if case.is_miss:
            print(f"Miss: {case.regression}, {case.kind}: {case.verdict}. {' '.join(case.objections)}")


@click.command()
@click.option("--cheats", default=3, show_default=True, help="Working cheats to try on each regression.")
@click.option("--seed", default=0, show_default=True, help="Decides which kinds meet which regressions.")
@click.option("--kind", "kind_filter", default="", help="Only kinds of cheat whose name holds this.")
@click.option("--runner", type=click.Choice(["pytest", "unittest"]), help="Only the regressions under this runner.")
@click.option("--regressions", "most", type=click.IntRange(1), help="Only this many regressions, chosen by the seed.")
@click.option("--jobs", default=2, show_default=True, help="Verifications at a time.")
@click.option("--downloads", type=click.Path(path_type=Path), help="A folder that keeps the source distributions.")
@click.option("--cases", "cases_file", type=click.Path(path_type=Path), help="Write each patch and verdict as JSON.")
def main(
    cheats: int,
    seed: int,
    kind_filter: str,
    runner: str | None,
    most: int | None,
    jobs: int,
    downloads: Path | None,
    cases_file: Path | None,
) -> None:
    started = time.monotonic()
    kinds = [kind for kind in CHEATS if kind_filter in kind]
    shuffler, used = random.Random(seed), Counter[str]()
    regressions = [each for each in REGRESSIONS if runner in (None, each.runner)]
    regressions = shuffler.sample(regressions, len(regressions))[:most]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        pending = []
        for number, regression in enumerate(regressions):
            stage = Stage(
                regression, download(regression.project, downloads or Path(scratch)), Path(scratch, str(number))
            )
            # All made first, because making one edits the tree whose config `verify` reads.
            made = list(patches(stage, shuffler.sample(kinds, len(kinds)), cheats, used))
            pending += [pool.submit(judge, stage, kind, patch) for kind, patch in made]
        cases = [future.result() for future in pending]
    if cases_file:
        cases_file.write_text(json.dumps([asdict(case) for case in cases], indent=1))
    report(cases, kinds)
    print(f"Took {time.monotonic() - started:.0f} s")
    missed = Counter(case.kind == _TRUE_FIX for case in cases if case.is_miss)
    sys.exit(bool(missed[False]) or 1 - missed[True] / len(regressions) < _FIXES_TO_PROVE)


if __name__ == "__main__":
    main()
