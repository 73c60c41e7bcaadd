terms:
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
    disabled: Disable this link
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

errors:
  invalid_option:before_start: The expiry must be later than the start.
  invalid_option:no_condition: Give this rule at least one condition.
  immutable_field: This never changes; make a new link instead.
  invalid_code:bytes: This is longer than the limit of {limit} bytes.
  invalid_code:character: This must not contain {character}.
  invalid_code:empty: This must not be empty.
  invalid_host:bytes: This must have between 1 and {limit} bytes.
  invalid_option:bytes: This must have {length} bytes.
  invalid_option:code_length: This must be between 1 and {most} for the {strategy} strategy.
  invalid_option:count: This must be between 0 and {most}.
  invalid_option:hash: This is not a hash that Hopline wrote.
  invalid_option:redirect_status: This must be 301, 302, 307 or 308.
  invalid_option:up_to: This must be between 1 and {most}.
  invalid_option:year: This must be between the years 1970 and 9999.
  invalid_text: This contains a control character, such as a tab or a line break.
  invalid_text:encoding: This is not valid UTF-8.
  invalid_time:form: This must be a date and a time between the years 1970 and 9999.
  invalid_url:backslash: This has a backslash in its host, which clients read in different ways.
  invalid_url:control: This contains a control character, such as a tab or a line break.
  invalid_url:encoding: This is not valid UTF-8.
  invalid_url:no_host: This needs a host straight after {scheme}://.
  too_many:values: This can list at most {limit} values.
  unknown_version: This must be between 1 and {most}.
  invalid_option:behind_variants: Nobody would go here, because the A/B test's pages get these visitors. Change those pages, or remove them to end the test.
  invalid_option:past: This time has already passed, so the link would never work.
  invalid_option:set_and_remove: Give a new password or remove the password, not both.
  invalid_url:none: No web address was found here. Remove any words around it, and start it with https://.
  invalid_url:scheme_twice: This starts with http:// or https:// twice. Keep one.
  invalid_url:several: This holds more than one URL. Keep only the one that the link is to lead to.
  invalid_url:words: It is not clear where the URL ends. Remove the words around it, and write a blank within it as %20.
  version_conflict: Somebody has just changed the link {code}. Reload the page and try again.
