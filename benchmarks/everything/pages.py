"""A request to each route of the site and the API. What is not an ordinary page says so here."""

from functools import partial
from typing import Any

import polars as pl
from django.urls import get_resolver

from accounts.models import User
from accounts.signup import first_admin_token
from benchmarks.everything import inputs
from benchmarks.everything.store import Store
from benchmarks.everything.visits import COMPUTATION, DOWNLOAD, Given, Visit
from checklists.editing.parts import PARTS
from scoring.formats import FORMATS
from tests.access.test_every_route import site_routes
from voting.links import invitation_token
from weighin.demo import tour
from weighin.models import ApiToken

Download, Computation = partial(Visit, kind=DOWNLOAD), partial(Visit, kind=COMPUTATION)
Open = partial(Visit, who="stranger")
_KINDS = ("swing", "ratings", "budget", "tradeoffs", "cutoffs")


def routes() -> dict[str, tuple[str, ...]]:
    """Each of the site's own routes, with the names of its arguments."""
    return dict(site_routes(get_resolver("weighin.urls")))


def each(area: str, names: str, arguments: Given | None = None, **more: Any) -> list[Visit]:
    return [Visit(f"{area}{name}", arguments, **more) for name in names.split()]


def the(argument: str, part: str, /, **more: Any) -> Given:
    """The argument is the key of that part of the store."""
    return lambda s: {argument: getattr(s, part).pk, **more}


def a_round(name: str) -> Given:
    return lambda s: {"round": getattr(s.rounds, name).pk}


def own_round(name: str) -> Given:
    return lambda s: {"round": getattr(s.rounds, name).pk, "token": s.rounds.token}


def a_case(s: Store) -> dict[str, Any]:
    return {"case": s.assessment.case_id}


def filled(s: Store) -> dict[str, Any]:
    """No arguments, but the assessments must be there."""
    return s.assessment and {}


def with_panel(s: Store) -> dict[str, Any]:
    return s.rounds and {}


def typed(s: Store) -> dict[str, Any]:
    return {f"a:{key}": text for key, text in s.answers.items()}


def an_item(s: Store) -> dict[str, Any]:
    return {"key": next(item.key for item in s.card.items if item.kind == "ranges")}


def ballots(s: Store) -> dict[str, Any]:
    return {"upload": s.upload(inputs.votes(s.card, s.size.experts, 1, 99), kind="swing", rules={})}


def invitees(s: Store) -> dict[str, Any]:
    return {"upload": s.upload(pl.DataFrame({"name": [f"New {n}" for n in range(s.size.experts)]}))}


def bulk(s: Store) -> dict[str, Any]:
    return {"upload": s.upload(s.table, scorecard=str(s.scorecard.pk), matching={})}


def outcomes_of(s: Store, count: int) -> pl.DataFrame:
    return s.assessment and pl.DataFrame({"reference": [f"MRN-{2 * n:07}" for n in range(count)], "value": 1})


def no_admin(s: Store) -> None:
    User.objects.update(is_site_admin=False)


def before_any_admin(s: Store) -> dict[str, Any]:
    no_admin(s)
    token = first_admin_token()
    s.admin.save()
    return {"token": token}


card, proposal, assessment = (
    the("card", "scorecard"),
    the("card", "proposal"),
    the("assessment", "assessment"),
)
check, recalibration, current = the("run", "check"), the("run", "recalibration"), {"version": "current"}

_ACCOUNTS = [
    *each("", "account account_logout account_change_password mfa_index api_tokens"),
    Visit("demo", with_panel),
    Open("account_login"),
    Visit("account_email", status=404),
    Open("first_admin", before_any_admin, before=no_admin),
    Open("demo_enter", lambda s: s.rounds and {"token": tour._token(), "role": "expert"}, status=302),
    Visit("revoke_api_token", lambda s: {"api_token": ApiToken.objects.earliest("name").pk}, post={}),
]

