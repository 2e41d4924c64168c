import random
import re
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from checklists.drafts.actions import replace_draft
from checklists.editing.boxes import Box, nest
from checklists.editing.parts import PARTS, ItemPart
from checklists.models import Checklist, Draft
from scoring.card import Evidence, changed
from scoring.library import library_card, library_names
from tests.generated import random_card


def fields_in(response):
    """What a browser would send from the editor, untouched."""
    sent = {}
    for field in BeautifulSoup(response.text, "html.parser").select("#editor :is(input, select, textarea)"):
        if field.name == "select":
            sent[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
        elif field.name == "textarea":
            sent[field["name"]] = field.text.replace("\n", "\r\n")
        elif field.get("type") not in ("checkbox", "radio") or field.has_attr("checked"):
            sent[field["name"]] = field.get("value", "on")
    return sent


@pytest.fixture
def editor(client_of, checklist, people):
    class Editor:
        client = client_of("admin")

        @property
        def card(self):
            return Draft.objects.get(pk=checklist.pk).card

        def hold(self, card):
            replace_draft(checklist_id=checklist.pk, card=card, by=people["admin"])

        def url(self, part):
            if part in PARTS:
                return reverse("checklists:edit_draft", args=[checklist.pk, part])
            return reverse("checklists:edit_item", args=[checklist.pk]) + "?" + urlencode({"key": part})

        def open(self, part):
            return fields_in(self.client.get(self.url(part)))

        def save(self, part, fields):
            return self.client.post(self.url(part), fields)

        def arrange(self, **move):
            return self.client.post(reverse("checklists:arrange_items", args=[checklist.pk]), move)

    return Editor()


def test_every_part_of_every_card_survives_its_form(editor):
    tried = set()
    for card in [*map(library_card, library_names()), *map(random_card, range(8))]:
        editor.hold(card)
        for name, part in [*PARTS.items(), *((key, ItemPart(key)) for key in card.by_key)]:
            # Parts that use the same keys would test nothing more.
            shape = frozenset(re.findall(r"'\w+':", str(part.stored(card))))
            if (part.name, shape) in tried:
                continue
            tried.add((part.name, shape))
            assert part.applied(Box(nest(editor.open(name))), card) == card, (card.title, name)


def test_pasted_lines_become_yes_no_items(client_of):
    lines = "1. Fell before\r\n\r\n- Über 80\n• fell  before\n3.5 drinks or more\nFell before!"

    client_of("admin").post(
        reverse("checklists:new"), {"title": "Falls", "higher_is": "worse", "lines": lines}
    )

    items = Checklist.objects.get().draft.card.items
    assert [(item.key, item.label, item.points) for item in items] == [
        ("fell_before", "Fell before", None),
        ("über_80", "Über 80", None),
        ("35_drinks_or_more", "3.5 drinks or more", None),
        ("fell_before_2", "Fell before!", None),
    ]


def test_edits_to_different_items_both_land(editor):
    first, second = editor.open("plan"), editor.open("late")

    editor.save("plan", first | {"points": "35,5"})
    editor.save("late", second | {"label": "Began late"})

    assert (editor.card.items[0].points, editor.card.items[1].label) == (35.5, "Began late")


def test_an_edit_to_the_same_item_is_shown_before_it_can_overwrite(editor):
    opened = editor.open("plan")
    editor.save("plan", opened | {"label": "Their wording"})

    refused = editor.save("plan", opened | {"label": "My wording"})

    assert (refused.status_code, editor.card.items[0].label) == (422, "Their wording")
    assert "Their wording" in refused.text
    editor.save("plan", fields_in(refused))
    assert editor.card.items[0].label == "My wording"


def test_an_item_that_has_changed_or_is_depended_on_is_not_removed(editor):
    seen = editor.open("plan")["seen"]
    editor.save("plan", editor.open("plan") | {"help": "New help"})
    assert "Someone else" in editor.arrange(remove=f"{seen} plan").text

    when = {"when.parts.0.item": "plan", "when.parts.0.is.1": "yes"}
    editor.save("late", editor.open("late") | when)
    editor.save("plan", editor.open("plan") | {"key": "sap"})
    assert editor.card.items[1].when.item == "sap"
    assert "depends on" in editor.arrange(remove=f"{editor.open('sap')['seen']} sap").text


def test_a_refused_form_keeps_what_was_typed(editor):
    typed = editor.open("size") | {"ranges.1.edge": "50", "help": "<b>Kept</b>"}

    refused = editor.save("size", typed)

    assert "edges must rise" in refused.text
    assert fields_in(refused) | {"csrfmiddlewaretoken": ""} == typed | {"csrfmiddlewaretoken": ""}


def test_new_points_drop_the_link_and_the_evidence_but_new_words_and_order_do_not(editor):
    evidence = Evidence(origin="vote", resampled=[[0, 1, 2, 3, 4, 5, 6, 7, 8]])
    editor.hold(changed(editor.card, evidence=evidence))

    editor.save("plan", editor.open("plan") | {"label": "Has a plan"})
    editor.arrange(up="sites")
    assert editor.card.risk
    assert editor.card.evidence.resampled == ((0, 1, 3, 4, 2, 5, 6, 7, 8),)

    editor.save("plan", editor.open("plan") | {"points": "41"})
    assert (editor.card.risk, editor.card.evidence) == (None, Evidence())


def test_a_changed_library_card_cannot_pass_for_the_original(editor):
    editor.hold(library_card("news2"))
    editor.save("bands", editor.open("bands") | {"bands.0.edge": "3"})

    editor.save("wording", editor.open("wording") | {"title": library_card("news2").title})

    assert editor.card.adapted
    assert editor.card.title.startswith("Adapted from")


def test_mangled_forms_give_only_clear_errors(editor):
    rng = random.Random(3)
    editor.hold(library_card("news2"))
    forms = {part: editor.open(part) for part in ["bands", "scoring", *editor.card.by_key]}
    for _ in range(80):
        part = rng.choice(list(forms))
        name = rng.choice(list(forms[part]))
        name = rng.choice([name, name.rpartition(".")[0], f"{name}.0", f"{name}.x"])
        move = rng.choice(["", "", "preview", f"add {name}", f"remove {name}", f"raise {name}"])
        sent = forms[part] | {name: rng.choice(["", "x", "-1", "1e99", "\x00"]), "move": move}
        assert editor.save(part, sent).status_code in (200, 302, 422)
