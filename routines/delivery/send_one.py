"""Try one delivery: find its target, check that it may go, and give it to a sender."""

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.files import decode
from routines.approval.validity import is_approved_address, why_not_approved
from routines.core.job_files import digest_of
from routines.delivery.messages import OutgoingMessage, event_message, output_message
from routines.runner.context import RoutineContext
from routines.runner.local_routines import LocalRoutines
from state.config.delivery_target import DeliveryTarget
from state.models.delivery import Delivery
from state.models.run_record import RunRecord

_SECONDS_TO_SEND = 90


def target_of(local: LocalRoutines, run: RunRecord, delivery: Delivery) -> DeliveryTarget | None:
    """Look up a delivery's target, since the state holds no address. A corrected one takes the wrong one's place."""
    targets = local.report_to
    if delivery.carries == "output":
        is_there = run.routine in local.catalog.routines or run.routine in local.catalog.broken
        targets = local.catalog.get(run.routine).deliver if is_there else ()
    alike = [other for other in run.deliveries if other.carries == delivery.carries]
    taken = {other.fingerprint for other in alike}
    same = (target for target in targets if target.fingerprint == delivery.fingerprint)
    new = (t for t in targets if t.fingerprint not in taken and t.kind == delivery.label.partition(" ")[0])
    gone = [other for other in alike if all(target.fingerprint != other.fingerprint for target in targets)]
    corrected = dict(zip((d.key for d in gone), new, strict=False)) if delivery.home == local.home else {}
    return next(same, None) or corrected.get(delivery.key)


def send_one(context: RoutineContext, run: RunRecord, delivery: Delivery, target: DeliveryTarget) -> Delivery:
    """Send it or raise, and return it with its new state."""
    from routines.delivery.senders import send  # slow to import, and most ticks send nothing

    message = event_message(run, delivery) if delivery.carries == "event" else _output(context, run, delivery, target)
    if target.pull_request:
        from routines.draft.send import send_draft  # slow to import too

        outcome = send_draft(context, run, message, _SECONDS_TO_SEND)
        return delivery.but(state=outcome.state, note=outcome.note, url=outcome.url)
    send(target, message, context.hosting(_SECONDS_TO_SEND), Deadline(_SECONDS_TO_SEND))
    return delivery.but(state="delivered")


def _output(context: RoutineContext, run: RunRecord, delivery: Delivery, target: DeliveryTarget) -> OutgoingMessage:
    if (content := context.output_of(run)) is None:
        raise DawnpatrolError("Its output is not on this machine", "Run `dawnpatrol deliver` where it was made.")
    digest, way_out = digest_of(content), f"or drop it: dawnpatrol approve {run.run_id} --reject"
    if run.approval_request is None and digest != run.digest:
        raise DawnpatrolError("Its output was edited after it was queued", f"Undo the edit, {way_out}")
    if why := why_not_approved(context.local, run, digest):
        raise DawnpatrolError(why, f"Bring this clone up to date, {way_out}")
    if not is_approved_address(run, target):
        raise DawnpatrolError("This is not the address that was approved", "Check the target's variable.")
    subject = run.approval_request.scope.subject if run.approval_request else run.subject
    return output_message(run, delivery, subject, decode(content))
