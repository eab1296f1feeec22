CREATE TABLE galley_store (version INTEGER NOT NULL);
INSERT INTO galley_store VALUES (0);

-- Who wrote rows: a file, a feed or a person.
CREATE TABLE galley_writers (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('file', 'feed', 'person')),
    digest TEXT NOT NULL,
    report TEXT NOT NULL
);

-- Each writer's rows as given, packed, with their row numbers.
CREATE TABLE galley_written (
    shelf TEXT NOT NULL,
    writer TEXT NOT NULL,
    batch BIGINT NOT NULL,
    source TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (shelf, writer, batch)
);

-- The content that builds read: all writers' rows merged, checked, sorted and packed into pages.
CREATE TABLE galley_shelves (name TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, directory TEXT NOT NULL);
CREATE TABLE galley_pages (shelf TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (shelf, digest));

-- Each publication's outline as of its last sync.
CREATE TABLE galley_outlines (publication TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, body TEXT NOT NULL);

CREATE TABLE galley_notes (name TEXT PRIMARY KEY, body TEXT NOT NULL);

-- Compressing the packed rows would take longer than all the rest of a load.
ALTER TABLE galley_written ALTER body SET STORAGE EXTERNAL;
ALTER TABLE galley_pages ALTER body SET STORAGE EXTERNAL;
ALTER TABLE galley_outlines ALTER body SET STORAGE EXTERNAL;
