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
