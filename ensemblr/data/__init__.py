"""Reading a lab's table, choosing its samples, and auditing them."""

from ensemblr.data.auditing.audit import Audit, audit
from ensemblr.data.auditing.findings import Finding
from ensemblr.data.reading.reader import read_table
from ensemblr.data.schema import Encoded, Feature, Schema
from ensemblr.data.selecting.replicates import replicate_groups
from ensemblr.data.selecting.samples import Samples
from ensemblr.data.selecting.select import select_samples
from ensemblr.data.table import Table

__all__ = [
    "Audit",
    "Encoded",
    "Feature",
    "Finding",
    "Samples",
    "Schema",
    "Table",
    "audit",
    "read_table",
    "replicate_groups",
    "select_samples",
]
