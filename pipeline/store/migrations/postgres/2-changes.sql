-- People's changes, in the order in which they were made. Rows are only ever added.
CREATE TABLE galley_changes (number BIGINT PRIMARY KEY, format INTEGER NOT NULL, body TEXT NOT NULL);
