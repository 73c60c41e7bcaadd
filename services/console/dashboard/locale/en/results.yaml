terms:
  follow_up_of:
    not_clicked: Those who did not click in
    clicked: Those who clicked in
    not_converted: Those who did not buy in

errors:
  nobody_to_follow_up: Nobody is in that audience. Whoever has opted out is left out.
