"""Any table, written in any form, reads back the same."""

import contextlib
import csv
import datetime
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemblr.data import audit, read_table, select_samples
from ensemblr.errors import InputError
from ensemblr.options.groups import Selection

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

NAMES = ["C (wt%)", "T, °C", "ash", "Größe", "HHV", "feed type", "pH", "S/B", "dose; total"]
WORDS = ["oak", "pine wood", "straw, wheat", 'pipe 5"', "Müll", "none", "a;b", "Na", "=1+1"]
NUMBERS = st.integers(-(10**8), 10**8).map(lambda hundredths: hundredths / 100)
DATES = st.dates(datetime.date(1990, 1, 1), datetime.date(2040, 1, 1))


@st.composite
def tables(draw):
    """The last column is a number in every row, as a target would be."""
    rows = draw(st.integers(2, 12))
    *names, target = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    columns = {}
    for name in names:
        cells = draw(st.sampled_from([NUMBERS, st.sampled_from(WORDS), DATES]))
        rest = st.lists(cells | st.none(), min_size=rows - 1, max_size=rows - 1)
        columns[name] = draw(
            st.permutations([draw(cells.filter(lambda c: c != "none")), *draw(rest)])
        )
    columns[target] = draw(st.lists(NUMBERS, min_size=rows, max_size=rows))
    return columns


@st.composite
def texts(draw, columns):
    delimiter = draw(st.sampled_from(",;\t|"))
    number = draw(st.sampled_from(["{:.2f}", "{:,.2f}", "{:.2f} ± 0.40", "{:.2f}%", " {:.9e} "]))
    marks = str.maketrans(*draw(st.sampled_from([("", ""), (".,", ",."), (".,", ",\xa0")])))
    date = draw(st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y"]))
    gap = draw(st.sampled_from(["", "NA", "n/a", "-", "#N/A"]))

    def written(cell):
        if isinstance(cell, float):
            return number.format(cell).translate(marks)
        return cell.strftime(date) if isinstance(cell, datetime.date) else cell or gap

    out = io.StringIO()
    writer = csv.writer(
        out,
        delimiter=delimiter,
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    writer.writerows(draw(st.sampled_from([[], [["Our runs"], []]])))
    writer.writerow(columns)
    writer.writerows(map(written, row) for row in zip(*columns.values(), strict=True))
    writer.writerows(draw(st.sampled_from([[], [[]], [[""] * len(columns)]])))
    return out.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def as_columns(table):
    def plain(cell):
        return None if pd.isna(cell) else cell.date() if isinstance(cell, pd.Timestamp) else cell

    return {name: [plain(cell) for cell in cells] for name, cells in table.frame.items()}


@seeded
@given(st.data(), tables())
def test_delimited_text(data, columns):
    assert as_columns(read_table(data.draw(texts(columns)))) == columns


@settings(seeded, max_examples=40)
@given(tables(), st.sampled_from(["openpyxl", "odf", "parquet"]), st.integers(0, 2))
def test_workbooks_and_parquet(columns, form, margin):
    frame, out = pd.DataFrame(columns).replace("=1+1", "oak"), io.BytesIO()
    if form == "parquet":
        frame.to_parquet(out)
    else:
        frame.to_excel(out, engine=form, index=False, startrow=margin, startcol=margin)
    assert as_columns(read_table(out.getvalue())) == as_columns(read_table(frame))


ODD_CELLS = ["", "1", "2.5", "1,234", "-999", "x", "Mean", "%", '"', "<1", "1/2/24", "1e308", "id"]


@seeded
@given(st.lists(st.lists(st.sampled_from(ODD_CELLS), max_size=4), max_size=12), st.booleans())
def test_any_jumble_is_read_or_refused_with_a_message(rows, named):
    text = "a;b;c;y\n" * named + "\n".join(map(";".join, rows))
    with contextlib.suppress(InputError):
        table = read_table(text.encode())
        assert table.frame.shape == table.original.shape
        selection = Selection(target=list(table.columns)[-1])
        audit(table, None, selection)
        select_samples(table, selection).schema.encode(table)
