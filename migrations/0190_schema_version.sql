-- Last of its release's migrations, so that a database that stops halfway is not taken for migrated.
update schema_version set version = 2;
