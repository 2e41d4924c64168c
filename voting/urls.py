from django.urls import URLPattern, URLResolver, include, path

from voting.ballots import ballot_views
from voting.ballots import views as expert
from voting.delphi import views as delphi
from voting.experts import views as panel
from voting.room import joining, pulse
from voting.room import views as room
from voting.rounds import import_views, setting_up
from voting.rounds import views as rounds

app_name = "voting"

for_experts = [
    path("<uuid:round>/save/", ballot_views.save, name="save"),
    path("pulse/", pulse.pulse, name="pulse"),
    path("", expert.home, name="home"),
    path("you/", expert.details, name="details"),
    path("<uuid:round>/", ballot_views.ballot, name="ballot"),
    path("<uuid:round>/feedback/", ballot_views.feedback, name="feedback"),
    path("<uuid:round>/results/", expert.results, name="results"),
]

of_a_round = [
    path("", rounds.round_page, name="round"),
    path("settings/", setting_up.edit_round, name="edit_round"),
    path("cases/", setting_up.cases, name="cases"),
    path("amend/", setting_up.amend, name="amend"),
    path("preview/", ballot_views.preview, name="preview"),
    path("open/", rounds.open_, name="open"),
    path("discard/", rounds.discard, name="discard"),
    path("mail/", rounds.mail, name="mail"),
    path("close/", rounds.close, name="close"),
    path("reveal/", rounds.reveal, name="reveal"),
    path("propose/", rounds.propose, name="propose"),
    path("again/", rounds.sequel, name="sequel"),
    path("comments/", delphi.comments, name="comments"),
    path("items/", delphi.items, name="items"),
]

for_admins: list[URLPattern | URLResolver] = [
    path("rounds/", rounds.rounds, name="rounds"),
    path("rounds/new/", setting_up.new_round, name="new_round"),
    path("rounds/import/", import_views.upload_ballots, name="upload_ballots"),
    path("rounds/import/<uuid:upload>/", import_views.confirm_ballots, name="confirm_ballots"),
    path("rounds/<uuid:round>/", include(of_a_round)),
    path("experts/", panel.experts, name="experts"),
    path("experts/links/", panel.links, name="links"),
    path("experts/import/<uuid:upload>/", panel.upload_experts, name="upload_experts"),
    path("experts/<uuid:expert>/", panel.expert, name="expert"),
    path("room/", room.room, name="room"),
]

urlpatterns = [
    path("vote/<slug:token>/", include(for_experts)),
    path("invite/<uuid:expert>/<slug:token>/", expert.invitation, name="invitation"),
    path("join/", joining.enter_code, name="enter_code"),
    path("join/<slug:token>/", joining.join, name="join"),
    path("c/<uuid:checklist>/", include(for_admins)),
    path("", include("voting.reports.urls")),
]
