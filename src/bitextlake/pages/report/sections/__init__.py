"""A module here defines `SECTION`, and has a template of the same name. Sections are discovered."""
