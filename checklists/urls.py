from django.urls import include, path

from checklists import trail, views

app_name = "checklists"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("c/<uuid:checklist>/settings/", views.settings, name="settings"),
    path("c/<uuid:checklist>/trail/", trail.trail, name="trail"),
    path("", include("checklists.members.urls")),
    path("", include("checklists.drafts.urls")),
    path("", include("checklists.cards.urls")),
    path("", include("checklists.assessments.urls")),
    path("", include("checklists.library.urls")),
    path("", include("checklists.downloads.urls")),
    path("", include("checklists.uploads.urls")),
]
