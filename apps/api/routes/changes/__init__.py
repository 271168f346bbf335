"""Proposing changes, and deciding on them."""

from django.urls import path

from apps.api.routes.changes import decisions, proposals

urlpatterns = [
    path("changes/", proposals.Changes.as_view(), name="changes"),
    path("changes/<int:id>/", proposals.OneChange.as_view(), name="change"),
    path("changes/<int:id>/replan/", proposals.Replan.as_view(), name="change-replan"),
    path("changes/<int:id>/approve/", decisions.Approve.as_view(), name="change-approve"),
    path("changes/<int:id>/reject/", decisions.Reject.as_view(), name="change-reject"),
    path("changes/<int:id>/withdraw/", decisions.Withdraw.as_view(), name="change-withdraw"),
    path("changes/<int:id>/emergency/", decisions.Emergency.as_view(), name="change-emergency"),
    path("changes/<int:id>/emergency/review/", decisions.ReviewEmergency.as_view(), name="change-emergency-review"),
    path("changes/<int:id>/comments/", decisions.Comments.as_view(), name="change-comments"),
    path("plans/<uuid:id>/", proposals.BackgroundPlan.as_view(), name="plan"),
    path("document-schema/", proposals.DocumentSchema.as_view(), name="document-schema"),
]
