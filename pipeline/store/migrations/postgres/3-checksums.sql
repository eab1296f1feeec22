-- The rows of clones and feeds exist nowhere else, and each load merges them again. The program fills this in.
ALTER TABLE galley_written ADD COLUMN checksum TEXT NOT NULL DEFAULT '';
