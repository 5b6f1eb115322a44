// A table that sorts and searches.

const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const collator = new Intl.Collator("en", { numeric: true });
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function tableView(settings, controls, allRows) {
  const columns = settings.headings.map(({ name, style }, place) => {
    const key = `cell${place}`;
    const numeric = !["text", "link"].includes(style);
    const values = allRows.map((row) => row[key]);
    const longest = most(values.map((value) => value?.length ?? 0));
    const look = numeric ? "number" : longest <= 22 ? "short" : longest > 45 ? "long" : "";
    return { name, style, key, numeric, look, write: columnWriter(style, numeric ? values : []) };
  });
  // A row opens from its first text, or else from its first cell.
  const lead = columns.find((column) => column.style === "text") ?? columns[0];
  lead.look += " lead";
  let rows = [], shown = FIRST_ROWS, sorted = null, sign = 1;

  function matching() {
    const words = folded(search.value).split(/\s+/).filter(Boolean);
    const searchable = (row) => (row.searchable ??= folded(columns.map(({ key, write }) => write(row[key])).join("\n")));
    const found = rows.filter((row) => words.every((word) => searchable(row).includes(word)));
    if (!sorted) return found;
    const compare = sorted.numeric ? (a, b) => a - b : collator.compare;
    return found.sort(({ [sorted.key]: a }, { [sorted.key]: b }) =>
      a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b));
  }

  function tableRow(row) {
    const name = lead.write(row[lead.key]) || "(none)";
    const cells = columns.map((column) => {
      const text = column.write(row[column.key]);
      const opener = row.total > 0 && column === lead && html("button", { type: "button" }, name);
      return html("td", { class: column.look, "data-heading": column.name },
        opener || (column.style === "link" && link(text)) || text || null);
    });
    const click = (event) => {
      const isSelecting = !event.target.closest("button") && getSelection().toString();
      if (row.total && !event.target.closest("a") && !isSelecting) openEvidence(name, [row.note], row);
    };
    return html("tr", { class: row.total > 0 && "opens", click }, cells);
  }

  function refresh(count = FIRST_ROWS) {
    const found = matching();
    shown = Math.min(count, found.length);
    body.replaceChildren(...found.slice(0, shown).map(tableRow));
    const all = `${whole(found.length)} ${search.value ? "matching " : ""}${found.length === 1 ? "row" : "rows"}`;
    status.textContent = shown < found.length ? `${whole(shown)} of ${all} shown` : all;
    more.hidden = shown === found.length;
    fit();
  }

  function fit() {
    table.classList.remove("cards");
    table.classList.toggle("cards", table.offsetWidth > table.parentNode.clientWidth + 1);
  }

  function sortBy(column, heading) {
    sign = sorted === column ? -sign : column.numeric ? -1 : 1;
    sorted = column;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    refresh(shown);
  }

  const search = html("input", {
    type: "search", placeholder: "Search", "aria-label": `Search ${settings.title}`, input: () => refresh(),
  });
  const headings = columns.map((column, place) => html("th", { scope: "col", class: column.numeric && "number" },
    html("button", { type: "button", click: () => sortBy(column, headings[place]) }, column.name)));
  const body = html("tbody");
  const table = html("table", { "aria-label": settings.title }, html("thead", {}, html("tr", {}, headings)), body);
  const status = html("span", { role: "status" });
  const hint = allRows.some((row) => row.total) && html("span", { class: "hint" }, `Click a row to read its ${noun}.`);
  const more = action("Show more", () => refresh(shown + MORE_ROWS));
  addEventListener("resize", fit);
  if (allRows.length > 5) controls.append(search);
  return {
    nodes: [html("div", { class: "scroll" }, table), html("div", { class: "under" }, status, hint, more)],
    show(picked) {
      rows = picked;
      refresh();
    },
  };
}
