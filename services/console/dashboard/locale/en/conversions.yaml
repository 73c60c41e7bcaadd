terms:
  field:
    click_id_param: Click id parameter
  audit:
    conversion.create: Recorded a conversion
    conversion.delete: Deleted a conversion
