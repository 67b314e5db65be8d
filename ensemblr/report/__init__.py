"""The folder that `--out` writes: a page, figures, tables, and the record of the run."""
