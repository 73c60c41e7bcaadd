terms:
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

errors:
  ambiguous_column: It could be any of the columns {columns}. Choose one.
  ambiguous_date: In row {row}, {value} could have the day or the month first. Choose one under “Reading the file”.
  no_url_column: No column holds URLs. Choose one, or fill in a URL template.
  broken_text: This has a character that was lost in a change of encoding.
  invalid_date_order: This must be {day_first} or {month_first}.
  invalid_template: This must start with a scheme, as in https://example.com/o?u={phone}.
