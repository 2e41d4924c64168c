"""The study report: every closed round of a checklist, as one PDF."""

from collections.abc import Iterator
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.refusals import Refused
from checklists.models import Checklist
from scoring.printing import render_pdf
from voting.kinds import KINDS
from voting.reports import methods
from voting.reports.accord import accord
from voting.reports.blocks import ABSENT, Block, day, heading, indented, note, percent, small, table, text
from voting.reports.methods import Records, records_of
from voting.reports.results import outcome, results


def study_report(checklist: Checklist) -> bytes:
    records = records_of(checklist)
    if not records.rounds:
        raise Refused(_("There is nothing to report until a round has closed."))
    flows = [each.result.flow for each in records.rounds]
    invited, finished = (sum(flow[name] for flow in flows) for name in ("invited", "finished"))
    data = {
        "title": str(checklist),
        "kind": _("Panel study report"),
        "subtitle": methods.period(records),
        "footer": _("%(title)s. Made from the site's records on %(day)s.")
        % {"title": checklist, "day": day(timezone.now())},
        "figures": [
            {
                "label": _("Experts"),
                "value": str(len(records.experts) or max(flow["invited"] for flow in flows)),
            },
            {"label": _("Closed rounds"), "value": str(len(flows))},
            {"label": _("Ballots counted"), "value": f"{finished:,}"},
            {"label": _("Response"), "value": percent(finished / invited) if invited else ABSENT},
        ],
        "blocks": [
            *_summary(records),
            *_methods(records),
            *_flow(records),
            heading(_("Results")),
            *(block for each in records.rounds for block in results(each)),
            *_changes(records),
            *accord(records),
        ],
    }
    return render_pdf(Path(__file__).with_name("study.typ"), data)


def _summary(records: Records) -> Iterator[Block]:
    rows = [[each.number, KINDS[each.kind].label, outcome(each)] for each in records.rounds]
    yield table([_("Round"), _("Question"), _("Outcome")], rows, wide=[2])
    if records.still_open:
        yield note(_("Still open, and so left out: %s.") % ", ".join(map(str, records.still_open)))


def _methods(records: Records) -> Iterator[Block]:
    yield heading(_("Methods"))
    yield text(
        methods.panel(records),
        methods.interests(records) if records.experts else "",
        methods.anonymity(records),
    )
    for each in records.rounds:
        yield heading(f"{each}: {KINDS[each.kind].label}", 2)
        yield text(methods.rule(each), methods.feedback(each))
        if each.instructions:
            yield small(_("Instructions: “%s”") % each.instructions)


def _flow(records: Records) -> Iterator[Block]:
    yield heading(_("Response flow"))
    steps = {
        "invited": _("Invited"), "consented": _("Consented"), "started": _("Started"),
        "finished": _("Finished"), "withdrew": _("Left"),
    }  # fmt: skip
    rows = []
    for each in records.rounds:
        flow = each.result.flow
        rows.append(
            [each, day(each.opened_at), day(each.closed_at), *(flow[step] for step in steps), _response(flow)]
        )
        rows += [
            [
                indented(group["label"] or _("No group")),
                "",
                "",
                *(group.get(step, "") for step in steps),
                _response(group),
            ]
            for group in flow["groups"]
        ]
    yield table(
        [_("Round"), _("Opened"), _("Closed"), *steps.values(), _("Response")], rows, numeric=range(3, 9)
    )
    yield small(
        _(
            "Only finished ballots count. “Left” is those who withdrew or were removed while the round "
            "was open."
        )
    )


def _response(flow: dict[str, int]) -> str:
    return percent(flow["finished"] / flow["invited"]) if flow["invited"] else ABSENT


def _changes(records: Records) -> Iterator[Block]:
    yield heading(_("Changes"))
    numbers = {each.pk: each.number for each in records.rounds}
    items = [
        [
            numbers.get(each.round_id, ABSENT),
            each.get_change_display(),
            each.before or ABSENT,
            each.after or ABSENT,
            each.reason,
        ]
        for each in records.changes
    ]
    header = [_("After round"), _("Change"), _("Before"), _("After"), _("Reason")]
    yield table(header, items, wide=[2, 3, 4]) if items else text(_("No item was changed between rounds."))
    amendments = [
        [each.number, day(amendment.at), amendment.what, amendment.reason]
        for each in records.rounds
        for amendment in each.amendments.all()
    ]
    header = [_("Round"), _("Date"), _("Amendment"), _("Reason")]
    yield (
        table(header, amendments, wide=[2, 3])
        if amendments
        else text(_("No round was amended after it opened."))
    )
