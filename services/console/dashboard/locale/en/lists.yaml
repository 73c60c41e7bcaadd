terms:
  audit:
    group.delete: Deleted a group
  strategy:
    snowflake: Hard to guess
    random: Fully random
    hash: Hash of the URL
    counter: As short as possible

errors:
  invalid_cursor: This must be the next_cursor of an earlier page.
  invalid_option:between: This must be between {least} and {most}.
  invalid_option:page_size: This must be a whole number between 1 and {most}.
  invalid_option:qr_size: This must be at least {least} for this link.
