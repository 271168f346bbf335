"""Writing changes, and reviewing them."""

from django.urls import path

from apps.dashboard.pages.changes import background, editor_subjects, review

urlpatterns = [
    path("changes/", review.change_list, name="changes"),
    path("changes/new/", editor_subjects.propose, name="propose"),
    path("changes/<int:change_id>/", review.change_page, name="change"),
    path("changes/<int:change_id>/progress/", review.progress, name="change-progress"),
    path("changes/<int:change_id>/decide/", review.decide, name="change-decide"),
    path("changes/<int:change_id>/amend/", editor_subjects.amend, name="change-amend"),
    path("plans/<uuid:job_id>/progress/", background.progress, name="plan-progress"),
    path("services/<int:service_id>/edit/", editor_subjects.edit_service, name="service-edit"),
    path("presets/new/", editor_subjects.new_preset, name="preset-new"),
    path("presets/<int:preset_id>/edit/", editor_subjects.edit_preset, name="preset-edit"),
]
