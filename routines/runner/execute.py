"""Do a run's work: its gate, sources, body and check. It reads and writes no state."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NoReturn

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.files import decode
from gateways.message import Message, as_message, edit_keeping_positions, with_output
from gateways.process import Finished
from gateways.secrets import may_be_secret, redact
from routines.core.job_files import digest_of
from routines.core.workspace import Workspace
from routines.runner.edits_in_place import apply_edits, undo_edits
from routines.runner.inputs import BodyInput, RunInput, RunResult
from routines.runner.outbox import MOST_OUTPUT_BYTES, Outbox
from routines.runner.shell import Shell
from routines.runner.sources import NewItems, read_sources
from routines.subjects.items import subjects_of
from state.config.routine import Routine
from state.markup import count
from state.models.message_field import to_job_json
from state.models.routine_patch import RoutinePatch
from state.models.run_record import EndStatus
from state.models.subject_job import MOST_OPEN_JOBS

SILENT = "SILENT"
_SECONDS_TO_APPLY = 120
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
        *,
        base: str | None = None,
        verifies: bool = True,
        is_throw_away: bool = False,
    ) -> None:
        """A draft's checkout is of `base`, or else of the default branch. Without `verifies`, its patch is only read.

        If the workspace `is_throw_away`, as in a trial or on a runner, an agent's edits are never undone.
        """
        self._base, self._verifies, self._is_throw_away = base, verifies, is_throw_away
        self._has_edited = False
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
            mode=run_input.run.mode or routine.mode,
            subject=run_input.run.subject if run_input.run.job else routine.subject,
            items=(run_input.item,) if run_input.item else (),
            feedback=run_input.feedback,
            rejected_output=run_input.rejected_output,
            upstream=run_input.upstream,
            event=run_input.event,
        )
        self.result = RunResult(run_id=run_input.run.run_id, status="interrupted")

    def carry_out(self, given: BodyInput | None = None) -> RunResult:
        """Do the steps. A trial can give the body's input, which takes the place of the gate and the sources."""
        try:
            self._steps(given)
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
            if self._has_edited and self.result.status not in ("done", "silent"):
                undo_edits(self._workspace.require_checkout(), self._outbox, self._input.run)
            if self._shell.log:
                with suppress(OSError):
                    self._outbox.write(self._outbox.log_of(self._input.run), self._shell.log)
        return self.result

    def _steps(self, given: BodyInput | None) -> None:
        routine = self._routine
        # The run that listed a job's item has passed the gate and read the sources for it.
        given = given or (self._inputs if self._input.item else None)
        if routine.when and not given:
            self._pass_gate(routine.when)
        if routine.is_builtin:
            self._run_triage()
            return
        if given:
            self._inputs = given
        elif routine.sources:
            self._read_sources()
        if self._input.refusal:
            self._fail("failed", Message(self._input.refusal))
        self._outbox.write(self._outbox.input_of(self._input.run), self._inputs.as_masked_json(self._secrets))
        self.result = self.result.but(attempts=1)
        if routine.opens_draft:
            self._make_patch()
        else:
            self._check(self._run_body())
        self.result = self.result.but(status="done")

    def _run_body(self) -> str:
        text = self._run_command(self._routine.run) if self._routine.run else self._ask_agent()
        is_empty = not text.strip() and not self._routine.opens_draft
        if text.strip() == SILENT or (self._inputs.missing and is_empty):
            self._end_without_news("silent", "")
        return text

    def _make_patch(self) -> None:
        """Run the body and the check in a throw-away checkout, and save and verify what the body edited."""
        # Slow to import, and no other routine needs them.
        from routines.draft.checkout import default_base, open_checkout
        from routines.draft.judge import allowed_patch, compare_checks, why_rejected

        workspace, run = self._workspace.within(self._deadline.remaining), self._input.run
        base = self._base or default_base(workspace)
        # An agent that never starts, as when `setup` fails, costs nothing.
        self.result = self.result.but(attempts=int(self._routine.agent is None))
        with open_checkout(workspace, self._routine, base, self._deadline) as self._shell.checkout:
            self.result = self.result.but(attempts=1)
            text = self._run_body()
            if not (edits := self._shell.checkout.tree.changes()):
                self._end_without_news("silent", "It changed no file, so there is no draft.")
            patch = allowed_patch(workspace, base, edits, self._secrets).patch
            self._outbox.write(self._outbox.patch_of(run), patch)
            made = RoutinePatch(base=base, digest=digest_of(patch))
            self.result = self.result.but(patch=made)
            self._check(text)
        if self._verifies:
            receipt = compare_checks(workspace, base, patch)
            self._outbox.write(self._outbox.receipt_of(run), saved := to_job_json(receipt).encode())
            self.result = self.result.but(patch=made.but(verdict=receipt.verdict, receipt_digest=digest_of(saved)))
            if why := why_rejected(receipt):
                self._fail("failed", why)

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
        found = read_sources(self._routine, self._input, self._shell, self._inputs, self._deadline)
        failed = {source.name: source.detail for source in found.statuses if source.status == "failed"}
        sources = tuple(found.statuses)
        self._inputs = self._inputs.but(items=tuple(found.items), sources=sources, missing=tuple(failed))
        self.result = self.result.but(
            sources=sources,
            errors=tuple(failed.values()),
            items=len(found.items),
            checkpoints=found.checkpoints,
            new_ids=tuple(found.new_ids),
            known_ids=tuple(found.known),
        )
        if required := [name for name in failed if self._routine.sources[name].required]:
            self._end("failed", Message(f"Held: the required source `{required[0]}` could not be read."))
        inputs = self._inputs
        if self._input.run.lists_items:
            self._list_items(found)
        if self._routine.agent and not (inputs.items or inputs.upstream or inputs.event or inputs.feedback):
            self._end_without_news("skipped", "No source has a new item, so no agent was paid.")

    def _list_items(self, found: NewItems) -> NoReturn:
        """Save the new items as the output, and end. Each gets a job, whose first run is the body's."""
        subjects = subjects_of(found, self._secrets)[: self._input.most_items]
        said = f"It opened {count(len(subjects), 'job')}."
        if left := len(found.items) - len(subjects):
            # The sources give the rest again, since their checkpoints stay.
            self.result = self.result.but(checkpoints={}, new_ids=tuple(key for new in subjects for key in new.digests))
            said += f" {left:,} more must wait: a chain has at most {MOST_OPEN_JOBS:,} open."
        if not subjects:
            self._end_without_news("skipped", said if left else "No source has a new item.")
        listed = self._inputs.but(items=self._inputs.items[: len(subjects)], event=None)
        digest = self._outbox.save(self._input.run, listed.as_masked_json(self._secrets))
        self.result = self.result.but(digest=digest, subjects=tuple(subjects))
        self._end("done", said)

    def _run_command(self, command: str) -> str:
        role = "The command"
        done = self._shell.run(role, command, self._inputs, self._deadline.remaining, most_stdout=MOST_OUTPUT_BYTES)
        printed = decode(done.stdout, "utf-8", "replace")
        text = self._save(self._filter_output(printed)) if done.stdout or not done.code else ""
        self._require_success(role, done)
        if len(done.stdout) > MOST_OUTPUT_BYTES:
            self._fail("failed", f"{role} printed over {MOST_OUTPUT_BYTES >> 20} MB. Make it print less.")
        return text

    def _ask_agent(self) -> str:
        # Slow to import, and a command has no use for them.
        from routines.runner.agent import ask_agent, tools_for
        from routines.runner.working_copy import working_copy

        repository = self._workspace.within(self._workspace.config.max_duration).require_checkout()
        routine, run, checkout = self._routine, self._input.run, self._shell.checkout
        may_be_rejected = (routine.check or routine.needs_approval) and not (checkout or self._is_throw_away)
        needs_copy = may_be_rejected and tools_for(routine).has_editing_tool
        lasting = repository.until(Deadline(self._deadline.remaining + _SECONDS_TO_APPLY))
        with working_copy(lasting) if needs_copy else nullcontext() as copy:
            ran = ask_agent(
                routine, self._inputs, repository, self._deadline, dollars=run.granted, checkout=checkout, copy=copy
            )
            self.result = self.result.but(cost=ran.cost, attempts=int(ran.stop != "unavailable"))
            if patch := copy.changes() if copy else b"":
                self._outbox.write(self._outbox.patch_of(run), patch)
            if ran.stop != "done":
                self._fail("timed-out" if ran.stop == "timed-out" else "failed", self._why_stopped(ran.stop, ran.text))
            text = self._save(self._filter_output(ran.text))
            if patch:
                apply_edits(lasting, self._outbox.patch_of(run))
                self._has_edited = True
            if copy:
                copy.move_new_ignored_files()
        return text

    def _why_stopped(self, stop: str, text: str) -> str:
        quote = edit_keeping_positions(text, redact, (*self._secrets, *self._routine.env))
        if stop in _CAPS:
            return with_output(f"The agent reached its limit. Raise {_CAPS[stop]}, or ask less of it.", quote)
        return with_output("The agent failed.", quote) if stop == "crashed" else quote

    def _check(self, text: str) -> None:
        """Run any `check` on a copy of the output. Nothing that it prints is an approval."""
        if not (command := self._routine.check):
            return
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
            self._fail("timed-out" if done.timed_out and not done.printed_over else "failed", why)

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
