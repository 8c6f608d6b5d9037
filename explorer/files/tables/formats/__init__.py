"""One reader for each file format. Each gives a `ParsedTable` and assigns no roles."""
