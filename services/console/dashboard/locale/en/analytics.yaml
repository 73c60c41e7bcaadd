terms:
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
    hosts: By host
    countries: Countries
    regions: Regions
    cities: Cities
    networks: Networks
    devices: Devices
    browsers: Browsers and apps
    systems: Systems
    variants: A/B test
    rules: Rules
    bots: Kinds of bot
  filter:
    country: Country
    region: Region
    city: City
    network: Network
    site: Referrer
    referrer: Host
    device: Device
    browser: Browser
    os: System
    bot_reason: Bot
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
  country:
    HK: Hong Kong
    MO: Macao

errors:
  reversed_range: The last day is before the first.
  invalid_interval: This must be hour or day.
  invalid_option:country: This must be a two-letter ISO 3166 code.
  invalid_option:filter: A filter must be plain text of at most {limit} bytes.
