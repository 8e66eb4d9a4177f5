"""A routine's own commands. They are its owner's, so they run unconfined, but see only the variables it names."""

import os
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.files import decode
from gateways.message import Message, with_output
from gateways.secrets import redact
from routines.runner.inputs import BodyInput
from routines.runner.outbox import MOST_OUTPUT_BYTES
from state.config.routine import Routine
from state.markup import one_line

RUN_VARIABLE = "DAWNPATROL_RUN_ID"
_ALWAYS = ("PATH", "HOME", "LANG", "LANGUAGE")
_QUOTED_CHARACTERS, _LOGGED_CHARACTERS = 400, 200_000
_SPARE_SECONDS = 60


class Shell:
    def __init__(self, routine: Routine, root: Path, scratch: Path, secrets: tuple[str, ...]) -> None:
        self._routine, self._root, self._scratch = routine, root, scratch
        self.secrets = secrets
        self.log = ""

    def run(
        self, role: str, command: str, inputs: BodyInput, seconds: float, stdin: bytes | None = None, **variables: str
    ) -> process.Finished:
        """Run a command. Its standard input is `inputs` as JSON, unless another is given."""
        given = inputs.as_json().encode(errors="replace")
        done = process.run(
            process.shell(command),
            cwd=self._root,
            env=self._environment(inputs, given) | variables,
            # With time to spare, running out of it is a result that keeps what was printed.
            deadline=Deadline(seconds + _SPARE_SECONDS),
            timeout=seconds,
            doing=f"running {role}",
            stdin=given if stdin is None else stdin,
            keep=MOST_OUTPUT_BYTES + 1,
        )
        if done.stderr.strip():
            self.log += f"--- {role}\n{self._masked(done.stderr)[-_LOGGED_CHARACTERS:]}\n"
        return done

    def why_failed(self, role: str, done: process.Finished, *, quote_output: bool = False) -> Message:
        if done.timed_out:
            return Message(f"{role} ran out of time. Make it quicker, or raise `timeout`.")
        ending = f"was killed by signal {-done.code}" if done.code < 0 else f"exited with {done.code}"
        remedy = " Check that its program is there and executable." if done.code in process.CANNOT_START else ""
        quote = self._masked(done.stderr.strip() or (done.stdout if quote_output else b""))[-_QUOTED_CHARACTERS:]
        why = Message(f"{role} {ending}.{remedy}")
        return with_output(why, one_line(quote, _QUOTED_CHARACTERS)) if quote else why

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
