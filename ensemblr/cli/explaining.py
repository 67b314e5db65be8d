"""The commands explain and serve."""

from ensemblr.cli.options import Command

COMMANDS: list[Command] = []
