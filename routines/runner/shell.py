"""A routine's own commands. They see only the variables that it names, and are confined only in a draft's checkout."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gateways import process
from gateways.clock import Deadline
from gateways.files import decode
from gateways.message import Message, with_output
from gateways.secrets import redact
from routines.runner.inputs import BodyInput
from routines.runner.outbox import MOST_OUTPUT_BYTES
from state.config.routine import Routine
from state.markup import one_line

if TYPE_CHECKING:
    from lanes.checkout.plain import PlainCheckout

RUN_VARIABLE = "DAWNPATROL_RUN_ID"
_ALWAYS = ("PATH", "HOME", "LANG", "LANGUAGE")
_QUOTED_CHARACTERS, _LOGGED_CHARACTERS = 400, 200_000
_SPARE_SECONDS = 60


class Shell:
    def __init__(self, routine: Routine, root: Path, scratch: Path, secrets: tuple[str, ...]) -> None:
        self._routine, self._root, self._scratch = routine, root, scratch
        self.secrets = secrets
        self.log = ""
        self.checkout: PlainCheckout | None = None
        """Where commands run while it is set, as a lane's code does."""

    def run(
        self,
        role: str,
        command: str,
        inputs: BodyInput,
        seconds: float,
        stdin: bytes | None = None,
        *,
        most_stdout: int = process.MOST_PRINTED,
        **variables: str,
    ) -> process.Finished:
        """Run a command. Its standard input is `inputs` as JSON, unless another is given."""
        given = inputs.as_json().encode(errors="replace")
        argv, env = self._launch(command, self._environment(inputs, given) | variables)
        done = process.run(
            argv,
            cwd=self.checkout.path if self.checkout else self._root,
            env=env,
            # With time to spare, running out of it is a result that keeps what was printed.
            deadline=Deadline(seconds + _SPARE_SECONDS),
            timeout=seconds,
            doing=f"running {role}",
            stdin=given if stdin is None else stdin,
            keep=MOST_OUTPUT_BYTES + 1,
            most_stdout=most_stdout,
        )
        if done.stderr.strip():
            self.log += f"--- {role}\n{self._masked(done.stderr)[-_LOGGED_CHARACTERS:]}\n"
        return done

    def why_failed(self, role: str, done: process.Finished, *, quote_output: bool = False) -> Message:
        if done.printed_over:
            return Message(f"{role} printed over {done.printed_over >> 20} MB, and was stopped. Make it print less.")
        if done.timed_out:
            return Message(f"{role} ran out of time. Make it quicker, or raise `timeout`.")
        ending = f"was killed by signal {-done.code}" if done.code < 0 else f"exited with {done.code}"
        remedy = " Check that its program is there and executable." if done.code in process.CANNOT_START else ""
        if self.checkout and done.code > 0:
            remedy += " It ran in a checkout of the default branch, which has only what is committed there."
        quote = self._masked(done.stderr.strip() or (done.stdout if quote_output else b""))[-_QUOTED_CHARACTERS:]
        why = Message(f"{role} {ending}.{remedy}")
        return with_output(why, one_line(quote, _QUOTED_CHARACTERS)) if quote else why

    def _launch(self, command: str, env: dict[str, str]) -> tuple[Sequence[str], dict[str, str]]:
        if self.checkout is None:
            return process.shell(command), env
        from lanes.agents.installs import files_named_by, words_of  # slow to import, and only a checkout needs it

        # The checkout has its own, which lead to its own packages.
        own = {name: value for name, value in env.items() if name not in ("PATH", "HOME", "VIRTUAL_ENV")}
        visible = files_named_by([*words_of(command), *own.values()], own)
        argv, given = self.checkout.launch_for(command, with_logins=True, visible=visible)
        return argv, given | own

    def _masked(self, content: bytes) -> str:
        return redact(decode(content, "utf-8", "replace"), (*self.secrets, *self._routine.env)).strip()

    def _environment(self, inputs: BodyInput, given: bytes) -> dict[str, str]:
        named = set(os.environ) if self._routine.sees_every_variable else {*_ALWAYS, *self._routine.env}
        env = {name: value for name, value in os.environ.items() if name in named or name.startswith("LC_")}
        files = {"DAWNPATROL_INPUT": ("input.json", given)}
        if inputs.upstream:
            files["DAWNPATROL_UPSTREAM"] = ("upstream.md", inputs.upstream.output.encode(errors="replace"))
        for variable, (name, content) in files.items():
            (self._scratch / name).write_bytes(content)
            env[variable] = str(self._scratch / name)
        return env | {RUN_VARIABLE: inputs.run_id, "DAWNPATROL_ROUTINE": inputs.routine}
