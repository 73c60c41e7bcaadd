terms:
  job:
    staging: Uploading
    running: In progress
    done: Done
    failed: Stopped
    undoing: Undoing
    undone: Undone

errors:
  invalid_rewrite:same: Enter something other than the text to find.
  conflicting_options:group_codes: This has its own code_strategy and code_length; leave those out.
  invalid_code:root: This has no code; set the domain's root URL instead.
  invalid_id: This must be the id of a group.
  invalid_option:json_list: This is not a JSON list like the one that the API takes.
  invalid_option:number: This must be a number.
  invalid_rewrite:empty: This must not be empty.
  url_too_long:after_fix: This would be longer than the limit of {limit} bytes.
