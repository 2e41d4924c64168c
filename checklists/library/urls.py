from django.urls import path

from checklists.library import views

urlpatterns = [
    path("library/", views.library, name="library"),
    path("library/<slug:name>/", views.try_card, name="library_card"),
    path("library/<slug:name>/live/", views.live, name="library_live"),
    path("library/<slug:name>/adopt/", views.adopt, name="adopt"),
]
