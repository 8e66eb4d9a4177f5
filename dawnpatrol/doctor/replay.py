"""Check which of the workflows' jobs a lane can replay."""

from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.doctor.result import CheckResult, ok, unknown
from dawnpatrol.views.replay_list import in_brief


def check_replay(context: DoctorContext) -> CheckResult:
    listing = context.jobs.get()
    return unknown(in_brief(listing), listing.errors[0]) if listing.errors else ok(in_brief(listing))
