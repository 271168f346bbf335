"""Writing changes, and reviewing them."""

from django.urls import path

from apps.dashboard.pages.changes import background, editor, review

urlpatterns = [
    path("changes/", review.change_list, name="changes"),
    path("changes/new/", editor.propose, name="propose"),
    path("changes/<int:change_id>/", review.change_page, name="change"),
    path("changes/<int:change_id>/progress/", review.progress, name="change-progress"),
    path("changes/<int:change_id>/decide/", review.decide, name="change-decide"),
    path("changes/<int:change_id>/amend/", editor.amend, name="change-amend"),
    path("plans/<uuid:job_id>/progress/", background.progress, name="plan-progress"),
    path("services/<int:service_id>/edit/", editor.edit_service, name="service-edit"),
    path("presets/new/", editor.new_preset, name="preset-new"),
    path("presets/<int:preset_id>/edit/", editor.edit_preset, name="preset-edit"),
]
