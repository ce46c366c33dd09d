from django.urls import path

from evaluation.views import webhooks

urlpatterns = [
    path("webhooks/", webhooks.webhooks, name="webhooks"),
    path("webhooks/<int:webhook_id>/", webhooks.change, name="change-webhook"),
    path("webhooks/deliveries/<int:delivery_id>/", webhooks.send_again, name="send-again"),
]
