from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import common_options
from dawnpatrol.commands.helpers.page_file import check_page_path, write_page
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.report.gathering import gather
from dawnpatrol.report.page import render
from dawnpatrol.views import output
from gateways.clock import Deadline

_SECONDS = 300
_NO_RUN = "No run is on record. Start with `dawnpatrol triage`."


@click.command()
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="[default: .git/dawnpatrol/report.html]")
@click.option("--with-logs", is_flag=True, help="Include log excerpts, and what commands and agents printed.")
@click.option(
    "--with-output", is_flag=True, help="Include each routine's newest output, and each approval's text and diff."
)
@common_options
def report(out: Path | None, with_logs: bool, with_output: bool, repo: str | None, local: bool, as_json: bool) -> None:
    """Write one HTML page: what needs a person, findings, lanes, routines and trends.

    It reads the stored state only, and changes none.

    \b
    Examples:
      dawnpatrol report
      dawnpatrol report --out site/index.html
    """
    check_page_path(out)
    context = DoctorContext(Deadline(_SECONDS), repo, local=local, run_tests=False)
    flags = (
        "--local" if local else f"--repo {context.need_address().full_name}" if repo and context.address.get() else ""
    )
    facts = gather(context, with_logs=with_logs, with_output=with_output, flags=flags)
    path = (out or context.repository.get().private_dir / "report.html").resolve()
    write_page(path, render(facts))
    waiting = f"Waiting for a person: {facts.need_count or 'nothing'}"
    text = f"Wrote {path}\n{waiting if facts.state_at or facts.need_count else _NO_RUN}"
    output.print_result({"path": str(path), **facts.model_dump(mode="json")}, text, as_json=as_json)
