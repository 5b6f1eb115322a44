// Ranked bars, the heat map and the scatter plot.

const styleOf = (settings, values) => (settings.percent ? "percent" : values.every(Number.isInteger) ? "count" : "decimal");

function drawBars(plot) {
  if (plot.series.length > 1) plot.legend(false);
  const parts = plot.stacked((row) => row.label);
  const labels = distinct(parts.map(({ row }) => row.label));
  const lines = places(labels);
  // On a phone a label goes above its bar, where it has the whole width.
  const narrow = plot.width < 500;
  const pitch = narrow ? 38 : 26;
  const left = narrow ? 2 : Math.min(0.38 * plot.width, most(labels.map((label) => textWidth(label ?? ""))) + 14);
  const reach = [0, ...parts.flatMap(({ row, to }) => [to, row.low ?? 0, row.high ?? 0])];
  const write = columnWriter(styleOf(plot.settings, parts.map(({ row }) => row.value)), reach);
  const room = most(reach.map((value) => textWidth(write(value)))) + 12;
  const x = linear(least(reach), most(reach), left + (least(reach) < 0 ? room : 0), plot.width - room);
  const middle = (label) => plot.top + (lines.get(label) + 1) * pitch - 13;

  plot.targets = parts.map(({ row, level, from, to }) => ({
    row, heading: row.label, column: level, line: lines.get(row.label),
    x: Math.min(x(from), x(to)), y: middle(row.label) - 8, width: Math.abs(x(to) - x(from)), height: 16,
  }));
  // Pale bars let an interval's line show through them.
  plot.fillTargets(plot.rows.some((row) => row.low != null) ? 0.45 : 1);
  for (const [label, stack] of groupBy(parts, ({ row }) => row.label)) {
    const y = middle(label);
    if (narrow) plot.text(shortened(label ?? "", plot.width), 2, y - 17, "start", { fill: INK });
    else plot.text(shortened(label ?? "", left - 10), left - 8, y, "end", { fill: INK });
    for (const { row, from, to } of stack.length > 1 ? stack : []) {
      const text = plot.settings.percent ? `${Math.round(100 * row.value)}%` : write(row.value);
      const fill = plot.colours.get(row.series) === PALETTE.blue ? "#fff" : "#000";
      if (textWidth(text) + 6 < Math.abs(x(to) - x(from))) plot.text(text, x((from + to) / 2), y, "middle", { fill });
    }
    const ranged = stack.map(({ row }) => row).filter((row) => row.low != null && row.high != null);
    for (const { low, high } of ranged) {
      plot.path(`M${x(low)},${y - 4}v8m0,-4H${x(high)}m0,-4v8`, { stroke: INK, fill: "none" });
    }
    const total = stack.reduce((sum, { row }) => sum + row.value, 0);
    const ends = stack.map((part) => x(part.to));
    if (plot.settings.percent && stack.length > 1 && Math.abs(total - 1) < 0.001) continue; // "100%" says nothing.
    // At the end of an interval's line, a number would be taken for its upper bound.
    if (ranged.length) plot.text(write(total), plot.width, y, "end");
    else if (total < 0) plot.text(write(total), least(ends) - 6, y, "end");
    else plot.text(write(total), most(ends) + 6, y);
  }
  plot.bottom = plot.top + labels.length * pitch;
  if (!narrow) plot.rule([[x(0), plot.top], [x(0), plot.bottom]], SOFT);
  const title = plot.settings.value_label;
  if (title) plot.text(shortened(title, plot.width - left), left, plot.bottom + 14);
  plot.height = plot.bottom + (title ? 26 : 4);
  plot.distance = (dx, dy) => dx + 1000 * dy;
}

/** White to blue as `share` goes to 1, and to red as it goes to -1. Lightness alone tells the size. */
function shade(share) {
  const full = share < 0 ? [150, 55, 0] : [4, 68, 120];
  const strength = 0.05 + 0.95 * Math.abs(share) ** 0.75;
  return `rgb(${full.map((part) => Math.round(255 + (part - 255) * strength))})`;
}

