from django.urls import path

from checklists.downloads import views

urlpatterns = [
    path("c/<uuid:checklist>/cards/<uuid:card>/download/<slug:format>/", views.download, name="download"),
    path("import/", views.import_file, name="import"),
]
