from django.urls import include, path

from checklists.assessments.views import calculator, filling, lists, records

_of_a_checklist = [
    path("assess/", filling.assess, name="assess"),
    path("assess/<uuid:card>/live/", filling.live, name="live"),
    path("assessments/", lists.assessments, name="assessments"),
    path("assessments/worklist/", lists.worklist, name="worklist"),
    path("assessments/totals/", lists.totals, name="totals"),
    path("assessments/export/", lists.export, name="export_assessments"),
    path("assessments/<uuid:assessment>/", records.assessment, name="assessment"),
    path("assessments/<uuid:assessment>/amend/", filling.amend, name="amend"),
    path("assessments/<uuid:assessment>/override/", records.override, name="override"),
    path("assessments/<uuid:assessment>/void/", records.void, name="void"),
    path("assessments/<uuid:assessment>/fhir/", records.fhir, name="assessment_fhir"),
    path("cases/<uuid:case>/", records.case, name="case"),
    path("calculator/", calculator.calculator, name="calculator"),
]

urlpatterns = [
    path("c/<uuid:checklist>/", include(_of_a_checklist)),
    path("calculator/<slug:token>/", calculator.public, name="public"),
    path("calculator/<slug:token>/<uuid:card>/", calculator.public_live, name="public_live"),
]
