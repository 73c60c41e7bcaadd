terms:
  layout:
    date: Jan 2, 2006
    day: Jan 2
    month: Jan 2006
    weekday: Mon, Jan 2, 2006
    hour: "15:04"
    day_hour: Jan 2, 15:04
    minute: Jan 2, 2006, 15:04
    second: Jan 2, 15:04:05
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

errors:
  code_taken: That code is taken. A code is never given out twice, even after deletion.
  missing_url: Enter a URL.
  no_such_page: There is no page at this address.
  group_archived:choice: This is archived, and takes no new links.
  invalid_host: This must be a host name such as go.example.com, with no scheme or path.
  invalid_number: This must be a whole number.
  invalid_option:boolean: This must be true or false.
  invalid_option:one_of: This must be one of {choices}.
  invalid_url: "This is not a valid {scheme}: URL."
  invalid_url:base_url: This must be like https://go.example.com, with no path.
  missing_field: This must name the fields to change.
  required: This is required.
  too_long: This is longer than the limit of {limit} characters.
  too_long:bytes: This is longer than the limit of {limit} bytes.
  url_too_long: This has {size} bytes; the limit is {limit} (8 KB).