_CARDS = [
    Visit("home", filled),
    *each("checklists:", "index new settings trail members draft preview_draft cards import library"),
    Visit("checklists:new", post={"title": "New", "higher_is": "worse", "lines": "One\nTwo"}),
    Visit("checklists:change_role", post=lambda s: {"user": s.assessors[0].pk, "role": "viewer"}),
    Visit(
        "checklists:revoke_invitation",
        lambda s: {"invitation": s.checklist.member_invitations.first().pk},
        post={},
    ),
    Open("checklists:join", lambda s: {"token": s.invitation}),
    Visit("checklists:draft", post={"lines": "One more"}),
    Visit("checklists:preview_draft", post=typed, htmx=True),
    Visit("checklists:edit_item", query=an_item),
    Visit("checklists:edit_item", query=an_item, form="seen", post={"label": "Reworded"}),
    Visit(
        "checklists:edit_item",
        label="preview",
        query=an_item,
        form="seen",
        post={"move": "preview"},
        htmx=True,
    ),
    *(Visit("checklists:edit_draft", {"part": part}, part) for part in PARTS),
    Visit("checklists:arrange_items", post=lambda s: {"down": s.card.items[0].key}),
    Visit("checklists:propose_draft", post={}),
    Visit("checklists:card", card),
    Visit("checklists:card", proposal, "a proposal that changes every item"),
    Visit("checklists:item_history", card),
    Visit("checklists:edit_proposal", the("card", "proposal", part="bands")),
    Visit("checklists:publish", proposal, post=lambda s: {"revision": 1, "version": len(s.versions) + 1}),
    Visit("checklists:discard", proposal, post={}),
    Visit("checklists:revise", card, post={"revision": 1}),
    *(
        Download("checklists:download", the("card", "scorecard", format=name), name, by_items=True)
        for name in FORMATS
    ),
    Visit("checklists:library_card", {"name": "news2"}),
    Visit("checklists:library_live", {"name": "news2"}, post={}, htmx=True),
    Visit("checklists:adopt", {"name": "news2"}, post={}),
]

_ASSESSMENTS = [
    *each("checklists:", "assess assessments worklist totals calculator bulk", filled),
    *each("checklists:", "assessments worklist", filled, label="own cases only", who="assessor"),
    Visit("checklists:assessments", filled, "search", query={"q": "MRN-00"}),
    Visit("checklists:assessments", label="far back", query=the("before", "assessment")),
    Visit("checklists:assess", filled, form="assessment_id", post=typed),
    Visit("checklists:live", card, post=typed, htmx=True),
    *each("checklists:", "assessment amend override void assessment_fhir", assessment),
    Visit("checklists:amend", assessment, form="reason", post={"reason": "Simulated.", "occasion": "Later"}),
    Visit("checklists:void", assessment, form="reason", post={"reason": "Simulated."}),
    Visit("checklists:case", a_case),
    Open("checklists:public", lambda s: {"token": s.checklist.public_token}),
    Open(
        "checklists:public_live",
        lambda s: card(s) | {"token": s.checklist.public_token},
        post=typed,
        htmx=True,
    ),
    Download("checklists:export_assessments", filled, "CSV"),
    Download("checklists:export_assessments", filled, "FHIR, version 2", query={"version": 2, "fhir": ""}),
    *each("checklists:", "bulk_matching bulk_result", bulk, kind=COMPUTATION),
    Download("checklists:bulk_result", bulk, post={}, status=200),
    Visit("checklists:bulk_discard", bulk, post={}),
]

