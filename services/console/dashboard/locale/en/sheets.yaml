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
  column_effect:
    code: As a setting, each cell becomes the public end of its short link.
    title: As a setting, each cell becomes its link's title.
    tags: As a setting, each cell becomes its link's tags.
    expires: As a setting, each link stops working after that date.
  encoding:
    utf-8: UTF-8
    gb18030: Simplified Chinese
    big5: Traditional Chinese
    windows-1252: Western European
    shift_jis: Japanese
    euc-kr: Korean
    windows-1251: Cyrillic
    windows-1250: Central European
    windows-1254: Turkish
    windows-1256: Arabic
    utf-16le: Unicode
    utf-16be: Unicode, big-endian

errors:
  ambiguous_column:meaning: Say whether the column {column} is a setting of the links or just your data.
  ambiguous_column:meanings: Say whether the column {column} is a setting of the links or just your data.
  ambiguous_header: Row {row} ({cells}) could be the header, a title or a recipient. Say which row is the header.
  encoding_needed: Line {line} is not UTF-8. Choose the file's encoding, or save it as XLSX.
  ambiguous_column: It could be any of the columns {columns}. Choose one.
  ambiguous_date: In row {row}, {value} could have the day or the month first. Choose one under “Reading the file”.
  no_url_column: No column holds URLs. Choose one, or fill in a URL template.
  broken_text: This has a character that was lost in a change of encoding.
  invalid_date_order: This must be {day_first} or {month_first}.
  invalid_template: This must start with a scheme, as in {example}.
  encoding_needed:named: Line {line} is not {encoding}. Choose another encoding, or save the file as XLSX.
  expiry_past:cell: The date has passed, so the link would never work.
  missing_url:cell: The cell is empty.
