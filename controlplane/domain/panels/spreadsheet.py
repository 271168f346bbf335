"""Charts and capacity as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from controlplane.domain.panels.charts import Chart
from controlplane.domain.plain_text import spreadsheet_cell


def table_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """None becomes an empty cell, which is not zero."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([spreadsheet_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def charts_csv(charts: Iterable[Chart]) -> str:
    """A row for each point. A panel with no points has one row, which says why."""
    rows: list[Sequence[object]] = []
    for chart in charts:
        state = "partial" if chart.partial else chart.state.value
        if not chart.series:
            rows.append((None, chart.id, None, None, chart.unit.value, state))
        rows += [
            (datetime.fromtimestamp(moment, UTC).isoformat(), chart.id, series.name, value, chart.unit.value, state)
            for series in chart.series
            for moment, value in series.points
        ]
    return table_csv(("time", "panel", "series", "value", "unit", "state"), rows)
