"""Approving, rejecting, withdrawing and commenting."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.base import Route
from apps.api.routes.changes.answers import change_answer
from apps.changes.models import Comment
from apps.changes.presenting import ChangeSerializer, CommentSerializer
from apps.releases import actions


class RemarkSerializer(serializers.Serializer[Any]):
    comment = serializers.CharField(max_length=Comment.MAX_LENGTH, required=False, allow_blank=True)


class ApproveSerializer(RemarkSerializer):
    digest = serializers.CharField(help_text="The digest of the change as you read it.")


class EmergencySerializer(serializers.Serializer[Any]):
    digest = serializers.CharField()
    reason = serializers.CharField(max_length=2000)


class Approve(Route):
    @extend_schema(request=ApproveSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Approve at each gate where the caller may."""
        return change_answer(self.user, actions.approve(actor=self.user, change_id=id, **self.valid(ApproveSerializer)))


class Reject(Route):
    @extend_schema(request=RemarkSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Reject a change."""
        return change_answer(self.user, actions.reject(actor=self.user, change_id=id, **self.valid(RemarkSerializer)))


class Withdraw(Route):
    @extend_schema(request=RemarkSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Withdraw a change."""
        return change_answer(self.user, actions.withdraw(actor=self.user, change_id=id, **self.valid(RemarkSerializer)))


class Emergency(Route):
    @extend_schema(request=EmergencySerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Pass quorum and freeze. The change stays flagged until an approver has reviewed it."""
        change = actions.declare_emergency(actor=self.user, change_id=id, **self.valid(EmergencySerializer))
        return change_answer(self.user, change)


class ReviewEmergency(Route):
    @extend_schema(request=RemarkSerializer, responses=ChangeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Record that an emergency has been reviewed."""
        change = actions.review_emergency(actor=self.user, change_id=id, **self.valid(RemarkSerializer))
        return change_answer(self.user, change)


class Comments(Route):
    @extend_schema(request=CommentSerializer, responses={201: CommentSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Comment on a change."""
        comment = actions.add_comment(actor=self.user, change_id=id, **self.valid(CommentSerializer))
        return Response(CommentSerializer(comment).data, 201)
