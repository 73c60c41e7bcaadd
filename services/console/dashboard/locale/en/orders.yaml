terms:
  audit:
    campaign.add_orders: Uploaded orders
    share.create: Shared a report
    share.end: Stopped sharing a report
    share.open: A shared report was opened
  order_field:
    match: The campaign's column
    match_column: The same in the orders
    id_column: Order id
    amount_column: Amount
    refund_column: Refunds to take off
    currency_column: Column of currencies
    date_column: Order date
    status_column: Order status
    paid_statuses: Other statuses that mean paid
    amount_per: Each amount is
    currency: Default currency
    decimal_mark: Amounts are written
    date_order: Dates are written
    encoding: Encoding
    sheet: Worksheet
    header_row: Row of the header
    delimiter: Delimiter
    tz: Time zone
    event: Name of the event
    file: File
  order_reason:
    not_a_recipient: Not a recipient
    before_campaign: Before the campaign
    repeated_order: Repeats an order
    not_paid: Unpaid, cancelled or refunded
    unknown_status: Unknown status
    partial_order: Some items are missing
    other: A cell cannot be read

errors:
  ambiguous_column:refund: Choose “{header}” to take its refunds off the amounts, or “None” if they have been taken off already.
  ambiguous_column:some_dates: Only some rows have a date, in {columns}. Choose the column that says when an order was placed, or “None” to count orders of any date.
  ambiguous_amount:equal: The order in row {first} has more rows, with the same amount. Choose whether an amount is the order's total or one item's.
  ambiguous_amount:items: The order in row {first} has more rows, with other amounts. Choose whether an amount is the order's total or one item's.
  missing_currency:order: The amounts name no currency. Enter one, such as CNY or USD.
  personal_link: This is a recipient's own link, so its report would be about one person. Share the campaign instead.
  missing_field:match: Choose the column that both sheets have, such as the phone number.
  missing_field:order_id: Choose the column of the orders' ids, by which each counts once.
  missing_value:order: The cell is empty.
  unknown_status: This status may or may not mean that the order is paid. If it does, enter it under “Other statuses that mean paid”.
  wrong_password:share: The password is wrong.
