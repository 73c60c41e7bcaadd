terms:
  audit:
    webhook.create: Made a webhook
    webhook.delete: Deleted a webhook
    webhook.replay: Had a webhook's events sent again
    webhook.rotate: Rotated a webhook's secret
  webhook_failure:
    address_not_allowed: The address is not public, and the operator has not allowed it
    gap: Events may have been missed, because they expired or the data was restored
    key_ended: The API key that made this webhook has ended. Rotate the secret to go on
    timeout: The receiver did not answer in time
    unreachable: The receiver cannot be reached
