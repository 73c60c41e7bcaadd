-- Format 1 wrote destinations into the audit log, where they outlasted a purge.
-- A link that still exists has them all in its history.
BACKFILL audit_log WITH UPDATE $.audit_log SET detail = CASE
    WHEN action = 'link.update' THEN SUBSTR(detail, 1, INSTR(detail, ': ') - 1)
    ELSE ''
  END
  WHERE $slice AND (
    action IN ('link.revert', 'rewrite.create', 'rewrite.undo')
    OR action = 'link.create' AND INSTR(subject, '://') > 0
    OR action = 'link.update' AND INSTR(detail, ': ') > 0);

-- It also wrote what an export was searched for, which may be a phone number.
BACKFILL audit_log WITH UPDATE $.audit_log SET detail = CONCAT(SUBSTR(detail, 1, INSTR(detail, ' Text:') + 5), '***',
    CASE WHEN INSTR(detail, ' Tag:') > 0 THEN SUBSTR(detail, INSTR(detail, ' Tag:')) ELSE '' END)
  WHERE $slice AND action = 'link.export' AND INSTR(detail, ' Text:') > 0 AND INSTR(detail, ' Text: Tag:') = 0;
