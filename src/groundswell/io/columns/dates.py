"""Dates as people and programs spell them, to UTC."""

import re
from functools import lru_cache

import polars as pl

from groundswell.errors import GroundswellError
from groundswell.io.columns.values import as_text, trimmed

UTC = pl.Datetime("us", "UTC")
EPOCH_DAY = r"(?:1899-12-3[01]|1904-01-01) "
"""The day that a spreadsheet gives to a bare time of day."""
CLOCK_ONLY = (
    rf"(?i)^(?:{EPOCH_DAY})?\d{{1,2}}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]m)?\s*(?:[a-z]{{1,4}}|[+-][\d:]{{2,5}})?$"
)

# What programs write is tried first, because one fixed format is several times faster than the general route.
_MACHINE_START = r"^(?:\d{4}-|\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}$)"
_MACHINE_FORMATS = (
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y-%m-%d",
    "%a %b %d %H:%M:%S %z %Y",
)
# In English, German, French, Spanish, Italian, Portuguese and Dutch. Each may be cut to three or four letters.
_MONTHS = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTH_NUMBERS = {
    name[:length]: number for number, names in enumerate(_MONTHS, 1) for name in names.split() for length in (3, 4, 10)
}
_ZONE_HOURS = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "mez": 1, "wat": 1, "cest": 2,
    "mesz": 2, "eet": 2, "sast": 2, "eest": 3, "msk": 3, "eat": 3, "pkt": 5, "ist": 5.5, "wib": 7, "sgt": 8, "hkt": 8,
    "pht": 8, "awst": 8, "jst": 9, "kst": 9, "acst": 9.5, "aest": 10, "acdt": 10.5, "aedt": 11, "nzst": 12, "nzdt": 13,
    "brt": -3, "adt": -3, "ast": -4, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8,
    "pdt": -7, "akst": -9, "akdt": -8, "hst": -10,
}  # fmt: skip
_AMERICAN_ZONES = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
_NAMED_ZONE = r"[\[( ]((?:[A-Z][A-Za-z]+/)+[A-Z][A-Za-z_-]+|[ECMP]T)[\])]?$"
_OFFSET = re.compile(r"(?i)\(?(?:utc|gmt)? ?([+-]?)(\d\d?)(?::?(\d\d))?(?:\.0)?(?:\).*)?")
_CLOCK = (
    r"(?:t|\b)(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?\s*(?:(?<half>[ap])\.?m\b\.?)?\s*"
    rf"(?:(?<zone>{'|'.join(_ZONE_HOURS)})\b)?\s*"
    r"(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?\b(?: [a-z]{3,4}$)?)?"
)
# Weekdays, small words, remarks, and a lead such as "Reviewed in Canada on".
_FILLER = r"^[a-z ]+(?: on|:) |\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|at|of|the|de|um|uhr)\b|\(.*\)|\[.*\]"
_PARTS = r"^\W*(?<a>\d+|[a-z]+)\W*(?<b>\d+|[a-z]+)(?:\W*(?<c>\d+))?\W*$"
_NUMBER = r"^[0-9]+(?:[.,][0-9]+)?(?:[eE]\+?[0-9]+)?$"
_A, _B, _C = (pl.col(part).cast(pl.Int32, strict=False) for part in "abc")
_ALL_NUMBERS = (_A < 100) & _B.is_not_null() & _C.is_not_null()
_THREE_NUMBERS = r"(?:^|[^\d:./-])(?<a>\d\d?)[-/., ]+(?<b>\d\d?)[-/., ]+(?<c>\d{4}|\d\d)(?:$|[^\d:])"
MAY_NEED_ORDER = re.compile(r"""(?:^[^"]{0,12}|["'])\b\d\d?[-/.] ?\d\d?[-/.] ?\d\d[^"']{0,30}(?:$|["'])""")
"""Finds a date such as 03/04/2021, as a cell or as a value in a structure."""
_SIGNS = {
    "year last": _C > 31,
    "day first": _A.is_between(13, 31) & (_B <= 12),
    "month first": _B.is_between(13, 31) & (_A <= 12),
    "unclear": (_A != _B) & _A.is_between(1, 12) & _B.is_between(1, 12),
}
_DAY = 86_400_000_000
_SPREADSHEET_1970 = 25_569


def check_zone(zone: str) -> None:
    if zone == "UTC":
        return
    try:
        pl.Series([0], dtype=UTC).dt.convert_time_zone(zone)
    except pl.exceptions.PolarsError as error:
        raise GroundswellError(f'"{zone}" is not a time zone. Use a name such as Europe/Paris or UTC.') from error


@lru_cache(maxsize=1024)
def as_zone(text: str | None) -> str | None:
    """A zone as `parse_dates` takes it, from a name such as Europe/Paris or PDT, or an offset such as UTC+2."""
    text = _AMERICAN_ZONES.get(text or "", text or "")
    if text.lower() in _ZONE_HOURS:
        return f"{round(_ZONE_HOURS[text.lower()] * 60):+}" if _ZONE_HOURS[text.lower()] else "UTC"
    if offset := _OFFSET.fullmatch(text):
        minutes = int(offset[2]) * 60 + int(offset[3] or 0)
        return f"{offset[1] or '+'}{minutes}" if minutes <= 14 * 60 else None
    try:
        check_zone(text)
    except GroundswellError:
        return None
    return text if "/" in text else None


