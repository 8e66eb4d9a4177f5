"""Do a run's work: its gate, sources, body and check. It reads and writes no state."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.files import decode
from gateways.message import Message, as_message, edit_keeping_positions, with_output
from gateways.process import Finished
from gateways.secrets import may_be_secret, redact
from routines.core.workspace import Workspace
from routines.runner.inputs import BodyInput, RunInput, RunResult
from routines.runner.outbox import MOST_OUTPUT_BYTES, Outbox
from routines.runner.shell import Shell
from routines.runner.sources import read_sources
from state.config.routine import Routine
from state.models.run_record import EndStatus

SILENT = "SILENT"
_CAPS = {"cost-cap": "`max_cost`", "turn-cap": "`agent.max_turns`"}


class _EndedError(Exception):
    """Ends the steps early, once the result has its status."""


class Execution:
    """One run's steps. `result` always says how far they came, also after an exception."""

    def __init__(
        self,
        workspace: Workspace,
        routine: Routine,
        run_input: RunInput,
        scratch: Path,
        filter_output: Callable[[str], str] = str,
    ) -> None:
        self._workspace, self._routine, self._input, self._scratch = workspace, routine, run_input, scratch
        self._outbox, self._deadline = Outbox(workspace.require_checkout()), Deadline(routine.timeout)
        self._filter_output = filter_output
        targets = (*routine.deliver, *workspace.config.report_to)
        self._secrets = tuple(
            name for target in targets if not target.issue or target.token for name in target.variables
        )
        self._secrets += tuple(filter(may_be_secret, routine.env))
        self._shell = Shell(routine, workspace.root, scratch, self._secrets)
        self._inputs = BodyInput(
            routine=routine.name,
            run_id=run_input.run.run_id,
            mode=routine.mode,
            subject=routine.subject,
            upstream=run_input.upstream,
            event=run_input.event,
        )
        self.result = RunResult(run_id=run_input.run.run_id, status="interrupted")

    def carry_out(self) -> RunResult:
        try:
            self._steps()
        except _EndedError:
            pass
        except DawnpatrolError as error:
            self._note_failure("timed-out" if isinstance(error, OutOfTimeError) else "failed", error.message)
        except OSError as error:
            self._note_failure("failed", f"{error.strerror or error}. Check free space and permissions.")
        except Exception as error:
            self._note_failure("failed", Message(f"This is a bug in dawnpatrol: {type(error).__name__}."))
            raise
        finally:
            if self._shell.log:
                with suppress(OSError):
                    self._outbox.write(self._outbox.log_of(self._input.run), self._shell.log)
        return self.result

    def _steps(self) -> None:
        routine = self._routine
        if routine.when:
            self._pass_gate(routine.when)
        if routine.is_builtin:
            self._run_triage()
            return
        if routine.sources:
            self._read_sources()
        if self._input.refusal:
            self._fail("failed", Message(self._input.refusal))
        self.result = self.result.but(attempts=1)
        text = self._run_command(routine.run) if routine.run else self._ask_agent()
        if text.strip() == SILENT:
            self._end_without_news("silent", "")
        if routine.check:
            self._check(routine.check, text)
        self.result = self.result.but(status="done")

    def _run_triage(self) -> None:
        # Slow to import, and no other routine needs them.
        from routines.patrol.passes import run_passes
        from routines.patrol.run import TriageRun
        from routines.runner.triage_output import save_triage_output

        workspace = self._workspace.within(min(self._deadline.remaining, self._workspace.config.max_duration))
        outcome = TriageRun(workspace, resuming=self._input.run).perform(run_passes)
        self.result = self.result.with_ending(save_triage_output(outcome, workspace))

    def _pass_gate(self, command: str) -> None:
        role = "The gate `when`"
        done = self._shell.run(role, command, self._inputs, self._deadline.remaining)
        if done.code == 1:
            self._end("skipped", "The gate `when` said no.")
        self._require_success(role, done)

    def _read_sources(self) -> None:
        found = read_sources(self._routine, self._input.progress, self._shell, self._inputs, self._deadline)
        failed = {source.name: source.detail for source in found.statuses if source.status == "failed"}
        sources = tuple(found.statuses)
        self._inputs = self._inputs.but(items=tuple(found.items), sources=sources, missing=tuple(failed))
        self.result = self.result.but(
            sources=sources,
            errors=tuple(failed.values()),
            items=len(found.items),
            checkpoints=found.checkpoints,
            new_ids=tuple(found.new),
            known_ids=tuple(found.known),
        )
        if required := [name for name in failed if self._routine.sources[name].required]:
            self._end("failed", Message(f"Held: the required source `{required[0]}` could not be read."))
        inputs = self._inputs
        if self._routine.agent and not (inputs.items or inputs.upstream or inputs.event):
            self._end_without_news("skipped", "No source has a new item, so no agent was paid.")

    def _run_command(self, command: str) -> str:
        role = "The command"
        done = self._shell.run(role, command, self._inputs, self._deadline.remaining)
        printed = decode(done.stdout, "utf-8", "replace")
        text = self._save(self._filter_output(printed)) if done.stdout or not done.code else ""
        self._require_success(role, done)
        if len(done.stdout) > MOST_OUTPUT_BYTES:
            self._fail("failed", f"{role} printed over {MOST_OUTPUT_BYTES >> 20} MB. Make it print less.")
        return text

    def _ask_agent(self) -> str:
        from routines.runner.agent import ask_agent  # slow to import, and a command has no use for it

        repository = self._workspace.within(self._workspace.config.max_duration).require_checkout()
        ran = ask_agent(self._routine, self._inputs, repository, self._deadline, dollars=self._input.run.granted)
        self.result = self.result.but(cost=ran.cost, attempts=int(ran.stop != "unavailable"))
        if ran.stop != "done":
            self._fail("timed-out" if ran.stop == "timed-out" else "failed", self._why_stopped(ran.stop, ran.text))
        return self._save(self._filter_output(ran.text))

    def _why_stopped(self, stop: str, text: str) -> str:
        quote = edit_keeping_positions(text, redact, (*self._secrets, *self._routine.env))
        if stop in _CAPS:
            return with_output(f"The agent reached its limit. Raise {_CAPS[stop]}, or ask less of it.", quote)
        return with_output("The agent failed.", quote) if stop == "crashed" else quote

    def _check(self, command: str, text: str) -> None:
        """Run `check` on a copy of the output. Nothing that it prints is an approval."""
        role, copy, content = "The `check`", self._scratch / "output.md", text.encode(errors="replace")
        copy.write_bytes(content)
        copy.chmod(0o400)
        seconds = self._deadline.remaining
        done = self._shell.run(role, command, self._inputs, seconds, content, DAWNPATROL_OUTPUT=str(copy))
        if not copy.exists() or copy.read_bytes() != content or self._outbox.read(self._input.run) != content:
            self._save(text)
            self._fail("failed", f"{role} changed the output, which was put back. A check may only read it.")
        self._require_success(role, done, quote_output=True)

    def _require_success(self, role: str, done: Finished, *, quote_output: bool = False) -> None:
        if done.code:
            why = self._shell.why_failed(role, done, quote_output=quote_output)
            self._fail("timed-out" if done.timed_out else "failed", why)

    def _save(self, text: str) -> str:
        text = redact(text, self._secrets)
        self.result = self.result.but(digest=self._outbox.save(self._input.run, text))
        return text

    def _end_without_news(self, status: EndStatus, reason: str) -> NoReturn:
        if missing := self._inputs.missing:
            self._end("failed", f"Source `{missing[0]}` could not be read, so there may be news that was not seen.")
        self._end(status, reason)

    def _end(self, status: EndStatus, reason: str) -> NoReturn:
        self.result = self.result.but(status=status, reason=reason)
        raise _EndedError

    def _fail(self, status: EndStatus, error: str) -> NoReturn:
        self._note_failure(status, error)
        raise _EndedError

    def _note_failure(self, status: EndStatus, error: str) -> None:
        errors = (*self.result.errors, error)
        self.result = self.result.but(status=status, reason=as_message(error).without_output, errors=errors)
