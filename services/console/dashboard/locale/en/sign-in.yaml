terms:
  ban_reason:
    too many requests for a reset link: Too many requests for a reset link
  audit:
    account.add_second_factor: Set up a second factor
    account.connect_sso: Connected single sign-on
    account.delete: Deleted an account
    account.remove_second_factor: Removed a second factor
    account.renew_recovery_codes: Made new recovery codes
    account.reset_link: Made a link to reset a password
    account.sign_in_sso: Signed in by single sign-on

errors:
  code_required: Enter the code that your authenticator app shows.
  conflicting_options:workspace_key: An administrator's key cannot belong to the workspace.
  invalid_email: This must be one e-mail address.
  wrong_code: That code is wrong or has been used. Wait for the next one.
