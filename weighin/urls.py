from django.urls import include, path

from weighin import home

urlpatterns = [
    path("c/<uuid:checklist>/", home.home, name="home"),
    path("", include("weighin.demo.tour")),
    path("", include("weighin.api.urls")),
    path("", include("accounts.urls")),
    path("", include("checklists.urls")),
    path("", include("voting.urls")),
    path("", include("outcomes.urls")),
]

handler500 = "accounts.refusals.server_error"
