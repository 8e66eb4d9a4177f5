"""Show a notification on this machine's desktop."""

import html
import os
import shutil
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.hosting import Hosting
from gateways.secrets import environment_without_credentials
from routines.delivery.messages import OutgoingMessage, cut_notice, fitted, headline, missing_notice
from state.config.delivery_target import DeliveryTarget
from state.markup import one_line, printable

_MAX_BYTES = 1000
_SECONDS = 10
_BUS = "DBUS_SESSION_BUS_ADDRESS"
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


def send(target: DeliveryTarget, message: OutgoingMessage, hosting: Hosting | None, deadline: Deadline) -> None:
    title = printable(headline(message))
    whole = "\n".join(filter(None, [missing_notice(message), message.text.strip()]))
    text, was_cut = fitted(printable(whole), str, _MAX_BYTES)
    argv = _command(title, f"{text}\n{cut_notice(message)}" if was_cut else text)
    env = environment_without_credentials() | _session_bus()
    done = process.run(argv, cwd=Path("/"), env=env, deadline=deadline, doing="notifying", timeout=_SECONDS, keep=2000)
    if done.code:
        reason = "it gave no answer" if done.timed_out else one_line(done.error_text) or f"exit code {done.code}"
        remedy = "Log in to a desktop on this machine and run `dawnpatrol deliver`, or choose another target."
        raise DawnpatrolError(f"{argv[0]} could not show the notification", remedy, quote=reason)


def _command(title: str, text: str) -> list[str]:
    if shutil.which("osascript"):
        return ["osascript", "-e", _APPLESCRIPT, "--", title, text]
    if shutil.which("notify-send"):
        # It expands backslash escapes in the body, which the desktop then reads as markup. The title is plain.
        body = html.escape(text, quote=False).replace("\\", "\\\\")
        return ["notify-send", "--app-name=dawnpatrol", "--", title, body]
    remedy = "Install notify-send (libnotify-bin on Debian), or choose another target."
    raise DawnpatrolError("There is neither notify-send nor osascript to show a notification", remedy)


def _session_bus() -> dict[str, str]:
    """Find the address of the user's session bus, which cron does not pass on."""
    if os.environ.get(_BUS):
        return {}
    bus = Path(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}", "bus")
    return {_BUS: f"unix:path={bus}"} if os.access(bus, os.W_OK) and bus.is_socket() else {}
