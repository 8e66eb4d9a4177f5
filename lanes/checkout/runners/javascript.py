"""Jest and Vitest, through a hook that Node loads. Their reports have the same layout."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from lanes.checkout.injected import source_of
from lanes.checkout.runners.command_line import find_call
from lanes.checkout.runners.protocol import Selection, SuiteRun
from lanes.checkout.test_id_match import SCRIPT_FILE
from state.models.reading import Reading
from triage.readers.reports.cases import ReportCase, reading_of
from triage.readers.reports.failures import failure_of, plain_dedented
from triage.readers.reports.lines import json_object, string

_NAME_OPTIONS = ("-t", "--testNamePattern")


class JavaScriptRunner:
    name: str
    usual_command: str
    reporting: tuple[str, ...]
    """Arguments for a whole run that ends with a report."""
    replaced_flags: tuple[str, ...]
    replaced_options: tuple[str, ...]
    without_coverage: str
    """A few tests cannot meet a coverage threshold."""

    def file_filter(self, path: str) -> str:
        return path

    def prepare(self, run: SuiteRun) -> None:
        selecting = self._selecting(run.only)
        by_name = any(argument.startswith("--") for argument in selecting)
        request = {
            "add": [*self.reporting, *([self.without_coverage] if selecting else []), *selecting],
            "flags": [*self.replaced_flags, *(["--coverage"] if selecting else [])],
            "options": [*self.replaced_options, *(_NAME_OPTIONS if by_name else ())],
        }
        (run.folder / f"{self.name}.request").write_text(json.dumps(request))
        hook = run.folder / "hook.cjs"
        if not hook.exists():
            hook.write_text(source_of("node_hook.cjs"), encoding="utf-8")
            run.env["DAWNPATROL_NODE"] = str(run.folder)
            quoted = json.dumps(str(hook), ensure_ascii=False)
            run.env["NODE_OPTIONS"] = f"{run.env.get('NODE_OPTIONS', '')} --require {quoted}"

    def read(self, run: SuiteRun, log: Reading) -> Reading | None:
        reports = [json_object(report.decode(errors="replace")) for report in run.reports(f"{self.name}-*.json")]
        suites = [suite for report in reports if report for suite in _objects(report.get("testResults"))]
        return reading_of(case for suite in suites for case in self._cases(suite, run)) if any(reports) else None

    def select(self, command: str, tests: Sequence[str]) -> Selection | None:
        if not (arguments := self._selecting(tests)):
            return None
        if call := find_call(command, self.name):
            return Selection(str(call.without(["--coverage"], _NAME_OPTIONS)), arguments)
        script = r"t|test[\w:-]*"
        if call := find_call(command, "npm", script) or find_call(command, "npm", "run", script):
            return Selection(str(call) if "--" in call.arguments else f"{call} --", arguments)
        call = find_call(command, "yarn|pnpm", script) or find_call(command, "yarn|pnpm", "run", script)
        return Selection(str(call), arguments) if call else None

    def _selecting(self, tests: Sequence[str]) -> list[str]:
        files, names = [], []
        for test in tests:
            file = SCRIPT_FILE.match(test)
            path = file[1] if file else ""
            # Another machine's folder means nothing here, and a leading dash would make an option.
            files.append(path.rpartition("/")[2].lstrip("-") if path.startswith(("/", "-")) else path)
            names.append(test[file.end() :] if file else test)
        arguments = []
        if names and all(names):
            patterns = ("(?: >)? ".join(map(_escaped, re.split(" [>›] ", name))) for name in dict.fromkeys(names))
            arguments.append(f"--testNamePattern=(?:^| )(?:{'|'.join(patterns)})(?: |$)")
        return [*arguments, *(map(self.file_filter, dict.fromkeys(files)) if all(files) else ())]

    def _cases(self, suite: dict[str, Any], run: SuiteRun) -> Iterator[ReportCase]:
        file = os.path.relpath(run.checkout / string(suite.get("name")), run.checkout)
        results = _objects(suite.get("assertionResults"))
        for result in results:
            titles = [*_strings(result.get("ancestorTitles")), string(result.get("title"))]
            test = " > ".join([file, *filter(None, titles)])
            errors = "\n\n".join(map(plain_dedented, _strings(result.get("failureMessages"))))
            if result.get("status") == "failed":
                yield ReportCase("failed", test, failure_of(test, errors, runner=self.name))
            elif result.get("status") == "passed":
                yield ReportCase("flaky" if errors else "passed", test)
            else:
                yield ReportCase("skipped", test)
        if suite.get("status") == "failed" and not any(result.get("status") == "failed" for result in results):
            error = string(suite.get("message")).replace("● Test suite failed to run", "")
            yield ReportCase("failed", file, failure_of(file, error, runner=self.name), stops_suite=True)


class Jest(JavaScriptRunner):
    name = "jest"
    usual_command = "npx jest"
    # Without --ci, Jest writes a missing snapshot and passes.
    reporting = ("--json", "--ci", "--bail=0", "--watchAll=false")
    replaced_flags = ("--json", "--ci", "-b", "--watch", "--watchAll", "-o", "--onlyChanged", "-f", "--onlyFailures")
    replaced_options = ("--bail", "--outputFile")
    without_coverage = "--coverage=false"

    def file_filter(self, path: str) -> str:
        return _escaped(path)


class Vitest(JavaScriptRunner):
    name = "vitest"
    usual_command = "npx vitest run"
    reporting = ("--reporter=default", "--reporter=json", "--bail=0", "--run")
    replaced_flags = ("--run", "-w", "--watch")
    replaced_options = ("--bail", "--reporter", "--outputFile", "--outputFile.json")
    without_coverage = "--coverage.enabled=false"


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _strings(value: object) -> list[str]:
    return [string(item) for item in value] if isinstance(value, list) else []
