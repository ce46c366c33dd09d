from django.contrib.auth import views as auth
from django.urls import path

from workbench.accounts.access import public
from workbench.accounts.views import archive, audit, joining, members, passwords, projects, single_sign_on, tokens

urlpatterns = [
    path("", projects.projects, name="projects"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("accounts/login/", public(joining.SignIn.as_view()), name="login"),
    path("accounts/logout/", public(auth.LogoutView.as_view()), name="logout"),
    path("accounts/password/", passwords.password, name="password"),
    path("accounts/tokens/", tokens.tokens, name="tokens"),
    path("accounts/join/<slug:token>/", joining.join, name="join"),
    path("accounts/reset/<slug:token>/", passwords.reset, name="reset"),
    path("accounts/oidc/", single_sign_on.leave, name="single-sign-on"),
    path("accounts/oidc/callback/", single_sign_on.come_back, name="signed-on"),
    path("p/<slug:slug>/members/", members.members, name="members"),
    path("p/<slug:slug>/members/<int:member_id>/", members.change_member, name="change-member"),
    path("p/<slug:slug>/invitations/<int:invitation_id>/", members.withdraw_invitation, name="withdraw-invitation"),
    path("p/<slug:slug>/settings/audit/", audit.audit_log, name="audit"),
    path("p/<slug:slug>/settings/archive/", archive.archive, name="archive"),
    path("p/<slug:slug>/settings/delete/", archive.delete, name="delete-project"),
]
