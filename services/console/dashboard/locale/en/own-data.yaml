terms:
  field:
    external_id: External id
    metadata: Metadata
  column:
    external_id: External id
    metadata: Metadata
