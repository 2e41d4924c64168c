"""How the study was run, in sentences made from its records."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from checklists.models import Checklist
from voting.kinds import KINDS, sheet_of
from voting.models import Expert, ItemChange, Round
from voting.reports.blocks import days


@dataclass(frozen=True)
class Records:
    checklist: Checklist
    rounds: Sequence[Round]  # the closed ones, in order
    still_open: Sequence[Round]
    experts: Sequence[Expert]  # those invited to one of them
    changes: Sequence[ItemChange]


def records_of(checklist: Checklist) -> Records:
    opened = list(
        checklist.rounds.exclude(opened_at=None)
        .order_by("number")
        .select_related("result", "previous")
        .defer("previous__text")
        .prefetch_related("amendments")
    )
    return Records(
        checklist,
        [each for each in opened if each.closed_at],
        [each for each in opened if not each.closed_at],
        list(
            Expert.objects.filter(panel=checklist.pk, ballots__round__closed_at__isnull=False)
            .distinct()
            .only("group", "conflicts", "recused", "consented_at")
        ),
        list(checklist.item_changes.all()),
    )


def panel(records: Records) -> str:
    if not records.experts:
        return _("The ballots were imported from tables, so the site holds no record of the panel.")
    groups = Counter(expert.group or _("no group") for expert in records.experts)
    listed = ", ".join(f"{group}: {size}" for group, size in groups.most_common())
    counts = {
        "all": len(records.experts),
        "groups": f" ({listed})" if any(expert.group for expert in records.experts) else "",
        "consented": sum(bool(expert.consented_at) for expert in records.experts),
    }
    return _("Experts on the panel: %(all)d%(groups)s. Of these, %(consented)d gave consent.") % counts


def interests(records: Records) -> str:
    return _(
        "Experts with a declared interest: %(declared)d. Recused from at least one item: %(recused)d."
    ) % {
        "declared": sum(bool(expert.conflicts) for expert in records.experts),
        "recused": sum(bool(expert.recused) for expert in records.experts),
    }


def period(records: Records) -> str:
    return days(records.rounds[0].opened_at, max(each.closed_at for each in records.rounds if each.closed_at))


def question(round_: Round) -> str:
    return f"{KINDS[round_.kind].label}: “{KINDS[round_.kind].title}”"


def rule(round_: Round) -> str:
    return f"{sheet_of(round_).describe()} {round_.get_weighting_display()}."


def feedback(round_: Round) -> str:
    if round_.imported:
        return _("The ballots were collected elsewhere and imported from a table.")
    shown = []
    if round_.previous:
        shown.append(
            _(
                "Experts saw their own last answers, the results of %s and the comments that the chair "
                "had approved."
            )
            % round_.previous
        )
    if round_.real_time:
        shown.append(
            _(
                "After answering, experts saw the panel's answers so far, which moved on in batches of "
                "three or more."
            )
        )
    return " ".join(shown) or _("Experts saw no one else's answers while voting.")


def anonymity(records: Records) -> str:
    sentences = [
        _(
            "The chair could see who had finished, but no page or export tied a name to a vote. The votes "
            "of groups of fewer than three were not shown apart."
        )
    ]
    if small := [str(each) for each in records.rounds if each.small_panel]:
        sentences.append(
            _("In %s, experts were told beforehand that so small a panel cannot be anonymous.")
            % ", ".join(small)
        )
    if imported := [str(each) for each in records.rounds if each.imported]:
        sentences.append(_("This does not cover the tables imported for %s.") % ", ".join(imported))
    return " ".join(sentences)
