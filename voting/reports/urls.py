from django.urls import path

from voting.reports import views

urlpatterns = [
    path("c/<uuid:checklist>/rounds/report/", views.report, name="report"),
    path("c/<uuid:checklist>/rounds/<uuid:round>/bundle/", views.bundle, name="bundle"),
]
