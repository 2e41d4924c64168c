from django.urls import path

from checklists.members import views

urlpatterns = [
    path("c/<uuid:checklist>/members/", views.members, name="members"),
    path("c/<uuid:checklist>/members/role/", views.change_role, name="change_role"),
    path(
        "c/<uuid:checklist>/members/invitations/<uuid:invitation>/revoke/",
        views.revoke,
        name="revoke_invitation",
    ),
    path("welcome/<str:token>/", views.join, name="join"),
]
