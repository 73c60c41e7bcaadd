terms:
  audit:
    link.overrule: Counted a recipient's clicks as a person's
    link.end_overrule: Had a recipient's clicks judged again
    scanners.turn_on: Turned scanner detection on
    scanners.turn_off: Turned scanner detection off
    scanners.trust_network: Trusted a network
    scanners.distrust_network: Stopped trusting a network
  signal:
    network: From a data centre or a security vendor
    stale_browser: A very old browser
    missing_headers: Lacks headers that this browser sends
    many_recipients: Opened many recipients' links
    burst: Opened the links all at once
    trap: Opened the hidden trap link
    near_trap: Came with a visit to the trap link
    head_first: Came just after a scanner's probe
    converted: Led to a conversion, so it counts
    overruled: An editor says that this is a person
    trusted_network: An editor trusts this network
