"""Cut-offs: experts put example cases into bands, without seeing their totals."""

from collections.abc import Collection, Sequence
from typing import Any

from django import forms
from django.db.models import F
from django.utils.translation import gettext_lazy as _

from scoring.card import Card
from scoring.card.base import Edged, fold
from scoring.card.wording import range_labels
from scoring.errors import BadInput
from scoring.panel.ballots import UNABLE, Placements
from scoring.panel.cutoffs import Cutoffs, cutoffs, with_edges
from scoring.panel.examples import MOST_EXAMPLES, example_cases, written_case
from scoring.program import compile_card
from voting.kinds.base import PickingSheet, Plain, Question, RulesForm

MOST_BANDS = 7


class CutoffRulesForm(RulesForm):
    source: forms.ModelChoiceField = forms.ModelChoiceField(label=_("Card"), queryset=None, empty_label=None)
    bands = forms.CharField(
        label=_("Bands, one on each line, from best to worst"),
        widget=forms.Textarea({"rows": 3}),
        max_length=1000,
    )
    generated = forms.IntegerField(
        label=_("Example cases to generate"),
        min_value=0,
        max_value=MOST_EXAMPLES,
        help_text=_("They are spread over the card's range. To write your own, save the round for later."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cards = self.checklist.scorecards.filter(discarded_at=None).only(
            "version", "checklist", "proposed_at"
        )
        field: Any = self.fields["source"]
        field.queryset = cards.order_by(F("proposed_at").desc())
        field.label_from_instance = lambda card: f"{card} ({card.proposed_at:%d %b %Y})"
        field.error_messages["required"] = _(
            "Cut-offs need a card with points. Hold a weighting round first."
        )

    def initial_from(self, rules: Plain) -> Plain:
        bands = rules.get("bands") or [_("Low risk"), _("Moderate risk"), _("High risk")]
        latest = (
            self.checklist.scorecards.filter(discarded_at=None)
            .order_by("proposed_at")
            .only("checklist")
            .last()
        )
        return (
            {"generated": 12, "source": latest and latest.pk} | rules | {"bands": "\n".join(map(str, bands))}
        )

    def clean_bands(self) -> list[str]:
        bands = [line.strip() for line in self.cleaned_data["bands"].splitlines() if line.strip()]
        if not 2 <= len({fold(band) for band in bands}) == len(bands) <= MOST_BANDS:
            raise forms.ValidationError(_("Name two to %d different bands.") % MOST_BANDS)
        return bands

    def rules(self) -> Plain:
        return super().rules() | {"source": str(self.cleaned_data["source"].pk)}


class CutoffCases(PickingSheet):
    """Its rules hold "bands" from best to worst, how many cases are "generated", and those "written"."""

    name = family = "cutoffs"
    label = _("Cut-offs")
    summary = _("Experts sort example cases into bands without seeing scores. Needs a card with points.")
    purpose = _("Where are the cut-offs?")
    legend = _("The bars show how many chose each band.")
    title = _("Which band does each case belong in?")
    Form = CutoffRulesForm
    Figures = Cutoffs
    amendable = False
    rows = "cases"
    kept = ("key", "lines", "total", "panel_band", "card_band")

    def __init__(self, card: Card, rules: Plain, seed: int) -> None:
        super().__init__(card, rules, seed)
        self.program = compile_card(card)
        # From here on, bands run from the lowest totals up, as they do on a card.
        self.bands: list[str] = rules["bands"][:: 1 if card.higher_is == "worse" else -1]
        self.choices = [(str(self.bands.index(band)), band) for band in rules["bands"]]
        written = rules.get("written", [])
        self.written = [written_case(self.program, f"written{at}", each) for at, each in enumerate(written)]
        # A fixed seed, so that a second round shows the same cases.
        generated = example_cases(self.program, rules["generated"], 0) if rules["generated"] else []
        self.examples = [*generated, *self.written]
        self.questions = [
            Question(case.key, _("Case %d") % at, detail=case.lines)
            for at, case in enumerate(self.examples, 1)
        ]

    def describe(self) -> str:
        return _(
            "Experts put %(cases)d example cases (%(written)d written, the rest generated across the card's "
            "range) into %(bands)d bands, without seeing any total. The proposed edges are those that agree "
            "best with their choices."
        ) % {"cases": len(self.examples), "written": len(self.written), "bands": len(self.bands)}

    def check(self) -> None:
        if len({case.total for case in self.examples}) < len(self.bands):
            raise BadInput(_("%d bands need at least as many cases with different totals.") % len(self.bands))

    def voice(self, cast: Plain, recused: Collection[str], group: str, weight: float) -> Placements:
        votes = {key: vote for key, vote in cast["votes"].items() if vote != UNABLE}
        return Placements(votes, group=group, weight=weight)

    def tally(self, voices: Sequence[Placements], *, named: bool) -> tuple[Cutoffs, Card | None]:
        figures = cutoffs(self.examples, self.bands, voices, higher_is=self.card.higher_is)
        return figures, with_edges(self.card, figures) if figures.edges else None

    def context(self, figures: Plain) -> Plain:
        if not figures["edges"]:
            return {}
        edged = [Edged(below=edge) for edge in (*figures["edges"], None)]
        return {"ranges": list(zip(figures["used"], range_labels(edged), strict=True))}
