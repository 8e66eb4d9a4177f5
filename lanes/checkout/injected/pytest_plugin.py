"""A pytest plugin that selects tests and writes each result as a line of JSON, however pytest was started."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

REQUEST = "DAWNPATROL_PYTEST"


def pytest_configure(config: Any) -> None:
    if REQUEST in os.environ:
        request = Path(os.environ[REQUEST])
        config.pluginmanager.register(Recorder(config, request))
        if request.with_suffix(".order").exists():
            config.pluginmanager.register(Order(config, request.with_suffix(".order")))


def _dotted(name: str) -> str:
    return "." + ".".join(part for part in re.split(r"\.py\b|::|[/\\.]", name.partition("[")[0]) if part) + "."


def _options_for_one_order(option: Any) -> str:
    """Name the options that keep this project's plugins from spreading, shuffling, seeding or repeating its tests."""
    options = {
        "-n 0": getattr(option, "numprocesses", None),
        "--randomly-dont-reorganize --randomly-dont-reset-seed": hasattr(option, "randomly_seed"),
        "--random-order-bucket=none": getattr(option, "random_order_enabled", None),
        "--reruns=0": getattr(option, "reruns", None),
    }
    return " ".join(name for name, is_needed in options.items() if is_needed)


class Order:
    """Runs just the tests that a file lists by their exact ids, in its order, and loads only their files."""

    def __init__(self, config: Any, file: Path) -> None:
        self._config = config
        self._places = {test: place for place, test in enumerate(json.loads(file.read_text(encoding="utf-8")))}
        self._files = {Path(test.partition("::")[0]).resolve() for test in self._places}

    if int(pytest.__version__.partition(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
            return True if is_module and collection_path.resolve() not in self._files else None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Iterator[None]:
        yield
        by_id = {self._config.cwd_relative_nodeid(item.nodeid): item for item in items}
        items[:] = [by_id[test] for test in self._places if test in by_id]


class Recorder:
    def __init__(self, config: Any, request: Path) -> None:
        self._config, self._request = config, request
        self._wanted: list[str] = json.loads(request.read_text(encoding="utf-8"))
        files = [re.search(r"([^/\\]+\.py)(::|$)", test.partition("[")[0]) for test in self._wanted]
        self._files = {file[1] for file in files if file} if all(files) else set()
        self._not_collected: list[Any] = []
        self._report = None
        if not hasattr(config, "workerinput"):  # xdist's workers report to their controller.
            self._report = request.with_name(f"pytest-{os.urandom(6).hex()}.jsonl").open("w", buffering=1)
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        coverage = config.pluginmanager.get_plugin("_cov")
        if coverage and self._wanted:
            coverage.options.cov_fail_under = 0

    if int(pytest.__version__.partition(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            is_other_file = self._files and collection_path.name not in {*self._files, "__init__.py"}
            return True if is_other_file and collection_path.suffix == ".py" else None

    def pytest_collection_modifyitems(self, session: Any, items: list[Any]) -> None:
        # pytest before 6.1 has only `rootdir`, which a later one can be run without.
        root = getattr(self._config, "rootpath", None) or self._config.rootdir
        names = {item: f"{root}/{item.nodeid}" for item in items} if self._wanted else {}
        dotted = {item: _dotted(name) for item, name in names.items()}
        chosen, found_all = set(), True
        for test in self._wanted:
            key, parameters = _dotted(test), test.partition("[")[2]
            family = [item for item, name in dotted.items() if key in name]
            family = family or [item for item in items if key.endswith(_dotted(item.nodeid))]
            found_all = found_all and bool(family)
            chosen.update([item for item in family if item.nodeid.partition("[")[2] == parameters != ""] or family)
        if self._wanted and found_all:
            # A file that does not load says nothing about tests that were found elsewhere.
            self._not_collected.clear()
            session.testsfailed = 0
        if self._wanted:
            self._config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
            items[:] = [item for item in items if item in chosen]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        """Hide this plugin from a pytest that a test starts."""
        plugins = os.environ.get("PYTEST_PLUGINS", "")
        os.environ["PYTEST_PLUGINS"] = ",".join(name for name in plugins.split(",") if name != __name__)
        os.environ.pop(REQUEST, None)
        yield
        os.environ.update({REQUEST: str(self._request), "PYTEST_PLUGINS": plugins})

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._not_collected.append(report)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._write(test=self._config.cwd_relative_nodeid(nodeid), when="start")

    def pytest_runtest_logreport(self, report: Any) -> None:
        crash = getattr(report.longrepr, "reprcrash", None)
        self._write(
            test=self._config.cwd_relative_nodeid(report.nodeid),
            when=report.when,
            outcome=report.outcome,
            message=getattr(crash, "message", "")[:2000] if report.failed else "",
            detail=report.longreprtext[-20_000:] if report.failed else "",
        )

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        if self._wanted and exitstatus == 5:
            # No test was selected here. The command must go on, since its next pytest may have them.
            session.exitstatus = 0
        for report in self._not_collected:
            self.pytest_runtest_logreport(report)
        self._write(options=_options_for_one_order(self._config.option), numpy="yes" if "numpy" in sys.modules else "")
        self._write(when="end", outcome="whole" if exitstatus in (0, 1, 5) else "cut")

    def pytest_unconfigure(self) -> None:
        if self._report:
            self._report.close()

    def _write(self, **event: str) -> None:
        if self._report:
            self._report.write(json.dumps(event) + "\n")
