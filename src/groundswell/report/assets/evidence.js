// The panel that shows the texts behind a mark.

const { noun, details, kinds } = report.texts.about;
const dialog = document.getElementById("evidence");
const kindColours = coloursFor(kinds);
const UNDERLINES = ["solid", "dashed", "double", "dotted", "wavy"];

const counted = (total) => `${whole(total)} ${total === 1 ? noun.replace(/s$/, "") : noun}`;

function marked(text, kindNumbers, sought) {
  const names = kindNumbers.map((kind) => kinds[kind]);
  const mark = html("mark", { class: sought && "sought", title: names.join(", ") || null }, text);
  if (names.length) {
    const colour = kindColours.get(names.at(-1));
    if (!sought) mark.style.background = `${colour}2b`;
    mark.style.textDecorationLine = "underline";
    mark.style.textDecorationColor = colour;
    mark.style.textDecorationStyle = UNDERLINES[kindNumbers.at(-1) % UNDERLINES.length];
  }
  return mark;
}

function occurrences(text, words) {
  return words.filter(Boolean).flatMap((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    const found = text.matchAll(new RegExp(`(?<![\\p{L}\\p{N}])${literal}`, "giu"));
    return [...found].map((match) => [match.index, match.index + match[0].length, null]);
  });
}

/** The text as nodes, cut wherever a highlight starts or ends, since highlights may overlap. */
function highlighted(text, spans, words) {
  // Spans count characters; JavaScript counts an emoji as two.
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  const offset = (place) => offsets[place] ?? text.length;
  const ranges = [...spans.map(([start, end, kind]) => [offset(start), offset(end), kind]), ...occurrences(text, words)];
  const cuts = distinct([0, text.length, ...ranges.flatMap(([start, end]) => [start, end])]).sort((a, b) => a - b);
  return cuts.slice(1).map((end, place) => {
    const piece = text.slice(cuts[place], end);
    const over = distinct(ranges.filter((range) => range[0] < end && range[1] >= end).map((range) => range[2]));
    return over.length ? marked(piece, over.filter((kind) => kind !== null), over.includes(null)) : piece;
  });
}

function textItem([text, title, date, address, spans, ...values], words) {
  const spansIn = (field) => (spans ?? []).filter((span) => span[3] === field);
  const detail = (value, place) => {
    if (value === null || value === "") return null;
    const written = typeof value === "number" && !Number.isInteger(value) ? value.toFixed(2) : value;
    return html("span", {}, `${details[place]}: ${written}`);
  };
  return html("li", {},
    title ? html("h3", { dir: "auto" }, highlighted(title, spansIn(1), words)) : null,
    text ? html("p", { class: "text", dir: "auto" }, highlighted(text, spansIn(0), words)) : null,
    html("p", { class: "about" }, date && html("span", {}, date), values.map(detail), link(address)));
}

/** Open the texts of `row` under a heading, after some lines about it. */
function openEvidence(heading, lines, row) {
  const texts = row.evidence.map((slot) => report.texts.rows[slot]);
  const used = distinct(texts.flatMap((text) => (text[4] ?? []).map((span) => span[2]))).sort((a, b) => a - b);
  const count = texts.length < row.total ? `${whole(texts.length)} of ${counted(row.total)} shown` : counted(row.total);
  dialog.replaceChildren(html("div", { class: "panel" },
    html("div", { class: "panel-head" },
      html("div", {}, html("h2", { id: "evidence-title" }, heading), html("p", { class: "caption count" }, count)),
      action("Close", () => dialog.close())),
    lines.filter(Boolean).map((line) => html("p", {}, line)),
    used.length > 0 && html("p", { class: "key" }, "Marked:", used.map((kind) => marked(kinds[kind], [kind], false))),
    !texts.length && html("p", {}, `These ${noun} did not fit in this file. They are in the tables saved with it.`),
    html("ol", {}, texts.map((text) => textItem(text, row.highlight ?? [])))));
  dialog.showModal();
  dialog.scrollTop = 0;
}

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
