"""A column read as numbers."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Bools, Floats
from ensemblr.data.cells import notation
from ensemblr.data.cells.column import (
    Cells,
    Column,
    Conventions,
    Problem,
    among,
    distinct,
    matching,
    text_array,
)
from ensemblr.data.cells.digits import EITHER_WAY, as_floats, both_readings, settle
from ensemblr.data.cells.marks import MAY_MEAN_ZERO, missing_among_numbers
from ensemblr.data.cells.units import is_unit, same_unit
from ensemblr.display.phrases import counted, shown

_ODD_CELL_REMEDY = (
    "Correct the cell, or add --odd-cells missing (such cells count as empty) or "
    "--odd-cells estimate (<0.01 becomes 0.005 and 20-60 becomes 40)"
)


def plain_numbers(cells: Cells, conventions: Conventions) -> Column | None:
    """The quick way through a column that holds nothing but bare numbers and empty cells."""
    text = pc.if_else(pc.equal(cells.text, ""), pa.scalar(None, pa.string()), cells.text)
    try:
        as_floats(text[:20])  # failing is slow on a long column
        values = as_floats(text)
    except pa.ArrowInvalid:
        return None
    if conventions.decimal != "." or (conventions.span and max(np.abs(conventions.span)) >= 500):
        twofold = matching(cells.text, EITHER_WAY)
        if (twofold if cells.typed is None else twofold & ~cells.typed).any():
            return None
    return from_floats(values, conventions)


def from_floats(values: Floats, conventions: Conventions) -> Column:
    """Numbers without the user's missing-value codes and without infinities."""
    column = Column("number", values)
    if conventions.missing_marks:
        codes = np.fmin(*both_readings(text_array(conventions.missing_marks)))
        column = replace(column, values=np.where(np.isin(values, codes), np.nan, values))
    remedy = "Correct the cell, or add --odd-cells missing to count such cells as empty"
    return with_odd_cells(column, Problem(np.isinf(values), "is infinite", remedy), conventions)


def with_odd_cells(column: Column, problem: Problem, conventions: Conventions) -> Column:
    if not problem.cells.any():
        return column
    column = replace(column, values=np.where(problem.cells, np.nan, column.values))
    if conventions.odd_cells != "missing":
        return replace(column, problems=[*column.problems, problem])
    note = f"{counted(int(problem.cells.sum()), 'odd cell')} counted as empty."
    return replace(column, notes=[*column.notes, note])


def read_numbers(cells: Cells, conventions: Conventions) -> tuple[Column, Bools]:
    """The column, and which of its cells hold a number (even one whose value is in doubt)."""
    text = cells.text
    missing = missing_among_numbers(text, conventions)
    point, comma = both_readings(text)
    if cells.typed is not None:
        comma[cells.typed] = np.nan
    units, notes = _read_notation(text, ~missing, point, comma, conventions.odd_cells == "estimate")
    is_number = ~missing & ~(np.isnan(point) & np.isnan(comma))
    if cells.typed is not None:  # they say nothing about how the text cells are written
        comma[cells.typed] = point[cells.typed]
    values, doubtful = settle(point, comma, conventions)
    values[missing] = np.nan
    if (grouped := np.abs(values) > np.fmin(np.abs(point), np.abs(comma))).any():
        at = int(grouped.argmax())
        notes.append(f"{shown(text[at].as_py())} is read as {values[at]:g} (see --decimal).")

    column = from_floats(values, conventions)
    column.notes.extend(notes)
    if (doubtful := doubtful & ~missing).any():
        cause = "could have a decimal mark or a thousands separator"
        column.problems.append(Problem(doubtful, cause, "Add --decimal point or --decimal comma"))
    if units is not None:
        column = _with_units(column, units, conventions)
    if (zeros := matching(text.filter(missing), MAY_MEAN_ZERO)).any():
        mark = shown(text.filter(missing)[int(zeros.argmax())].as_py())
        column.notes.append(f"{mark} counts as empty. Where it means zero, write 0.")
    odd = Problem(~missing & ~is_number, "is not a number", _ODD_CELL_REMEDY)
    return with_odd_cells(column, odd, conventions), is_number


def _read_notation(
    text: pa.Array, filled: Bools, point: Floats, comma: Floats, estimate: bool
) -> tuple[pa.Array | None, list[str]]:
    """Fill in both readings for cells with more than digits. Returns each cell's unit, if any."""
    rows = np.flatnonzero(filled & np.isnan(point) & np.isnan(comma))
    rows = rows[matching(text.take(rows), notation.MAY_BE_NUMBER)]
    if not rows.size:
        return None, []
    spellings, positions = distinct(text.take(rows))
    found = [notation.measurement(spelling, estimate=estimate) for spelling in spellings]
    ends = np.array([both_readings(text_array(cell[end] for cell in found)) for end in (0, 1)])
    point[rows], comma[rows] = (ends / 2).sum(axis=0)[:, positions]
    seen = np.array([cell.note for cell in found])[positions]
    notes = ["the value before ± is used."] if "spread" in seen else []
    if count := int((seen == "estimate").sum()):
        notes.append(f"{counted(count, 'cell')} with a limit or a range estimated.")
    if not any(cell.unit for cell in found):
        return None, notes
    unit_positions = np.full(len(text), len(found))
    unit_positions[rows] = positions
    return text_array([*(cell.unit for cell in found), ""]).take(unit_positions), notes


def _with_units(column: Column, units: pa.Array, conventions: Conventions) -> Column:
    """Numbers are comparable only if they share one unit."""
    names, positions = distinct(units)
    known = ~np.isnan(column.values)
    bare = known & among(units, [""])
    written = known & ~bare
    if not written.any():
        return column
    usual = conventions.unit or names[np.bincount(positions[written]).argmax()]
    odd = written & ~np.array([same_unit(name, usual) for name in names])[positions]
    remedy = "Write the whole column in one unit"
    if bare.sum() > written.sum() and usual != "%" and not conventions.unit:
        # One '5 g' among bare numbers may well be written out because its unit differs.
        odd, cause = written, "has a unit or a word, unlike the other cells"
    elif odd.any():
        source = "the model was fitted on" if conventions.unit else "other cells are in"
        other = names[positions[odd.argmax()]]
        verb = "is" if is_unit(other) else "ends"
        cause = f"{verb} in {shown(other)}, but {source} {shown(usual)}"
        remedy = f"Write it in {shown(usual)}"
    elif conventions.unit:
        return column
    else:
        size = np.abs(column.values)
        fractions = usual == "%" and bare.any() and size[bare].max() <= 1
        odd = bare & bool(fractions and size[written].max() > 1)
        cause = "could be a fraction or a percentage, as other cells have a per cent sign"
        column = replace(column, unit=usual)
        column.notes.append(f"read as numbers in {shown(usual)}.")
    return with_odd_cells(column, Problem(odd, cause, remedy), conventions)
