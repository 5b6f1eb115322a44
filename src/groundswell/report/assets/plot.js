// What all charts share: labels, scales, axes and the legend. Styles are attributes, so a saved chart keeps them.

const FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif";
const FONT_SIZE = 12.5;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT_SIZE}px ${FONT}`;

const textWidth = (text) => ruler.measureText(text).width;
const tidy = (value) => +value.toFixed(2);
const rectangle = (x, y, width, height) => `M${tidy(x)},${tidy(y)}h${tidy(width)}v${tidy(height)}h${tidy(-width)}z`;
const polyline = (points) => `M${points.map((point) => point.map(tidy)).join("L")}`;

function shortened(text, room) {
  if (textWidth(text) <= room) return text;
  const characters = [...text].slice(0, Math.max(1, room / 3));
  while (characters.length > 1 && textWidth(`${characters.join("")}…`) > room) characters.pop();
  return `${characters.join("").trimEnd()}…`;
}

/** Series differ in shape as well as colour. */
function symbol(kind, x, y, r) {
  const corners = (...points) => `${polyline(points.map(([dx, dy]) => [x + dx * r, y + dy * r]))}z`;
  if (kind % 4 === 1) return rectangle(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r);
  if (kind % 4 === 2) return corners([0, -1.25], [1.15, 0.9], [-1.15, 0.9]);
  if (kind % 4 === 3) return corners([0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]);
  return `M${tidy(x - r)},${tidy(y)}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
}

const linear = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);

/** Round values that cover `origin` and all of `values`, in about `count` steps. */
function roundTicks(values, count, areShares, origin = 0) {
  const known = values.filter((value) => value != null);
  // Shares that were rounded may add up to a hair over 1.
  const [low, high] = [Math.min(origin, least(known)) * 0.9999, Math.max(origin, most(known)) * 0.9999];
  const rough = Math.max((high - low || 1) / count, !areShares && known.every(Number.isInteger) ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(low / step);
  const steps = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: steps + 1 }, (_, place) => +((first + place) * step).toPrecision(12));
}

/**
 * A chart being drawn. A drawer adds shapes, sets `height`, and lists a target for each row: a box to point at, a
 * `column` and `line` for the arrow keys, and a heading.
 */
class Plot {
  constructor(settings, rows, width) {
    Object.assign(this, { settings, rows, width, height: 0, top: 4, targets: [], taken: [] });
    this.node = svg("svg", { "font-family": FONT, "font-size": FONT_SIZE });
    this.series = distinct(rows.map((row) => row.series));
    this.colours = coloursFor(this.series);
    this.format = settings.percent ? percent : number;
  }

  finish() {
    const [width, height] = [this.width, Math.ceil(this.height)];
    fill(this.node, { width, height, viewBox: `0 0 ${width} ${height}` }, []);
  }

  path(d, attributes) {
    if (d) this.node.append(svg("path", { d, ...attributes }));
  }

  rule(points, stroke, attributes) {
    this.path(polyline(points), { stroke, fill: "none", ...attributes });
  }

  text(content, x, y, anchor = "start", attributes = {}) {
    const printable = content.replace(/[\p{Cc}\ufffe\uffff]/gu, " "); // An SVG file cannot hold these.
    const place = { x: tidy(x), y: tidy(y), dy: "0.35em", "text-anchor": anchor };
    this.node.append(svg("text", { ...place, fill: SOFT, ...attributes }, printable));
  }

  /** Write a label at the first of `spots` (left edge, middle) where it covers no other, if there is one. */
  label(content, spots) {
    const width = textWidth(content);
    const isClear = ([x, y]) => x >= 0 && x + width <= this.width
      && this.taken.every((box) => x > box.x + box.width + 4 || x + width + 4 < box.x || Math.abs(y - box.y) > box.reach);
    const [x, y] = spots.find(isClear) ?? [];
    if (x === undefined) return false;
    this.taken.push({ x, y, width, reach: 14 });
    this.text(content, x, y, "start", { fill: INK, stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" });
    return true;
  }

  legend(withSymbols) {
    const named = this.series.filter((name) => name != null);
    let x = 0;
    for (const name of named) {
      const label = shortened(name, Math.min(260, this.width - 20));
      if (x && x + 16 + textWidth(label) > this.width) [x, this.top] = [0, this.top + 20];
      const kind = withSymbols ? this.series.indexOf(name) : 1;
      this.path(symbol(kind, x + 6, this.top + 8, withSymbols ? 4.5 : 6), { fill: this.colours.get(name) });
      this.text(label, x + 17, this.top + 8, "start", { fill: INK });
      x += 34 + textWidth(label);
    }
    if (named.length) this.top += 26;
  }

  /** Draw the upright axis with its grid, set `ticks`, `left` and `bottom`, and return its scale. */
  valueAxis(values, height, headroom = 0, origin = 0) {
    if (this.settings.value_label) {
      this.text(shortened(this.settings.value_label, this.width), 0, this.top + 6);
      this.top += 22;
    }
    this.top += 8 + headroom;
    const ticks = (this.ticks = roundTicks(values, 6, this.settings.percent, origin));
    this.left = most(ticks.map((tick) => textWidth(this.format(tick)))) + 10;
    this.bottom = this.top + height;
    const y = linear(ticks[0], ticks.at(-1), this.bottom, this.top);
    for (const tick of ticks) {
      this.rule([[this.left, y(tick)], [this.width, y(tick)]], tick ? GRID : SOFT);
      this.text(this.format(tick), this.left - 8, y(tick), "end");
    }
    return y;
  }

  /** Write ticks, each [x, text], under the chart. */
  bottomAxis(ticks, title) {
    for (const [x, text] of ticks) {
      const half = textWidth(text) / 2;
      this.rule([[x, this.bottom], [x, this.bottom + 4]], SOFT);
      this.text(text, Math.max(half, Math.min(x, this.width - half)), this.bottom + 15, "middle");
    }
    if (title) this.text(shortened(title, this.width), this.width, this.bottom + 35, "end");
    this.height = this.bottom + (title ? 46 : 26);
  }

  /** Each row with the values at which its part of a stack starts and ends. */
  stacked(key) {
    const order = places(this.series);
    const known = this.rows.filter((row) => row.value !== null);
    return [...groupBy(known, key).values()].flatMap((stack) => {
      const ends = { true: 0, false: 0 };
      return stack.sort((a, b) => order.get(a.series) - order.get(b.series)).map((row, level) => {
        const side = row.value < 0;
        return { row, level, from: ends[side], to: (ends[side] += row.value) };
      });
    });
  }

  /** Fill the targets' boxes, with one path a series: thousands of elements would be slow. */
  fillTargets(opacity = 1) {
    for (const [name, boxes] of groupBy(this.targets, (target) => target.row.series)) {
      const outline = boxes.map((box) => rectangle(box.x, box.y, box.width, box.height)).join("");
      this.path(outline, { fill: this.colours.get(name), "fill-opacity": opacity });
    }
  }
}
