"""Labelling, in the admin for staff and in a smaller one at /review/ for every other reviewer."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import Count, OuterRef, Prefetch, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html

from apps.accounts.admin import GuardedAdmin
from apps.feedback import admin_filters, recordings, reviewing
from apps.feedback.models import Assignment, Decision, Feedback, Retraining, Review
from apps.feedback.views.queue import ReviewQueue
from apps.jobs.admin import JobAdmin, RecordAdmin
from apps.recognition.models import ModelVersion

LIGHT_VERSIONS = ModelVersion.objects.select_related("model").defer("weights")
"""Fetched apart from the rows, since a join would repeat a version's card in each."""


class ReviewSite(admin.AdminSite):
    site_header = site_title = "Dancesite review"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active  # its lists hold only what the user may review

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("review:feedback_feedback_queue")

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect_to_login(request.GET.get("next", reverse("review:index")))


review_site = ReviewSite("review")


class ReviewerAdmin(RecordAdmin, GuardedAdmin):
    """Being able to edit or label for a model is the permission."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class FeedbackAdmin(ReviewerAdmin):
    list_display = ["item", "guessed", "says", "reviewed", "by", "duplicates", "version", "device", "day"]
    list_display_links = None
    list_select_related = ()
    list_filter = [
        admin_filters.ReviewFilter,
        admin_filters.ModelFilter,
        "verdict",
        admin_filters.AttentionFilter,
        admin_filters.GuessFilter,
        admin_filters.LabelFilter,
        admin_filters.DeviceFilter,
        "day",
    ]
    exclude = ["features", "sender", "prediction", "person"]
    actions = ["accept", "reject"]

    def reviewable(self, request: HttpRequest) -> Any:
        versions = Prefetch("version", LIGHT_VERSIONS)
        return super().get_queryset(request).defer("features").prefetch_related(versions)

    def get_queryset(self, request: HttpRequest) -> Any:
        alike = Feedback.objects.filter(
            fingerprint=OuterRef("fingerprint"), version__model=OuterRef("version__model")
        )
        copies = alike.filter(fingerprint__gt="").values("fingerprint").annotate(count=Count("pk")).order_by()
        return self.reviewable(request).annotate(copies=Subquery(copies.values("count")))

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Only this page's listeners are weighed up, however many there are in all."""
        changelist = super().get_changelist_instance(request)
        shown = changelist.result_list
        theirs = self.reviewable(request).filter(listener__in={feedback.listener for feedback in shown})
        doubtful = set(reviewing.doubtful_listeners(theirs))
        for feedback in shown:
            feedback.flagged = feedback.listener in doubtful
        return changelist

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Filtering by these would tell reviewers who a listener is."""
        is_private = lookup.startswith(("sender", "prediction"))
        return not is_private and super().lookup_allowed(lookup, value, request)

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("queue/", guard(ReviewQueue.as_view(model_admin=self)), name="feedback_feedback_queue"),
            path("<int:pk>/recording", guard(self.recording), name="feedback_feedback_recording"),
            *super().get_urls(),
        ]

    def recording(self, request: HttpRequest, pk: int) -> Any:
        return recordings.played(request, get_object_or_404(self.reviewable(request), pk=pk))

    @admin.display(ordering="pk")
    def item(self, feedback: Feedback) -> str:
        if not feedback.verdict:
            return str(feedback.pk)
        address = reverse(f"{self.admin_site.name}:feedback_feedback_queue", query={"item": feedback.pk})
        return format_html(
            '<a href="{}">{}{}</a>', address, feedback.pk, " ▶" * recordings.is_playable(feedback)
        )

    @admin.display(description="model said", ordering="confidence")
    def guessed(self, feedback: Feedback) -> str:
        if not feedback.guess:
            return feedback.get_outcome_display()
        return f"{feedback.name_of(feedback.guess)} {feedback.confidence:.0%}"

    @admin.display(description="listener says", ordering="label")
    def says(self, feedback: Feedback) -> str | None:
        return feedback.name_of(feedback.label) if feedback.verdict else None

    @admin.display(description="review", ordering="review")
    def reviewed(self, feedback: Feedback) -> str | None:
        if feedback.review == Review.ACCEPTED:
            return f"✓ {feedback.name_of(feedback.reviewed_label)}"
        return feedback.get_review_display() if feedback.verdict else None

    def duplicates(self, feedback: Any) -> int | None:
        return (feedback.copies or 1) - 1 or None

    @admin.display(description="listener", ordering="listener")
    def by(self, feedback: Any) -> str:
        link = format_html('<a href="?listener={}">{}</a>', feedback.listener, feedback.listener.hex[:6])
        flag = '{} <span class="badge warning">Often overruled</span>'
        return format_html(flag, link) if feedback.flagged else link

    @admin.action(description="Accept the listeners' labels")
    def accept(self, request: Any, chosen: Any) -> None:
        accepted = reviewing.accept(request.user, chosen)
        self.message_user(request, f"Accepted {accepted:,}, with duplicates by majority.")
        if tied := chosen.waiting().count():
            self.message_user(
                request,
                f"Duplicates are evenly split on {tied:,}; label those in the queue.",
                messages.WARNING,
            )

    @admin.action(description="Reject the selected feedback")
    def reject(self, request: Any, chosen: Any) -> None:
        self.message_user(
            request, f"Rejected {reviewing.reject(request.user, chosen):,}, duplicates included."
        )


class DecisionAdmin(ReviewerAdmin):
    list_display = ["made_at", "reviewer", "item", "decided"]
    list_display_links = None
    list_filter = [("reviewer", admin.RelatedOnlyFieldListFilter), "review", "undone", "made_at"]
    list_select_related = ["reviewer", "feedback"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> Any:
        versions = Prefetch("feedback__version", LIGHT_VERSIONS)
        return super().get_queryset(request).defer("feedback__features").prefetch_related(versions)

    @admin.display(ordering="feedback_id")
    def item(self, decision: Decision) -> str:
        address = reverse(
            f"{self.admin_site.name}:feedback_feedback_queue", query={"item": decision.feedback_id}
        )
        return format_html('<a href="{}">Feedback {}</a>', address, decision.feedback_id)

    def decided(self, decision: Decision) -> str:
        return decision.wording + " (undone)" * decision.undone


@admin.register(Assignment)
class AssignmentAdmin(RecordAdmin, GuardedAdmin):
    list_display = ["model", "labeller"]


admin.site.register(Retraining, JobAdmin)
for site in (admin.site, review_site):
    site.register(Feedback, FeedbackAdmin)
    site.register(Decision, DecisionAdmin)