function drawMatrix(plot) {
  const { rows, settings } = plot;
  let [down, across] = ["row", "column"].map((side) => distinct(rows.map((row) => row[side] ?? "")));
  // Where both sides name the same things, one order for both keeps the diagonal straight.
  const both = distinct([...down, ...across]);
  if (both.length < 0.8 * (down.length + across.length)) down = across = both;
  const [lines, columns] = [places(down), places(across)];

  const left = Math.min(0.36 * plot.width, Math.max(most(down.map(textWidth)), textWidth(settings.row_label)) + 14);
  const longest = Math.min(plot.width < 500 ? 130 : 220, most(across.map(textWidth)));
  const upright = (longest + 10) * across.length < plot.width - left;
  const angle = upright ? 0 : plot.width < 500 ? 90 : 45;
  const overhang = angle === 45 ? 0.71 * longest : 2;
  const width = Math.max(18, Math.min(upright ? longest + 60 : 72, (plot.width - left - overhang) / across.length));
  const height = Math.min(width, 34);
  const top = plot.top + (settings.column_label ? 20 : 0) + 20 + longest * Math.sin((angle * Math.PI) / 180);
  plot.width = Math.max(plot.width, Math.round(left + width * across.length + overhang));

  plot.text(settings.column_label, left, plot.top + 6, "start", { "font-weight": 600 });
  plot.text(shortened(settings.row_label, left - 10), left - 8, top - 12, "end", { "font-weight": 600 });
  down.forEach((name, line) => {
    plot.text(shortened(name, left - 10), left - 8, top + (line + 0.5) * height, "end", { fill: INK });
  });
  across.forEach((name, column) => {
    const [x, y] = [left + (column + 0.5) * width, top - 10];
    const transform = !upright && `rotate(${-angle} ${tidy(x)} ${tidy(y)})`;
    plot.text(shortened(name, longest), x, y, upright ? "middle" : "start", { fill: INK, transform });
  });
  plot.bottom = top + down.length * height;
  const grid = [
    ...multiples(1, 0, down.length).map((line) => `M${left},${top + line * height}h${width * across.length}`),
    ...multiples(1, 0, across.length).map((column) => `M${left + column * width},${top}V${plot.bottom}`),
  ];
  plot.path(grid.join(""), { stroke: GRID });

  const known = rows.filter((row) => row.value !== null);
  const largest = most(known.map((row) => Math.abs(row.value))) || 1;
  const values = known.map((row) => row.value);
  const brief = columnWriter(styleOf(settings, values), values);
  const isWritten = (row) => /^[^<]*[1-9]/.test(brief(row.value)); // Not zero, nor too small for these decimals.
  const valuesFit = known.filter(isWritten).every((row) => textWidth(brief(row.value)) < width - 4);
  for (const row of known) {
    const [column, line] = [columns.get(row.column ?? ""), lines.get(row.row ?? "")];
    const [x, y, share] = [left + column * width, top + line * height, row.value / largest];
    plot.path(rectangle(x + 0.5, y + 0.5, width - 1, height - 1), { fill: shade(share) });
    const ink = Math.abs(share) > 0.62 ? "#fff" : "#000";
    if (valuesFit && isWritten(row)) plot.text(brief(row.value), x + width / 2, y + height / 2, "middle", { fill: ink });
    plot.targets.push({ row, heading: `${row.row} → ${row.column}`, column, line, x, y, width, height });
  }
  drawShadeKey(plot, left, known.some((row) => row.value < 0) ? -1 : 0, largest);
  plot.distance = (dx, dy) => (dx || dy ? Infinity : 0);
}

function drawShadeKey(plot, left, lowest, largest) {
  const y = plot.bottom + 14;
  for (let step = 0; step < 20; step++) {
    plot.path(rectangle(left + 7 * step, y, 7.5, 10), { fill: shade(lowest + ((1 - lowest) * step) / 19) });
  }
  plot.text(plot.format(lowest * largest), left, y + 21);
  plot.text(plot.format(largest), left + 140, y + 21, "end");
  plot.text(shortened(plot.settings.value_label, left - 10), left - 8, y + 5, "end");
  plot.height = y + 32;
}

function drawScatter(plot) {
  const { settings } = plot;
  const rows = plot.rows.filter((row) => row.x !== null && row.value !== null);
  const [xs, ys] = [rows.map((row) => row.x), rows.map((row) => row.value)];
  // Points that huddle far from zero get the whole chart, so that their labels fit.
  const origin = (values) => (values.length && least(values) > 0.4 * most(values) ? 0.9 * least(values) : 0);
  plot.legend(true);
  const y = plot.valueAxis(ys, plot.width < 500 ? 260 : 340, 6, origin(ys));
  const ticks = roundTicks(xs, Math.max(2, plot.width / 110), settings.percent, origin(xs));
  const x = linear(ticks[0], ticks.at(-1), plot.left + 6, plot.width - 10);
  plot.bottomAxis(ticks.map((tick) => [x(tick), plot.format(tick)]), settings.x_label);
  if (settings.diagonal) {
    const ends = [Math.max(ticks[0], plot.ticks[0]), Math.min(ticks.at(-1), plot.ticks.at(-1))];
    if (ends[0] < ends[1]) plot.rule(ends.map((end) => [x(end), y(end)]), SOFT, { "stroke-dasharray": "4 4" });
  }
  plot.targets = rows.map((row, place) => ({
    row, heading: row.label, also: `${settings.x_label || "x"}: ${plot.format(row.x)}`,
    column: x(row.x) + place / 1e6, line: y(row.value), x: x(row.x), y: y(row.value), width: 0, height: 0,
  }));
  for (const [name, points] of groupBy(plot.targets, (target) => target.row.series)) {
    const dots = points.map((point) => symbol(plot.series.indexOf(name), point.x, point.y, 5));
    plot.path(dots.join(""), { fill: plot.colours.get(name), "fill-opacity": 0.85, stroke: "#fff" });
  }
  plot.taken = plot.targets.map((point) => ({ x: point.x - 3, y: point.y, width: 6, reach: 9 }));
  for (const point of plot.targets.slice(0, 60)) {
    const text = shortened(point.heading ?? "", Math.min(320, plot.width / 2));
    const width = textWidth(text);
    const spots = [[9, 0], [-9 - width, 0], [-width / 2, -15], [6, -13], [-6 - width, -13], [-width / 2, 15]];
    const inside = spots.map(([dx, dy]) => [point.x + dx, point.y + dy]).filter(([left]) => left > plot.left);
    plot.label(text, inside.filter(([, middle]) => middle < plot.bottom + 1));
  }
  plot.distance = (dx, dy) => (Math.hypot(dx, dy) < 40 ? Math.hypot(dx, dy) : Infinity);
}
