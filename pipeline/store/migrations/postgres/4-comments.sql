-- What reviewers have written on proofs, in the order in which they wrote it. Rows are only ever added.
CREATE TABLE galley_comments (number BIGINT PRIMARY KEY, checksum TEXT NOT NULL, body TEXT NOT NULL);
