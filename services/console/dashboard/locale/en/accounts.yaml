terms:
  role:
    owner: Owner
    editor: Editor
    viewer: Viewer
  role_hint:
    owner: Can do everything, and manages the members.
    editor: Can make and change links and campaigns.
    viewer: Can see links and analytics, and change nothing.
  hours:
    "0": No end
    "1": "1 hour"
    "24": "1 day"
    "168": "7 days"
    "720": "30 days"
    "2160": "90 days"
    "8760": "1 year"
  api:
    Links: Links
    Groups and tags: Groups and tags
    Statistics: Statistics
    Campaigns: Campaigns
    Conversions: Conversions
    Import and export: Import and export
    Domains: Domains
    Workspaces: Workspaces
    Events: Events
    Keys: Keys
    Accounts: Accounts
    Administration: Administration
    Reference: Reference
  account_change:
    promoted: Made an administrator
    demoted: No longer an administrator
    disabled: Disabled
    enabled: Enabled
    admin=true: Administrator
    admin=false: Ordinary account
    disabled=true: Disabled
    disabled=false: Enabled
  audit_label:
    base_url: "Short links start with: "
    workspace: "Workspace no. "
    workspace_name: "Workspace: "
    root_url: "The bare domain leads to: "
    not_found_url: "Unknown codes lead to: "
    Group: "Group no. "
    Domain: "Domain: "
    Text: "Search: "
    Tag: "Tag: "
    State: "State: "
  ban_reason:
    too many attempts to sign in: Too many attempts to sign in
    too many attempts to register: Too many attempts to register
    too many requests: Too many requests
    too many requests with an invalid key, session or token: Too many wrong keys or tokens
  audit:
    campaign.resume: Resumed a campaign
    import.resume: Resumed an import
    workspace.set_owner: Gave a workspace a new owner
    account.confirm_address: Confirmed their e-mail address
    account.change_password: Changed their password
    account.register: Registered
    account.reset_password: Reset a password
    account.setup: Set Hopline up
    account.sign_in: Signed in
    account.sign_out: Signed out
    account.update: Changed an account
    ban.create: Banned an address
    ban.delete: Lifted a ban
    campaign.create: Started a campaign
    campaign.cancel: Stopped a campaign
    campaign.erase: Erased recipients' details
    domain.create: Added a domain
    domain.update: Changed a domain
    group.create: Made a group
    group.update: Changed a group
    host.block: Blocked a host
    host.unblock: Unblocked a host
    import.create: Started an import
    import.cancel: Stopped an import
    invitation.create: Invited someone
    invitation.revoke: Withdrew an invitation
    key.create: Made a key
    key.revoke: Revoked a key
    link.create: Made a link
    link.update: Edited a link
    link.delete: Deleted a link
    link.restore: Restored a link
    link.purge: Deleted a link for good
    link.revert: Went back to an earlier destination
    link.block: Blocked a link
    link.unblock: Unblocked a link
    link.export: Exported links
    member.join: Joined
    member.remove: Removed a member
    member.set_role: Changed a role
    rewrite.create: Fixed destinations
    rewrite.undo: Undid a fix
    tag.remove: Removed a tag
    tag.rename: Renamed a tag
    workspace.create: Made the workspace
    workspace.rename: Renamed the workspace
    workspace.set_time_zone: Changed the time zone

errors:
  captcha_invalid: The check for robots did not go through. Please try again.
  captcha_required: Please try again.
  credential_expired: You have been signed out. Sign in again in another tab, then come back here.
  current_password.wrong_password: That is not your current password.
  invalid_credential: You have been signed out. Sign in again in another tab, then come back here.
  name_taken: That name is taken.
  unauthenticated: You have been signed out. Sign in again in another tab, then come back here.
  wrong_password: The name or the password is wrong.
  conflicting_options:admin_key: This cannot be set on a read-only key.
  invalid_cidr: This must be an address, or a range such as 203.0.113.0/24 that is not the whole internet.
  invalid_host:address: This must be a host name such as go.example.com, not an IP address or localhost.
  invalid_name:account: This must be an e-mail address, or letters and digits with any of . _ - + @ '.
  invalid_role: This must be owner, editor or viewer.
  invalid_url:other_host: This must have the host {host}.
  invalid_url:short_link: This must be a whole short link, with its domain.
  out_of_range: This must be in the future.
  own_domain:loop: This must not lead back to {host}.
  password_too_short: This must have at least {least} characters.
  confirmation_needed: "{question}"
