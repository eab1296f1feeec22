-- Comments go in the file of people's changes, so that they wait for no load. This version keeps out an older Galley,
-- whose backups would lack them.
SELECT 1;
