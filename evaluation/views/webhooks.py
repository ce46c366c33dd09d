"""A lead's webhooks, and the log of what was sent to them."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation.domain.webhooks import delivering
from evaluation.models import Delivery, Event
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.forms import refusals_on
from workbench.paging import page_of


class WebhookForm(forms.Form):
    url = forms.CharField(label="Address", max_length=2000, help_text="It is sent a signed POST with a JSON body.")
    events = forms.MultipleChoiceField(
        label="Send when",
        choices=Event,
        initial=Event.values,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )


@needs(Role.LEAD)
def webhooks(request: HttpRequest, member: Member) -> HttpResponse:
    project, secret = member.project, ""
    form = WebhookForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            secret = delivering.add_webhook(project, **form.cleaned_data, by=member.user.username).secret
            form = WebhookForm()
    deliveries = Delivery.objects.filter(webhook__project=project).select_related("webhook").order_by("-id")
    context = {
        "form": form,
        "secret": secret,
        "webhooks": project.webhooks.order_by("id"),
        "page": page_of(request, deliveries, 20),
    }
    return render(request, "evaluation/webhooks.html", context)


@needs(Role.LEAD)
@require_POST
def change(request: HttpRequest, member: Member, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(member.project.webhooks, pk=webhook_id)
    match request.POST.get("do"):
        case "test":
            sent = delivering.send_test(webhook)
            if sent.delivered_at:
                messages.success(request, f"The test was delivered. {sent.outcome}")
            else:
                messages.error(request, f"The test was not delivered. {sent.outcome}")
        case "on" | "off" as position:
            delivering.switch(webhook, position == "on")
            messages.success(request, f"The webhook is {position}.")
        case "remove":
            delivering.remove_webhook(webhook)
            messages.success(request, "Removed the webhook and its log.")
    return redirect("webhooks", member.project.slug)


@needs(Role.LEAD)
@require_POST
def send_again(request: HttpRequest, member: Member, delivery_id: int) -> HttpResponse:
    delivering.send_again(get_object_or_404(Delivery, webhook__project=member.project, pk=delivery_id))
    messages.success(request, "It will be sent again in a few seconds.")
    return redirect("webhooks", member.project.slug)
