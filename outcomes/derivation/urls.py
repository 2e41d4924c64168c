from django.urls import URLPattern, URLResolver, include, path

from outcomes.derivation import bands, results, views

_of_data = [
    path("outcome/", views.choose_outcome, name="derive_outcome"),
    path("method/", views.choose_method, name="derive_method"),
    path("columns/", views.columns, name="derive_columns"),
    path("columns/<int:position>/", bands.column, name="derive_bands"),
]
_of_checklist: list[URLPattern | URLResolver] = [
    path("", views.start, name="derive"),
    path("upload/<uuid:upload>/", views.confirm_upload, name="derive_confirm"),
    path("data/<uuid:data>/", include(_of_data)),
    path("runs/<uuid:run>/", results.result, name="derived"),
]

urlpatterns = [path("c/<uuid:checklist>/derive/", include(_of_checklist))]
