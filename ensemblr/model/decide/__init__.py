"""From a model or a table of runs to what to do next: `optimise` and `suggest`."""
