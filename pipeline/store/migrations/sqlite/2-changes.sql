-- People's changes go in a file of their own, which the first of them creates, because SQLite lets one process
-- write to a file at a time. This version keeps out an older Galley, which would build without them.
SELECT 1;
