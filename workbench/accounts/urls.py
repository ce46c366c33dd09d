from django.contrib.auth import views as auth
from django.urls import path

from workbench.accounts.access import public, signed_in
from workbench.accounts.views import joining, members, projects, tokens

password = auth.PasswordChangeView.as_view(template_name="accounts/password.html", success_url="/")

urlpatterns = [
    path("", projects.projects, name="projects"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("accounts/login/", public(joining.SignIn.as_view()), name="login"),
    path("accounts/logout/", public(auth.LogoutView.as_view()), name="logout"),
    path("accounts/password/", signed_in(password), name="password"),
    path("accounts/tokens/", tokens.tokens, name="tokens"),
    path("accounts/join/<slug:token>/", joining.join, name="join"),
    path("p/<slug:slug>/members/", members.members, name="members"),
    path("p/<slug:slug>/members/<int:member_id>/", members.change_member, name="change-member"),
    path("p/<slug:slug>/invitations/<int:invitation_id>/", members.withdraw_invitation, name="withdraw-invitation"),
]
