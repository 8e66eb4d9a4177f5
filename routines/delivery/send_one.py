"""One try at one parcel: find its target, check that it may go, and give it to a carrier."""

from gateways.errors import DawnpatrolError
from gateways.files import decode
from routines.approval.validity import is_approved_address, why_not_approved
from routines.delivery.messages import event_message, output_message
from routines.runner.context import RoutineContext
from routines.runner.outbox import digest_of
from state.config.delivery_target import DeliveryTarget
from state.models.routine_state import Delivery, RoutineRun

_SECONDS_TO_SEND = 90


def target_of(desk: RoutineContext, run: RoutineRun, parcel: Delivery) -> DeliveryTarget | None:
    """State holds no address, so it is looked up. One that was corrected since takes the wrong one's place."""
    targets = desk.workspace.config.report_to
    if parcel.carries == "output":
        is_there = run.routine in desk.catalog.routines or run.routine in desk.catalog.broken
        targets = desk.catalog.get(run.routine).deliver if is_there else ()
    taken = {other.fingerprint for other in run.parcels if other.carries == parcel.carries}
    same = (target for target in targets if target.fingerprint == parcel.fingerprint)
    new = (t for t in targets if t.fingerprint not in taken and t.kind == parcel.label.partition(" ")[0])
    gone = [
        p for p in run.parcels if p.carries == parcel.carries and all(t.fingerprint != p.fingerprint for t in targets)
    ]
    corrected = dict(zip((p.key for p in gone), new, strict=False)) if parcel.home == desk.home else {}
    return next(same, None) or corrected.get(parcel.key)


def hand_over(desk: RoutineContext, run: RoutineRun, parcel: Delivery, target: DeliveryTarget) -> None:
    from routines.delivery.senders import send  # slow to import, and most ticks send nothing

    desk.deadline.reset(_SECONDS_TO_SEND)
    if parcel.carries == "event":
        send(target, event_message(run, parcel), desk.hosting, desk.deadline)
        return
    if (content := desk.output_of(run)) is None:
        raise DawnpatrolError("Its output is not on this machine", "Run `dawnpatrol deliver` where it was made.")
    digest, way_out = digest_of(content), f"or drop it: dawnpatrol approve {run.run_id} --reject"
    if run.hold is None and digest != run.digest:
        raise DawnpatrolError("Its output was edited after it was queued", f"Undo the edit, {way_out}")
    if why := why_not_approved(desk, run, digest):
        raise DawnpatrolError(why, f"Bring this clone up to date, {way_out}")
    if not is_approved_address(run, target):
        raise DawnpatrolError("This is not the address that was approved", "Check the target's variable.")
    subject = run.hold.offer.subject if run.hold else run.subject
    send(target, output_message(run, parcel, subject, decode(content)), desk.hosting, desk.deadline)
