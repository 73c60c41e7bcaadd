-- Format 1 kept an import's plain passwords until their rows had been done.
BACKFILL jobs BY 100 WITH hashImportPasswords;
