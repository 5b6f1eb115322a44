// Stacked bars, or lines with bands, along a calendar axis.

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const MONTH = 30.44 * DAY;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const YEAR_STEPS = [1, 2, 5, 10, 20, 50, 100, 500, 1000];

function multiples(step, low, high, origin = 0) {
  const first = Math.ceil((low - origin) / step);
  const length = Math.max(0, Math.floor((high - origin) / step) - first + 1);
  return Array.from({ length }, (_, place) => origin + (first + place) * step);
}

/** At most about `count` ticks, each [time, text], on round dates no finer than the unit. */
function timeTicks(low, high, unit, count) {
  if (unit === "year") {
    const step = YEAR_STEPS.find((years) => years >= (high - low) / (1.5 * count)) ?? high - low;
    return multiples(step, low, high).map((year) => [year, `${year}`]);
  }
  const rough = (high - low) / count;
  const lengths = { hour: [1, 3, 6, 12, 24, 48, 168, 336], day: [24, 48, 72, 168, 336], month: [], quarter: [] }[unit];
  const hours = lengths.find((length) => length * HOUR >= rough);
  if (hours) {
    const monday = 4 * DAY;
    return multiples(hours * HOUR, low, high, monday).map((time, place) => {
      const date = new Date(time);
      if (place && date.getUTCHours()) return [time, date.toISOString().slice(11, 16)];
      const suffix = date.getUTCHours() ? `, ${date.toISOString().slice(11, 16)}` : place ? "" : ` ${date.getUTCFullYear()}`;
      return [time, `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}${suffix}`];
    });
  }
  const step = [1, 2, 3, 6, ...YEAR_STEPS.map((years) => 12 * years)].find((months) => months * MONTH >= rough) ?? 1e5;
  const monthOf = (time) => 12 * new Date(time).getUTCFullYear() + new Date(time).getUTCMonth();
  return multiples(step, monthOf(low - 1) + 1, monthOf(high)).map((months) => {
    const [year, month] = [Math.floor(months / 12), months % 12];
    return [new Date(0).setUTCFullYear(year, month), step < 12 ? `${MONTHS[month]} ${year}` : `${year}`];
  });
}

function drawTimeline(plot) {
  const { rows, settings } = plot;
  const asLines = settings.style === "lines";
  const stacks = asLines ? [] : plot.stacked((row) => row.period);
  const values = asLines ? rows.flatMap((row) => [row.value, row.low, row.high]) : stacks.map((part) => part.to);
  plot.legend(asLines);
  const y = plot.valueAxis(values, plot.width < 500 ? 190 : 250, rows.some((row) => row.mark) ? 30 : 0);

  const periods = distinct(rows.map((row) => row.period)).sort((a, b) => a - b);
  const [first, last] = [periods[0], periods.at(-1)];
  const gap = least(periods.slice(1).map((period, place) => period - periods[place]));
  const step = Math.min(gap, { year: 1, quarter: 3 * MONTH, month: MONTH, day: 7 * DAY, hour: HOUR }[settings.unit]);
  const x = linear(first - step / 2, last + step / 2, plot.left + 2, plot.width - 2);
  const slot = x(first + step) - x(first);

  if (asLines) drawLines(plot, x, y, slot);
  else drawColumns(plot, stacks, x, y, slot);
  drawFlags(plot);
  const ticks = timeTicks(first, last, settings.unit, Math.max(2, (plot.width - plot.left) / 85));
  const named = periods.length > 1 && ticks.length ? ticks : [[rows[0].period, rows[0].label]];
  plot.bottomAxis(named.map(([time, text]) => [x(time), text]));
  plot.distance = (dx, dy) => 1000 * dx + dy; // The period under the pointer first, then the series.
}

function drawColumns(plot, stacks, x, y, slot) {
  const width = Math.min(64, slot > 4 ? 0.84 * slot : Math.max(1.2, slot));
  plot.targets = stacks.filter(({ row }) => row.value || row.mark).map(({ row, level, from, to }) => ({
    row, heading: row.label, column: row.period, line: -level,
    x: x(row.period) - width / 2, y: Math.min(y(from), y(to)), width, height: Math.abs(y(to) - y(from)),
  }));
  plot.fillTargets();
}

function drawLines(plot, x, y, slot) {
  const lines = [...groupBy(plot.rows, (row) => row.series)].map(([name, rows]) => {
    const runs = [[]];
    for (const row of rows.sort((a, b) => a.period - b.period)) row.value === null ? runs.push([]) : runs.at(-1).push(row);
    return { colour: plot.colours.get(name), runs: runs.filter((run) => run.length) };
  });
  const along = (rows, field) => rows.map((row) => [x(row.period), y(row[field] ?? row.value)]);
  for (const { colour, runs } of lines) {
    const band = (run) => {
      if (run.length > 1) return `${polyline([...along(run, "high"), ...along(run, "low").reverse()])}z`;
      const [[middle, top], [, bottom]] = [...along(run, "high"), ...along(run, "low")];
      return rectangle(middle - 2, top, 4, bottom - top);
    };
    plot.path(runs.map(band).join(""), { fill: colour, "fill-opacity": 0.16 });
  }
  lines.forEach(({ colour, runs }, kind) => {
    const dashes = kind >= Object.keys(PALETTE).length && "5 3";
    const stroke = { stroke: colour, "stroke-width": slot < 3 ? 1.2 : 2, "stroke-linejoin": "round", "stroke-dasharray": dashes };
    plot.path(runs.map((run) => polyline(along(run, "value"))).join(""), { fill: "none", ...stroke });
    const every = Math.ceil(14 / slot) > 1 ? Math.ceil(70 / slot) : 1;
    const dotted = runs.flatMap((run) => run.filter((_, place) => place % every === 0));
    plot.path(along(dotted, "value").map((point) => symbol(kind, ...point, 3)).join(""), { fill: colour });
    for (const row of runs.flat()) {
      const point = { x: x(row.period), y: y(row.value), width: 0, height: 0 };
      plot.targets.push({ row, heading: row.label, column: row.period, line: point.y + kind / 1000, ...point });
    }
  });
}

function drawFlags(plot) {
  const flagged = plot.targets.filter((target) => target.row.mark).sort((a, b) => a.y - b.y);
  // Where labels crowd, the highest points keep theirs. The others have a tooltip.
  const shown = flagged.map(({ row, x, y, width }) => {
    const [middle, text] = [x + width / 2, shortened(row.mark, Math.min(280, 0.8 * plot.width))];
    const left = Math.max(0, Math.min(middle - textWidth(text) / 2, plot.width - textWidth(text) - 1));
    return { middle, y, labelled: plot.label(text, [[left, plot.top - 14], [left, plot.top - 30]]) };
  });
  for (const { middle, y, labelled } of shown) {
    if (labelled) plot.rule([[middle, plot.top - 6], [middle, y]], INK, { "stroke-dasharray": "2 3" });
    plot.path(symbol(3, middle, y, 4), { fill: "#fff", stroke: INK, "stroke-width": 1.5 });
  }
}
