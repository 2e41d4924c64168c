from django.urls import path

from checklists.cards import views

urlpatterns = [
    path("c/<uuid:checklist>/cards/<uuid:card>/", views.card, name="card"),
]
