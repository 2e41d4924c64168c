from django.urls import URLPattern, URLResolver, include, path

from outcomes import views
from outcomes.analysis import views as analysis
from outcomes.analysis.preparing import set_up
from outcomes.datasets import views as datasets
from outcomes.erasure import views as erasure
from outcomes.followup import views as followup
from outcomes.followup.upload_views import confirm_outcomes, upload_outcomes
from outcomes.jobs.views import job_page
from outcomes.runs import views as runs

_of_run = [
    path("", runs.open_run, name="run"),
    path("repeat/", runs.repeat, name="repeat"),
    path("charts/<path:key>.svg", runs.chart, name="chart"),
    path("report.pdf", runs.pdf, name="run_pdf"),
    path("result.json", runs.result_json, name="run_json"),
    path("left-out.csv", runs.left_out, name="left_out"),
    path("report/", analysis.report, name="report"),
    path("recalibration/", analysis.recalibration, name="recalibration"),
    path("recalibrate/", analysis.recalibrate, name="recalibrate"),
    path("cut-off/", analysis.cutoff, name="cutoff"),
    path("propose/", analysis.propose, name="propose"),
    path("send-back/", analysis.send_back, name="send_back"),
]
_of_checklist: list[URLPattern | URLResolver] = [
    path("", views.overview, name="overview"),
    path("define/", followup.define, name="define"),
    path("follow-up/", followup.follow_up, name="follow_up"),
    path("follow-up/<uuid:case>/", followup.record, name="record"),
    path("follow-up/upload/", upload_outcomes, name="upload_outcomes"),
    path("follow-up/upload/<uuid:upload>/", confirm_outcomes, name="confirm_outcomes"),
    path("upload/", datasets.upload, name="upload"),
    path("upload/<uuid:upload>/", datasets.confirm_upload, name="confirm_upload"),
    path("snapshot/", datasets.snapshot, name="snapshot"),
    path("data/<uuid:data>/", set_up, name="data"),
    path("data/<uuid:data>/delete/", erasure.delete_data, name="delete_data"),
    path("jobs/<uuid:job>/", job_page, name="job"),
    path("runs/<uuid:run>/", include(_of_run)),
    path("erase/", erasure.erase, name="erase"),
    path("erase/<uuid:case>/", erasure.erase, name="erase_case"),
]

app_name = "outcomes"
urlpatterns = [
    path("c/<uuid:checklist>/outcomes/", include(_of_checklist)),
    path("", include("outcomes.derivation.urls")),
]
