import pytest
from django.urls import reverse

from checklists.cards.actions import edit_proposal, propose_card, publish_card
from scoring.card import Band, Evidence, changed
from scoring.card.compare import Change, differences


@pytest.fixture
def propose(checklist, people):
    return lambda card, **more: propose_card(checklist_id=checklist.pk, card=card, by=people["admin"], **more)


def press_publish(client, proposal, version, **more):
    url = reverse("checklists:publish", args=[proposal.checklist_id, proposal.pk])
    page = client.post(url, {"revision": proposal.revision, "version": version, **more}, follow=True)
    proposal.refresh_from_db()
    return page.text


def with_plan(card, points, **more):
    return changed(card, items=card.items_with([points, *card.slots[1:]]), **more)


def test_publishing_freezes_a_card_and_a_double_click_publishes_once(client_of, checklist, propose):
    proposal = propose(checklist.draft.card)

    press_publish(client_of("admin"), proposal, 1)
    again = press_publish(client_of("admin"), proposal, 1)

    assert "already published" in again
    assert [card.card.version for card in checklist.scorecards.all()] == [1]
    with pytest.raises(TypeError, match="never changes"):
        proposal.save()


def test_an_admin_publishes_only_what_they_saw(client_of, scorecard, propose, publish, people):
    proposal = propose(with_plan(scorecard.card, 30))
    edit_proposal(
        scorecard=proposal, edit=lambda card: changed(card, bands=[Band(label="All")]), by=people["admin"]
    )
    assert "Someone changed this proposal" in press_publish(client_of("admin"), proposal, 2)

    publish(with_plan(scorecard.card, 20))
    assert "Another card was published" in press_publish(client_of("admin"), proposal, 2)
    assert proposal.version is None


def test_cautions_must_be_accepted(client_of, scorecard, propose):
    proposal = propose(with_plan(scorecard.card, 30), cautions=["A fifth of the rows were left out."])

    assert "Accept this before publishing" in press_publish(client_of("admin"), proposal, 2)
    press_publish(client_of("admin"), proposal, 2, accepted=proposal.cautions)
    assert proposal.version == 2


def test_a_card_built_on_a_proposal_takes_over_its_cautions(scorecard, propose, people):
    first = propose(with_plan(scorecard.card, 30), cautions=["A fifth of the rows were left out."])
    banded = changed(first.card, bands=[{"below": 50, "label": "High risk"}, {"label": "Low risk"}])

    assert propose(banded, parent=first).cautions == first.cautions
    published = publish_card(scorecard=first, by=people["admin"], accepted=first.cautions)
    assert propose(banded, parent=published).cautions == []


def test_differences_name_each_change(scorecard):
    old = scorecard.card
    new = changed(with_plan(old, 30), risk=None, bands=[{"up_to": 40, "label": "High risk"}, old.bands[1]])

    assert set(differences(old, new)) == {
        Change("Has an analysis plan", "Yes", "+40", "+30"),
        Change("Bands", "High risk", "Under 40", "40 or less"),
        Change("Bands", "Low risk", "40 or more", "Over 40"),
        Change("Total", "Outcome", "Ends uninformatively", None),
        Change("Total", "Log-odds", "0.3 − 0.04 × total", None),
    }


def test_an_items_history_shows_which_version_set_its_points(client_of, checklist, scorecard, publish):
    publish(with_plan(scorecard.card, 30, evidence=Evidence(origin="vote", summary="Five experts voted.")))
    latest = publish(with_plan(scorecard.card, 30, title="Renamed"))

    url = reverse("checklists:item_history", args=[checklist.pk, latest.pk])
    steps = client_of("viewer").get(url, {"key": "plan"}).context["steps"]

    assert [(step.scorecard.version, step.set_points) for step in steps] == [(3, False), (2, True), (1, True)]
    assert steps[1].origin == "Five experts voted."
