from django.urls import path

from checklists.drafts import views

urlpatterns = [
    path("c/<uuid:checklist>/draft/", views.draft, name="draft"),
    path("c/<uuid:checklist>/draft/item/", views.edit_item, name="edit_item"),
    path("c/<uuid:checklist>/draft/arrange/", views.arrange, name="arrange_items"),
    path("c/<uuid:checklist>/draft/preview/", views.preview, name="preview_draft"),
    path("c/<uuid:checklist>/draft/propose/", views.propose, name="propose_draft"),
    path("c/<uuid:checklist>/draft/edit/<slug:part>/", views.edit_other, name="edit_draft"),
]
