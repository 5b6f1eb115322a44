// Fill each block of the page from the data.

const DRAWERS = { timeline: drawTimeline, bars: drawBars, matrix: drawMatrix, scatter: drawScatter };
const PRINT_WIDTH = 700;
const PICKS_WITHOUT_SEARCH = 12;

function chartView(settings, controls, allRows) {
  const frame = html("div", { class: "chart" });
  let rows, plot, drawnWidth;

  function draw(width = frame.clientWidth) {
    drawnWidth = width;
    plot = new Plot(settings, rows, Math.max(width, 240));
    if (rows.some((row) => row.value !== null)) DRAWERS[settings.kind](plot);
    else {
      plot.text(settings.empty, 0, 20);
      plot.height = 40;
    }
    plot.finish();
    frame.replaceChildren(html("div", makeReachable(plot), plot.node));
  }

  const printing = matchMedia("print");
  addEventListener("resize", () => printing.matches || frame.clientWidth === drawnWidth || draw());
  addEventListener("beforeprint", () => draw(PRINT_WIDTH));
  addEventListener("afterprint", () => draw());
  const hint = allRows.some((row) => row.total) ? `Click the chart to read the ${noun} behind it.` : "";
  return {
    nodes: [frame, html("div", { class: "under" },
      html("span", { class: "hint" }, hint), action("Save SVG", () => saveSvg(plot)), action("Save PNG", () => savePng(plot)))],
    show(picked) {
      rows = picked;
      draw();
    },
  };
}

/** A list of the picks. A long one has a search box, which narrows it and shows the best match. */
function picker(label, groups, show) {
  const picks = [...groups].map(([name, rows], place) => ({ name: name ?? "(none)", rows, place }));
  const options = (some) => some.map(({ name, place }) => html("option", { value: place }, name));
  const list = html("select", { change: () => show(picks[list.value].rows) }, options(picks));
  const status = html("span", { role: "status" });

  function narrow(event) {
    const sought = folded(event.target.value.trim());
    const found = picks.filter(({ name }) => folded(name).includes(sought));
    status.textContent = found.length ? "" : "No match.";
    if (!found.length) return;
    const best = found.find(({ name }) => folded(name) === sought) ?? found[0];
    list.replaceChildren(...options(found));
    list.value = best.place;
    show(best.rows);
  }

  const search = html("input", {
    type: "search", placeholder: `Find among ${whole(picks.length)}`, "aria-label": `Find: ${label}`, input: narrow,
  });
  return [html("label", {}, label, list), ...(picks.length > PICKS_WITHOUT_SEARCH ? [search, status] : [])];
}

function mount(article, { settings, rows: packed, evidence }) {
  const rows = packed.map((cells, place) => {
    const row = { evidence: evidence[place] };
    settings.columns.forEach((name, column) => (row[name] = cells[column]));
    return row;
  });
  if (!rows.length) {
    article.querySelector(".caption")?.remove(); // It explains how to read what is not there.
    return article.append(html("p", { class: "remark" }, settings.cut || settings.empty));
  }
  const controls = html("div", { class: "controls" });
  const view = (settings.kind === "table" ? tableView : chartView)(settings, controls, rows);
  const groups = groupBy(rows, (row) => row.pick);
  if (groups.size > 1) controls.prepend(...picker(settings.picker, groups, view.show));
  else if (rows[0].pick) controls.prepend(html("span", {}, `${settings.picker}: ${rows[0].pick}`));
  article.append(controls, ...view.nodes, html("p", { class: "remark" }, settings.cut));
  view.show(groups.get(rows[0].pick));
}

document.querySelectorAll(".block").forEach((article, place) => mount(article, report.blocks[place]));

document.querySelectorAll(".figure").forEach((figure, place) => {
  const row = { total: report.figures.totals[place], evidence: report.figures.evidence[place] };
  const [value, label] = [...figure.children].map((part) => part.textContent);
  if (row.total) figure.addEventListener("click", () => openEvidence(`${label}: ${value}`, [], row));
});

addEventListener("beforeprint", () => (document.querySelector("footer details").open = true));

// Buttons, not links: inside a notebook's frame, a link to "#section" would leave the report.
for (const button of document.querySelectorAll("nav button")) {
  const section = document.getElementById(button.dataset.section);
  button.addEventListener("click", () => {
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  });
}
