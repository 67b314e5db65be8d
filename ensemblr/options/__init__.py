"""Each option is declared once, as a field of a record.

That field is the keyword of a public function, its line in the docstring, and its flag on the
command line. Nothing here imports a numerical library, so that `--help` stays quick.
"""
