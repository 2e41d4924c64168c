"""A simulated panel that acts through the product's own actions."""

from django.urls import reverse

from voting.ballots.actions import claim_invitation, save_answers
from voting.experts.actions import Invitee, add_experts
from voting.kinds import sheet_of
from voting.rounds.actions import open_round, prepare_round, vote_again
from voting.rounds.closing import close_round

KEYS = ("plan", "late", "sites", "size", "arms")


class Panel:
    def __init__(self, checklist, admin, groups=("", "", "")):
        self.checklist, self.admin = checklist, admin
        self.experts, self.tokens = [], {}
        self.invite(groups)

    @property
    def sheet(self):
        return sheet_of(self.round)

    def invite(self, groups):
        numbered = enumerate(groups, len(self.experts) + 1)
        invitees = [Invitee(f"Expert {n}", f"expert{n}@example.org", group) for n, group in numbered]
        self.experts += add_experts(checklist_id=self.checklist.pk, invitees=invitees, by=self.admin)

    def token(self, who):
        """The private token of an expert, by position. It claims their invitation if need be."""
        if who not in self.tokens:
            self.experts[who].refresh_from_db()
            self.tokens[who] = claim_invitation(expert=self.experts[who], device=f"device {who}")
        return self.tokens[who]

    def prepare(self, kind="swing", **settings):
        self.round = prepare_round(checklist_id=self.checklist.pk, kind=kind, by=self.admin, **settings)
        return self.round

    def open(self, kind="swing", **settings):
        open_round(round_=self.prepare(kind, **settings), by=self.admin)
        return self.round

    def again(self):
        self.round = vote_again(previous=self.round, by=self.admin)
        return self.round

    def save(self, who, changes, **options):
        return save_answers(token=self.token(who), round_id=self.round.pk, changes=changes, **options)

    def vote(self, who, answers, **other_fields):
        """Finish a ballot. `answers` are by question key, or in the order of the example card's items."""
        saved = self.save(who, fields(answers) | other_fields, finish=True)
        assert saved.finished, saved.reading

    def close(self, ballots=(), **options):
        for who, answers in enumerate(ballots):
            self.vote(who, answers)
        return close_round(round_=self.round, by=self.admin, **options)

    def url(self, name, *more):
        """An admin's page about the round."""
        return reverse(f"voting:{name}", args=[self.checklist.pk, self.round.pk, *more])

    def own_url(self, who, name="ballot"):
        """An expert's page about the round."""
        return reverse(f"voting:{name}", args=[self.token(who), self.round.pk])


def fields(answers):
    pairs = answers.items() if isinstance(answers, dict) else zip(KEYS, answers, strict=True)
    return {f"w#{key}": str(value) for key, value in pairs}


def by_key(result, name="points"):
    return {row["key"]: row[name] for row in result.figures["items"]}
