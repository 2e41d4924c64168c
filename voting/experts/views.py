"""The panel's pages: the list of experts, adding to it, and one expert."""

from collections.abc import Sequence
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache

from accounts.refusals import shown_on
from checklists.access import MemberRequest, members_only
from checklists.models import Checklist, Role
from checklists.uploads.actions import discard_upload, start_upload
from checklists.uploads.forms import UploadForm
from checklists.uploads.preview import Preview, own_upload
from checklists.uploads.responses import csv_response
from scoring.tables import frames_of
from voting.experts import actions
from voting.experts.forms import AddExpertsForm, ExpertForm, InformationForm
from voting.experts.reading import HEADERS, read_experts
from voting.links import invitation_link
from voting.models import Expert, Panel

PER_PAGE = 40


@members_only(Role.ADMIN)
def experts(request: MemberRequest, checklist: Checklist) -> HttpResponse:
    posted, panel = request.POST, Panel.objects.filter(pk=checklist.pk).first()
    adding = AddExpertsForm(posted if "experts" in posted else None)
    uploading = UploadForm(posted, request.FILES) if "upload" in posted else UploadForm()
    informing = InformationForm(
        posted if "information" in posted else None, initial=vars(panel) if panel else None
    )
    if adding.is_valid():
        with shown_on(adding, "experts"):
            return _add(request, checklist, adding.cleaned_data["experts"])
    if uploading.is_valid():
        upload = start_upload(checklist=checklist, file=uploading.cleaned_data["file"], by=request.user)
        return redirect("voting:upload_experts", checklist.pk, upload.pk)
    if informing.is_valid():
        actions.set_information(checklist_id=checklist.pk, by=request.user, **informing.cleaned_data)
        messages.success(request, _("The information is saved."))
        return redirect("voting:experts", checklist.pk)
    listed = Expert.objects.filter(panel=checklist.pk).order_by("number")
    context = {
        "checklist": checklist,
        "page": Paginator(listed, PER_PAGE).get_page(request.GET.get("page")),
        "adding": adding,
        "uploading": uploading,
        "informing": informing,
    }
    return render(request, "voting/experts/list.html", context)


@never_cache
@members_only(Role.ADMIN)
def upload_experts(request: MemberRequest, checklist: Checklist, upload: UUID) -> HttpResponse:
    stored = own_upload(request, upload)
    preview, count = Preview(request, stored, expects=[names[0] for names in HEADERS.values()]), 0
    with preview.asking():
        invitees = read_experts(preview.table)
        if preview.confirmed:
            added = _add(request, checklist, invitees)
            discard_upload(stored)
            return added
        count = len(invitees)
    return render(
        request, "voting/experts/upload.html", {"checklist": checklist, "preview": preview, "count": count}
    )


@never_cache
@members_only(Role.ADMIN)
def links(request: MemberRequest, checklist: Checklist) -> HttpResponseBase:
    """The unclaimed invitations, for a mail merge."""
    unclaimed = Expert.objects.filter(panel=checklist.pk, link_digest="").serving().order_by("number")
    rows = ((str(each), each.email, each.group, invitation_link(each)) for each in unclaimed)
    return csv_response(frames_of(["name", "email", "group", "link"], list(rows)), "invitations.csv")


@never_cache
@members_only(Role.ADMIN)
def expert(request: MemberRequest, checklist: Checklist, expert: UUID) -> HttpResponse:
    found = get_object_or_404(Expert, panel=checklist.pk, pk=expert)
    buttons = {
        "revoke": (actions.revoke_invitation, _("Their links no longer work.")),
        "reissue": (
            actions.reissue_invitation,
            _("Their earlier links no longer work. Send them the new one."),
        ),
        "erase": (actions.erase_expert, _("Their identity is erased.")),
    }
    for name, (action, done) in buttons.items():
        if name in request.POST:
            action(expert=found, by=request.user)
            messages.success(request, done)
            return redirect(request.path)
    form = ExpertForm(request.POST or None, expert=found)
    if form.is_valid():
        with shown_on(form):
            actions.change_expert(expert=found, by=request.user, **form.cleaned_data)
            messages.success(request, _("The changes are saved."))
            return redirect("voting:experts", checklist.pk)
    context = {"checklist": checklist, "expert": found, "form": form, "link": invitation_link(found)}
    return render(request, "voting/experts/expert.html", context)


def _add(request: MemberRequest, checklist: Checklist, invitees: Sequence[actions.Invitee]) -> HttpResponse:
    added = len(actions.add_experts(checklist_id=checklist.pk, invitees=invitees, by=request.user))
    messages.success(request, ngettext("%d expert was added.", "%d experts were added.", added) % added)
    report_repeats(request, len(invitees) - added)
    return redirect("voting:experts", checklist.pk)


def report_repeats(request: MemberRequest, count: int) -> None:
    if count:
        words = ngettext(
            "%d expert was on the panel already.", "%d experts were on the panel already.", count
        )
        messages.info(request, words % count)