_VOTING = [
    *each("voting:", "rounds new_round upload_ballots experts room", with_panel),
    Download("voting:links", with_panel),
    Download("voting:report", with_panel),
    Download("voting:bundle", a_round("swing")),
    *(Visit("voting:round", a_round(name), name) for name in ("prepared", "open_swing", "swing", "ratings")),
    *each("voting:", "edit_round preview", a_round("prepared")),
    *each("voting:", "comments items", a_round("ratings")),
    Visit("voting:cases", a_round("cutoffs")),
    Visit("voting:amend", a_round("open_ratings")),
    *each("voting:", "open discard", a_round("prepared"), post={}),
    *each("voting:", "reveal propose sequel", a_round("swing"), post={}),
    Computation("voting:mail", a_round("open_budget"), post={}),
    *(Computation("voting:close", a_round(f"open_{kind}"), kind, post={}) for kind in _KINDS[:2]),
    Computation("voting:confirm_ballots", ballots),
    Computation("voting:upload_experts", invitees),
    Visit("voting:expert", lambda s: {"expert": s.rounds.expert.pk}),
    Open(
        "voting:invitation",
        lambda s: {"expert": s.rounds.expert.pk, "token": invitation_token(s.rounds.expert)},
    ),
    *each("voting:", "home details pulse", lambda s: {"token": s.rounds.token}, who="stranger"),
    *(Open("voting:ballot", own_round(f"open_{kind}"), kind) for kind in _KINDS),
    Open("voting:save", own_round("open_swing"), post=lambda s: {f"w#{an_item(s)['key']}": 7}, status=200),
    Open("voting:feedback", own_round("open_ratings"), query=an_item),
    *(Open("voting:results", own_round(kind), kind) for kind in _KINDS[:2]),
    Open("voting:enter_code"),
    Open("voting:join", lambda s: {"token": s.rounds.room.join_token}),
]

_OUTCOMES = [
    *each("outcomes:", "overview define upload upload_outcomes erase follow_up derive", filled),
    Visit("outcomes:record", a_case, post={"answer": "unknown"}, htmx=True),
    Visit("outcomes:erase_case", a_case),
    Visit("outcomes:snapshot", filled, post={}),
    Computation(
        "outcomes:confirm_outcomes", lambda s: {"upload": s.upload(outcomes_of(s, s.size.analysed_rows))}
    ),
    *each(
        "outcomes:",
        "confirm_upload derive_confirm",
        lambda s: {"upload": s.upload(s.table)},
        kind=COMPUTATION,
    ),
    # It reads every cell, to ask about odd values and to count the rows that would be left out.
    Computation("outcomes:data", the("data", "data")),
    Visit("outcomes:delete_data", the("data", "data")),
    Visit("outcomes:job", lambda s: {"job": s.waiting.job_id}),
    Visit("outcomes:run", check, status=302),
    *each("outcomes:", "report cutoff run_json", check),
    Visit("outcomes:chart", the("run", "check", key="roc")),
    *each("outcomes:", "run_pdf left_out", check, kind=DOWNLOAD),
    Visit("outcomes:repeat", check, post={}),
    Visit("outcomes:recalibrate", check, post={"method": "link"}),
    Visit("outcomes:recalibration", recalibration),
    Visit("outcomes:propose", recalibration, post={"card": "link"}),
    Visit("outcomes:send_back", recalibration, post=lambda s: {"item": an_item(s)["key"]}),
    *each("outcomes:", "derive_outcome derive_method derive_columns", the("data", "planned")),
    Visit("outcomes:derive_bands", the("data", "planned", position=0)),
    Visit("outcomes:derived", the("run", "derived")),
]

_API = [
    *each("api:", "openapi-json openapi-view checklist list_cards"),
    Visit("api:api-root", {"rest": "nothing"}, status=404),
    Visit("api:get_card", current),
    Download("api:export", current | {"format": "xlsx"}, "xlsx", by_items=True),
    Visit("api:score", current, post=lambda s: {"answers": s.answers}),
    Computation("api:score_batch", current, post=lambda s: {"cases": s.cohort.drop("y").to_dicts()}),
    Visit("api:assessments", filled),
    Visit("api:assessments", filled, post=lambda s: {"answers": s.answers}, status=201),
    *each("api:", "get_assessment get_fhir", assessment),
    Download("api:export_assessments", filled),
    Computation(
        "api:post_outcomes", post=lambda s: {"outcomes": outcomes_of(s, s.size.assessments // 100).to_dicts()}
    ),
    Visit("api:list_rounds", with_panel),
    Visit("api:get_round", a_round("swing")),
    Visit("api:list_runs", lambda s: s.check and {}),
    Visit("api:get_run", check),
]

VISITS = [*_ACCOUNTS, *_CARDS, *_ASSESSMENTS, *_VOTING, *_OUTCOMES, *_API]
