// Elements, numbers and colours. Users' text only ever enters the page through text nodes and attribute values.

const report = JSON.parse(document.getElementById("data").textContent);

const INK = "#1b2733";
const SOFT = "#566573";
const GRID = "#e6eaee";
// Okabe and Ito's palette, with a darker yellow so that lines show on white.
const PALETTE = {
  blue: "#0072b2", orange: "#e69f00", green: "#009e73", purple: "#cc79a7",
  sky: "#56b4e9", red: "#d55e00", yellow: "#c9b800", grey: "#a3acb5",
};

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child != null && child !== false) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const action = (label, click) => html("button", { type: "button", class: "action", click }, label);

function link(address) {
  const url = /^https?:\/\/\S+$/i.test(address) && URL.canParse(address) && new URL(address);
  return url ? html("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, url.hostname) : null;
}

const distinct = (values) => [...new Set(values)];
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const places = (values) => new Map(values.map((value, place) => [value, place]));

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

function minBy(items, cost) {
  let best, lowest = Infinity;
  for (const item of items) if (cost(item) < lowest) [best, lowest] = [item, cost(item)];
  return best;
}

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const whole = formatter({ maximumFractionDigits: 0 });
const threeDigits = formatter({ maximumSignificantDigits: 3 });
const number = (value) => (Math.abs(value) >= 100 ? whole(value) : threeDigits(value));
const percent = (share) => `${Math.abs(share) >= 0.01 ? +(100 * share).toFixed(1) : +(100 * share).toPrecision(2)}%`;

/** How to write a column's values. Numbers in one column get the same decimals, so that they line up. */
function columnWriter(style, values) {
  const largest = most(values.map((value) => Math.abs(value))) * (style === "percent" ? 100 : 1);
  const areTenths = style === "decimal" && values.every((value) => value === null || +value.toFixed(1) === value);
  const wanted = largest > 0 ? Math.max(0, Math.min(areTenths ? 1 : 8, 2 - Math.floor(Math.log10(largest)))) : 0;
  const decimals = style === "percent" ? Math.max(1, wanted - 1) : largest >= 0.1 ? Math.min(2, wanted) : wanted;
  const fixed = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const write = { count: whole, decimal: formatter(fixed), percent: formatter({ style: "percent", ...fixed }) }[style] ?? String;
  const smallest = 10 ** -(style === "percent" ? decimals + 2 : decimals);
  const isTiny = (value) => typeof value === "number" && !Number.isInteger(value) && value > 0 && value < smallest / 2;
  return (value) => (value === null ? "" : isTiny(value) ? `<${write(smallest)}` : write(value));
}

/** A colour for each name: the page's own choice, or else the next one that is free. */
function coloursFor(names) {
  const chosen = (name) => (Object.hasOwn(report.colours, name) ? PALETTE[report.colours[name]] : null);
  const taken = names.map(chosen);
  const free = Object.values(PALETTE).filter((colour) => !taken.includes(colour));
  let next = 0;
  return new Map(names.map((name) => [name, chosen(name) ?? free[next++ % free.length] ?? SOFT]));
}
