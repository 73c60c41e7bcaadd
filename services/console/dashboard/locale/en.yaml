terms:
  layout:
    date: Jan 2, 2006
    day: Jan 2
    month: Jan 2006
    weekday: Mon, Jan 2, 2006
    hour: "15:04"
    day_hour: "Jan 2, 15:04"
    minute: "Jan 2, 2006, 15:04"
    second: "Jan 2, 15:04:05"
  status:
    "400": That request was not understood
    "401": Please sign in
    "403": You cannot open this
    "404": Not found
    "409": That cannot be done now
    "413": That is too large
    "422": Something needs correcting
    "429": Too many requests
    "500": Something went wrong
    "503": Not available just now
  state:
    active: Active
    scheduled: Scheduled
    disabled: Disabled
    expired: Expired
    used_up: Used up
    blocked: Blocked
    deleted: In the recycle bin
  change:
    update: Edited
    delete: Moved to the recycle bin
    restore: Restored
    purge: Deleted for good
    block: Blocked by an administrator
    unblock: Unblocked
    revert: Went back to an earlier destination
    rewrite: Fixed with its group
    undo: Fix undone
  field:
    url: Destination
    title: Title
    tags: Tags
    disabled: On or off
    starts_at: Start
    expires_at: Expiry
    max_clicks: Click limit
    fallback_url: Fallback URL
    forward_query: Query string
    redirect_status: Kind of redirect
    rules: Targeting rules
    variants: A/B test
    password: Password
  redirect:
    "301": Permanent
    "302": Temporary (recommended)
    "307": Temporary, same method
    "308": Permanent, same method
  utm:
    utm_source: Source
    utm_medium: Medium
    utm_campaign: Campaign
    utm_term: Term
    utm_content: Content
  utm_example:
    utm_source: newsletter
    utm_medium: sms
    utm_campaign: spring_sale
    utm_term: shoes
    utm_content: banner
  strategy:
    snowflake: Hard to guess
    random: Fully random
    hash: Hash of the URL
    counter: As short as possible
  range:
    today: Today
    yesterday: Yesterday
    "24h": Last 24 hours
    "7d": Last 7 days
    "30d": Last 30 days
    "90d": Last 90 days
    "12m": Last 12 months
    all: All time
    custom: Choose days
  metric:
    clicks: Clicks
    visitors: Visitors
    bots: Bot clicks
  metric_hint:
    clicks: People who were sent to the destination
    visitors: Each person counts once a day
    bots: Link previews, scanners and crawlers
  trend:
    up: Up
    down: Down
    flat: No change
  ranking:
    links: Top links
    referrers: Referrers
    countries: Countries
    regions: Regions
    cities: Cities
    devices: Devices
    browsers: Browsers and apps
    systems: Systems
    variants: A/B test
    rules: Rules
    bots: Kinds of bot
  device:
    phone: Phone
    tablet: Tablet
    desktop: Computer
    other: Other
  bot:
    no_user_agent: No user agent
    link_preview: Link preview
    scanner: Security scanner
    automation: Automated browser
    http_library: Script
    monitor: Uptime monitor
    crawler: Crawler
    not_a_browser: Not a browser
    head_request: HEAD request
    prefetch: Prefetch
  outcome:
    redirected: Redirected
    fallback: Sent to fallback
    disabled: Disabled
    expired: Expired
    used_up: Used up
    deleted: Deleted
    not_started: Not started
    password_asked: Password asked
    password_wrong: Wrong password
    previewed: Previewed
    blocked: Blocked
  job:
    staging: Uploading
    running: In progress
    done: Done
    failed: Stopped
    undoing: Undoing
    undone: Undone
  column:
    url: Destination
    code: Short code
    title: Title
    tags: Tags
    expires: Expiry
    short_url: Short link
    aliases: Aliases
    domain: Domain
    created: Date made
    clicks: Clicks
    bot_clicks: Bot clicks
    status: Status
    password: Password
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
  layer:
    cache: Local cache
    filter: Bloom filter (unknown code)
    negative: Local cache (unknown code)
    redis: Redis
    database: Database
  api:
    Links: Links
    Groups and tags: Groups and tags
    Statistics: Statistics
    Campaigns: Campaigns
    Import and export: Import and export
    Domains: Domains
    Workspaces: Workspaces
    Keys: Keys
    Accounts: Accounts
    Administration: Administration
    Reference: Reference
  audit:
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
  country:
    HK: Hong Kong
    MO: Macao

# Only where the service's own detail would not suit a form.
errors:
  unauthenticated: You have been signed out. Sign in again in another tab, then come back here.
  invalid_credential: You have been signed out. Sign in again in another tab, then come back here.
  credential_expired: You have been signed out. Sign in again in another tab, then come back here.
  wrong_password: The name or the password is wrong.
  current_password.wrong_password: That is not your current password.
  captcha_required: Please try again.
  captcha_invalid: The check for robots did not go through. Please try again.
  name_taken: That name is taken.
  code_taken: That code is taken. A code is never given out twice, even after deletion.
  missing_url: Enter a URL.
  replace.invalid_rewrite: Enter something other than the text to find.
  expires_at.invalid_option: The expiry must be later than the start.
  when.invalid_option: Give this rule at least one condition.
  to.reversed_range: The last day is before the first.
  no_url_column: No column holds URLs. Choose one, or fill in a URL template.
  ambiguous_column: More than one column could be meant. Choose one.
  ambiguous_date: The dates could be day first or month first. Choose one under “Reading the file”.
  no_such_page: There is no page at this address.
