from django.urls import path

from checklists.uploads import views

urlpatterns = [
    path("c/<uuid:checklist>/bulk/", views.bulk, name="bulk"),
    path("c/<uuid:checklist>/bulk/<uuid:upload>/", views.bulk_matching, name="bulk_matching"),
    path("c/<uuid:checklist>/bulk/<uuid:upload>/result/", views.bulk_result, name="bulk_result"),
    path("c/<uuid:checklist>/bulk/<uuid:upload>/discard/", views.bulk_discard, name="bulk_discard"),
]
