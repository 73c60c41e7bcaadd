terms:
  audit:
    campaign.download: Downloaded from a campaign
    import.download: Downloaded an import's rows
    recipient.search: Searched for a person
    recipient.download: Downloaded a person's details
    recipient.erase: Erased a person
    workspace.guard_recipients: Changed how recipients are guarded
  guard:
    erase_after_days=0: Recipients are kept
    keep_links=true: Destinations were kept
    viewers_see_recipients=true: Viewers see recipients
    viewers_see_recipients=false: Viewers see only totals
