terms:
  job:
    staging: Uploading
    running: In progress
    done: Done
    failed: Stopped
    undoing: Undoing
    undone: Undone
  row_outcome:
    made: Imported
    would_be_made: Would be imported
    partly_made: Partly imported
    would_be_partly_made: Would be partly imported
    already_here: Already here
    failed: Error
    not_reached: Not reached
  recipient_link:
    scheduled: Link not started
    disabled: Link disabled
    expired: Link expired
    used_up: Link used up
    blocked: Link blocked
    deleted: Link deleted

errors:
  invalid_rewrite:same: Enter something other than the text to find.
  conflicting_options:group_codes: This has its own code_strategy and code_length; leave those out.
  invalid_code:root: This has no code; set the domain's root URL instead.
  invalid_id: This must be the id of a group.
  invalid_option:json_list: This is not a JSON list like the one that the API takes.
  invalid_option:number: This must be a number.
  invalid_rewrite:empty: This must not be empty.
  url_too_long:after_fix: This would be longer than the limit of {limit} bytes.
  not_reached: The work stopped before this row.
  may_be_unprotected: An export of {source} may lack passwords, expiry and targeting, so links that had them would arrive open to everybody. Tick the box to import them all the same.
  may_be_unprotected:shlink: Shlink's export has no start dates, expiry, visit limits or redirect rules, so links that had them would arrive open to everybody. Tick the box to import them all the same.
  may_be_unprotected:column: The column {column} is not imported, so links that it limits would arrive open to everybody. Tick the box to import them all the same.
