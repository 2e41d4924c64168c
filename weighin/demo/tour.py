"""The demo's way in for each role, and its tour. A real site has neither."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from accounts.audit import SYSTEM
from accounts.links import site_link
from accounts.models import User
from checklists.models import Checklist, Role
from voting.experts.actions import Invitee, add_experts
from voting.links import invitation_link
from voting.models import Expert
from weighin.demo.build import LEADS, TRIAL, address_of

ROLES = ("admin", "expert", "assessor", "viewer")


def _token() -> str:
    return salted_hmac("demo", "", algorithm="sha256").hexdigest()[:24]


def role_links() -> dict[str, str]:
    return {role: site_link("demo_enter", _token(), role) for role in ROLES}


def _named(name: str) -> Checklist:
    return get_object_or_404(Checklist.objects.filter(name=name).order_by("created_at")[:1])


@login_not_required
def enter(request: HttpRequest, token: str, role: str) -> HttpResponse:
    if not (settings.DEMO and constant_time_compare(token, _token()) and role in ROLES):
        raise Http404
    if role == "expert":
        return redirect(invitation_link(_visitor(_named(TRIAL))))
    login(request, User.objects.get(email=address_of(role)))
    onward = request.GET.get("next", "")
    if url_has_allowed_host_and_scheme(onward, allowed_hosts=None):
        return redirect(onward)
    return redirect("demo" if role == Role.ADMIN else "checklists:index")


def _visitor(trial: Checklist) -> Expert:
    """An invitation works once, so each visitor gets a seat of their own."""
    panel = Expert.objects.filter(panel=trial.pk)
    if waiting := panel.serving().filter(name__startswith="Demo visitor", link_digest="").first():
        return waiting
    invitee = Invitee(f"Demo visitor {panel.count() + 1}", group="Clinicians")
    return add_experts(checklist_id=trial.pk, invitees=[invitee], by=SYSTEM)[0]


def tour(request: HttpRequest) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    trial, links = _named(TRIAL), role_links()
    voted = trial.rounds.filter(kind="swing").order_by("number").first()

    def page(role: str, route: str, *more: object) -> str:
        return f"{links[role]}?next={reverse(route, args=[trial.pk, *more])}"

    stops = [
        (
            _("Draft the items"),
            _("Seven things that make a trial likelier to end with a useful answer."),
            page("admin", "checklists:draft"),
        ),
        (
            _("Vote as an expert"),
            _("A round is open. Experts need no account, and no admin can read their ballots."),
            links["expert"],
        ),
        (
            _("See the panel's result"),
            _("An earlier round: each item's anonymous votes, and the points they became."),
            page("admin", "voting:round", voted and voted.pk),
        ),
        (
            _("Read and export the scorecard"),
            _("Print it, download it, or choose an item to trace its points."),
            page("admin", "checklists:cards"),
        ),
        (
            _("Assess a case"),
            _("The total, its band and its reasons appear as you answer."),
            page("assessor", "checklists:assess"),
        ),
        (
            _("Check it and recalibrate"),
            _("The outcomes show that the panel overrated one item."),
            page("admin", "outcomes:overview"),
        ),
    ]
    context = {"stops": stops, "links": links, "trial": trial, "leads": _named(LEADS)}
    return render(request, "weighin/tour.html", context)


urlpatterns = [
    path("demo/", tour, name="demo"),
    path("demo/<str:token>/<str:role>/", enter, name="demo_enter"),
]
