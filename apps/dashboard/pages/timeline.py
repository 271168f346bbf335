"""A service's timeline."""

from django.http import HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET

from apps.changes.restoring import last_healthy
from apps.configs.queries import get_service
from apps.dashboard.base import PageRequest, live_part, page_of
from apps.dashboard.pages.service_frame import may_edit, service_tab
from apps.releases.timeline import Topic, entries_of, timeline_events

_LOOKS = {
    ("quiet", "git-pull-request"): ("proposed", "amended"),
    ("quiet", "thumbs-up"): ("approved", "emergency_reviewed"),
    ("busy", "rocket"): ("applied",),
    ("busy", "undo-2"): ("rolled_back", "revert_requested"),
    ("bad", "siren"): ("emergency",),
    ("bad", "x"): ("failed", "rejected", "verification_failed", "healing_stopped"),
    ("warn", "git-compare"): ("drift_began", "drift_changed"),
    ("warn", "triangle-alert"): ("verification_inconclusive",),
    ("quiet", "pause"): ("drift_held",),
    ("quiet", "play"): ("hold_ended",),
    ("good", "check"): ("drift_ended", "verification_passed"),
}
_LOOK_OF = {kind: look for look, kinds in _LOOKS.items() for kind in kinds}


@require_GET
def timeline(request: PageRequest, service_id: int) -> HttpResponse:
    service = get_service(request.user, service_id)
    topic = next((each for each in Topic.values if each == request.GET.get("topic")), "")
    page = page_of(request, timeline_events(request.user, service, topic))
    context = {
        "service": service,
        "page": page,
        "entries": [(each, *_LOOK_OF.get(each.kind, ("quiet", "minus"))) for each in entries_of(service, page)],
        "topic": topic,
        "last_healthy": last_healthy(service),
    }
    if request.headers.get("HX-Request"):
        return live_part(request, "services/timeline_entries.html", context | {"may_edit": may_edit(request, service)})
    return service_tab(request, service, "timeline", topics=Topic.choices, **context)


urlpatterns = [path("services/<int:service_id>/timeline/", timeline, name="service-timeline")]