def parse_dates(
    values: pl.Series, order: str | None = None, zone: str = "UTC", zones: pl.Series | None = None
) -> pl.Series:
    """UTC times, null where a value is blank or no date.

    A time without a zone of its own is read in its row's entry of `zones`, or else in `zone`: a name, or minutes east
    of UTC with their sign. `order` comes from `date_order`. Without it, the day is first unless it cannot be.
    """
    if zones is not None:
        dates = pl.Series(values.name, dtype=UTC).extend_constant(None, len(values))
        for name in zones.unique():
            rows = zones.eq_missing(name).arg_true() if name else zones.is_null().arg_true()
            dates = dates.scatter(rows, parse_dates(values.gather(rows), order, as_zone(name) or zone))
        return dates
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        return values.dt.convert_time_zone("UTC").cast(UTC)
    if values.dtype in (pl.Date, pl.Datetime):
        return _read_in(zone, values.cast(pl.Datetime("us")).dt.replace_time_zone("UTC"))
    text = trimmed(values)
    if (unset := text.str.starts_with("0001-")).any():  # What programs write for no date.
        text = text.set(unset.fill_null(False), None)
    dates = _from_machine(text, zone)
    if dates.null_count() == text.null_count():
        return dates
    left = text.filter(dates.is_null()).drop_nulls().unique(maintain_order=True)
    numeric = left.str.contains(_NUMBER)
    numbers, spelled = left.filter(numeric), left.filter(~numeric)
    parsed = _from_numbers(numbers, zone)
    if (named := spelled.str.extract(_NAMED_ZONE)).count():
        parsed = pl.concat([parsed, parse_dates(spelled.str.replace(_NAMED_ZONE, ""), order, zone, named)])
    elif len(spelled):
        parsed = pl.concat([parsed, _from_spelling(spelled, order, zone)])
    return dates.fill_null(text.replace_strict(pl.concat([numbers, spelled]), parsed, default=None, return_dtype=UTC))


def first_date(values: pl.Series) -> list[int]:
    """The position of the first value that is a date, if there is one."""
    rows = values.is_not_null().arg_true()
    samples = (sample for sample in (rows.head(1), rows) if len(sample))
    dated = (sample.filter(parse_dates(values.gather(sample)).is_not_null()) for sample in samples)
    return next((found.head(1).to_list() for found in dated if len(found)), [])


