from django.urls import path

from checklists.cards import views

urlpatterns = [
    path("c/<uuid:checklist>/cards/", views.cards, name="cards"),
    path("c/<uuid:checklist>/cards/<uuid:card>/", views.card, name="card"),
    path("c/<uuid:checklist>/cards/<uuid:card>/history/", views.history, name="item_history"),
    path("c/<uuid:checklist>/cards/<uuid:card>/edit/<slug:part>/", views.edit, name="edit_proposal"),
    path("c/<uuid:checklist>/cards/<uuid:card>/publish/", views.publish, name="publish"),
    path("c/<uuid:checklist>/cards/<uuid:card>/discard/", views.discard, name="discard"),
    path("c/<uuid:checklist>/cards/<uuid:card>/revise/", views.revise, name="revise"),
]
