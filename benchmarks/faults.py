"""The long run of the fault simulation: `python -m benchmarks.faults`. docs/measurements.md#faults gives the method."""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from itertools import count

from tests.stories.simulation.driver import Story
from tests.stories.simulation.stories import SCENES, killed_story, random_story
from tests.support.launchers import Forked


def sweep(scene: str, moment: str) -> list[Story]:
    """A kill at each of the scene's effects in turn."""
    stories = []
    for effect in count():
        stories.append(story := killed_story(scene, effect, moment, launcher=Forked))
        if not story.struck.total():
            break
    return stories


def play(seed: int) -> list[Story]:
    return [random_story(seed, launcher=Forked)]


def run(options: argparse.Namespace) -> list[Story]:
    sweeps = [(sweep, scene, moment) for scene in SCENES for moment in ("before", "after") if options.sweep]
    seeds, end = count(options.seed), time.monotonic() + 60 * options.minutes
    stories: list[Story] = []
    running: set[Future[list[Story]]] = set()
    with ProcessPoolExecutor(options.jobs) as pool:
        while True:
            struck = sum(story.struck.total() for story in stories)
            while len(running) < options.jobs and (sweeps or (struck < options.faults and time.monotonic() < end)):
                running.add(pool.submit(*(sweeps.pop() if sweeps else (play, next(seeds)))))
            if not running:
                return stories
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for story in (story for future in done for story in future.result()):
                stories.append(story)
                print(f"{story.name}: {story.struck.total()} faults", file=sys.stderr)
                for promise, detail in story.broken:
                    print(f"BROKEN, {story.name}, step {story.steps}: {promise}: {detail}", flush=True)
                if story.broken and options.verbose:
                    print(*story.log, sep="\n", flush=True)


def show(title: str, counts: Counter[str]) -> None:
    print(f"\n{title}", *(f"{number:8,}  {name}" for name, number in sorted(counts.items())), sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first world's; each further one takes the next")
    parser.add_argument("--faults", type=int, default=10_000, help="start no world once this many have struck")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="or once this time has passed")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--sweep", action="store_true", help="first kill the reference mornings at every effect")
    parser.add_argument("--verbose", action="store_true", help="tell each story that broke a promise")
    began, stories = time.monotonic(), run(parser.parse_args())
    struck = sum((story.struck for story in stories), Counter[str]())
    show("Struck", struck)
    show("Reached", sum((story.reached for story in stories), Counter[str]()))
    broken = [story.name for story in stories if story.broken]
    steps, seconds = sum(story.steps for story in stories), time.monotonic() - began
    print(f"\n{struck.total():,} faults in {steps:,} steps of {len(stories):,} worlds, in {seconds:,.0f} s.")
    print(f"Broke a promise: {'; '.join(broken)}. Replay one: --seed N --faults 1 --verbose" if broken else "All held.")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