def order_signs(text: pl.Series) -> dict[str, int]:
    """For each sign of the order of day and month, the position of the first value that gives it."""
    rows = (~text.str.contains(f"{_MACHINE_START}|{_NUMBER}")).arg_true()
    if rows.is_empty():
        return {}
    # The time of day says nothing about the order, and without it few values differ.
    rows = rows.filter(text.gather(rows).str.replace(r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?", ":").is_first_distinct())
    numbers = text.gather(rows).str.extract_groups(_THREE_NUMBERS).struct.unnest().with_columns(row=rows)
    firsts = numbers.select(**{name: pl.col("row").filter(sign).first() for name, sign in _SIGNS.items()})
    return {name: row for name, row in firsts.row(0, named=True).items() if row is not None}


def date_order(values: pl.Series, name: str, chosen: str | None) -> str | None:
    """The order of day and month, or None if no value needs one. `name` is the input's, for an error.

    One option serves every file of a run, so a file that shows its own order keeps it.
    """
    if values.dtype.is_temporal() or values.dtype.is_numeric():
        return chosen
    text = as_text(values)
    signs = {sign: text[row] for sign, row in order_signs(text).items()}
    day_first, month_first = signs.get("day first"), signs.get("month first")
    if chosen == "ymd" and "year last" not in signs:
        return chosen
    if bool(day_first) != bool(month_first):
        return "dmy" if day_first else "mdy"
    if chosen in ("dmy", "mdy"):
        return chosen
    if day_first:
        problem = f'"{day_first}" has the day first, but "{month_first}" has the month first'
    elif "unclear" in signs:
        problem = f'"{signs["unclear"]}" could have the day or the month first'
    else:
        return None
    raise GroundswellError(f"{name}: the date {problem}. Set `date_order='dmy'` or `date_order='mdy'`.")


def _read_in(zone: str, dates: pl.Series) -> pl.Series:
    """Times that were taken for UTC, as the clocks of `zone` mean them. Of a repeated hour, the first is taken."""
    if zone == "UTC":
        return dates
    if zone[0] in "+-":
        return dates.dt.offset_by(f"{-int(zone)}m")
    # A time in a skipped hour comes from a clock that has not been put forward, so it keeps the day before's offset.
    day = pl.duration(days=1)
    moment, day_before = (
        clock.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").dt.convert_time_zone("UTC")
        for clock in (pl.first(), pl.first() - day)
    )
    return dates.to_frame().select(moment.fill_null(day_before + day)).to_series()


def _from_machine(text: pl.Series, zone: str) -> pl.Series:
    dates = pl.Series(text.name, dtype=UTC).extend_constant(None, len(text))
    rows = text.str.contains(_MACHINE_START).arg_true()
    for format in _MACHINE_FORMATS:
        if len(rows) and text.gather(rows.head(1)).str.to_datetime(format, strict=False, cache=False).count():
            found = text.gather(rows).str.to_datetime(
                format, time_unit="us", time_zone="UTC", strict=False, cache=False
            )
            found = found if "z" in format.lower() else _read_in(zone, found)
            dates = found if len(rows) == len(text) else dates.scatter(rows, found)
            rows = rows.filter(found.is_null())
    return dates


def _from_numbers(text: pl.Series, zone: str) -> pl.Series:
    """Each kind of number has a range of its own: a year, a spreadsheet's day, 20210403, or time since 1970."""
    digits = pl.first()
    number = digits.str.replace(",", ".").cast(pl.Float64, strict=False)
    serial: pl.Expr = pl.when(number.is_between(1e4, 8e4)).then(((number - _SPREADSHEET_1970) * 86_400).round() * 1e6)
    epoch = pl.coalesce(
        pl.when(number.is_between(1e8 * per_second, 5e9 * per_second)).then(number * (1e6 / per_second))
        for per_second in (1, 1e3, 1e6, 1e9)
    )
    serial, epoch = (micros.round().cast(pl.Int64, strict=False).cast(UTC) for micros in (serial, epoch))
    compact = pl.when(digits.str.contains(r"^(?:1[5-9]|20)\d\d$")).then(digits + "0101").otherwise(digits)
    compact = pl.when(compact.str.contains(r"^(?:1[5-9]|20)\d{6}(?:\d{4}|\d{6})?$")).then(compact.str.pad_end(14, "0"))
    compact = compact.str.to_datetime("%Y%m%d%H%M%S", time_unit="us", time_zone="UTC", strict=False)
    clocks, moments = text.to_frame().select(clock=compact.fill_null(serial), moment=epoch)
    return _read_in(zone, clocks).fill_null(moments).alias(text.name)


def _spelled_parts(text: pl.Series) -> pl.DataFrame:
    lower = pl.col("text").str.normalize("NFD").str.replace_all("[\u0300-\u036f]", "").str.normalize("NFC")
    lower = lower.str.to_lowercase().str.replace(r"^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)", "$1-$2-$3 $4:$5:")
    lower = lower.str.replace(r"(\d)t(\d)", "$1 $2").str.replace(r" (\d\d?) ?([ap]m)\b", " $1:00 $2")
    lower = lower.str.replace(r"(\d{4},? \d\d?)\.(\d\d)$", "$1:$2").str.replace_all("[年月日년월일]", " ")
    day = lower.str.replace(_CLOCK, " ").str.replace_all(_FILLER, " ").str.replace(r"(\d)(?:st|nd|rd|th)\b", "$1")
    return text.to_frame("text").with_columns(
        day.str.extract_groups(_PARTS).struct.unnest(), lower.str.extract_groups(_CLOCK).struct.unnest()
    )


def _from_spelling(text: pl.Series, order: str | None, zone: str) -> pl.Series:
    parts, (a, b, c) = _spelled_parts(text), (_A, _B, _C)
    month_a, month_b = (pl.col(part).replace_strict(_MONTH_NUMBERS, default=None) for part in "ab")
    layouts = [
        (_ALL_NUMBERS & (b > 12) & (order is None), (c, a, b)),
        (_ALL_NUMBERS, {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}[order or "dmy"]),
        (a >= 1000, (a, pl.coalesce(b, month_b), c.fill_null(1))),
        (c.is_null() & (b >= 1000), (b, pl.coalesce(a, month_a), pl.lit(1))),
        (month_a.is_not_null(), (c, month_a, b)),
        (month_b.is_not_null(), (c, month_b, a)),
    ]
    year, month, day = (pl.coalesce(pl.when(fits).then(ymd[part]) for fits, ymd in layouts) for part in range(3))
    year = pl.when(year < 69).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    iso = pl.when(year.is_between(1000, 9999)).then(pl.format("{}-{}-{}", year, month, day))
    midnight = iso.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int64) * _DAY
    dates = parts.select((midnight + _micros_into_day()).cast(UTC)).to_series()
    return _read_in(zone, dates).zip_with(parts["zone"].is_null() & parts["sign"].is_null(), dates)


def _micros_into_day() -> pl.Expr:
    hour, minute, second, hours, minutes = (
        pl.col(part).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
        for part in ("hour", "minute", "second", "hours", "minutes")
    )
    hour = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "p"))
    offset = pl.when(pl.col("sign") == "-").then(-1).otherwise(1) * (hours * 60 + minutes)
    offset += pl.col("zone").replace_strict(list(_ZONE_HOURS), list(map(float, _ZONE_HOURS.values())), default=0) * 60
    seconds = pl.when((hour <= 24) & (minute < 60) & (second < 61)).then((hour * 60 + minute - offset) * 60 + second)
    return (seconds * 1e6).round().cast(pl.Int64)
