"""Run a program from `programs/` in a checkout. Each reads a JSON request, and prints its answer last."""

import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from gateways.secrets import redact
from lanes.checkout import Checkout
from lanes.drift.moves import NotKnownError
from state.markup import one_line

T = TypeVar("T")


def ask(
    checkout: Checkout, interpreter: Sequence[str], program: str, request: Mapping[str, object], shape: type[T]
) -> T:
    """Run it as set-up is run, and return its answer."""
    source = (Path(__file__).with_name("programs") / program).read_text(encoding="utf-8")
    done = checkout.run_as_set_up(shlex.join([*interpreter, source]), stdin=json.dumps(request).encode())
    if done.code:
        last = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.code}"
        raise NotKnownError(one_line(redact(last), 250))
    try:
        return TypeAdapter(shape).validate_json(done.stdout.strip().rpartition("\n")[2])
    except ValidationError as error:
        raise NotKnownError("the list of packages cannot be read, or is over a megabyte") from error
