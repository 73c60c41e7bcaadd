terms:
  audit:
    conversion.create: Recorded a conversion
    conversion.delete: Deleted a conversion
