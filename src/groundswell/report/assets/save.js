// A chart as a file that stands alone: with its title, the report's notices and a white ground.

function standalone(plot) {
  const title = [plot.settings.title, plot.rows[0].pick].filter(Boolean).join(": ");
  const margin = 16;
  const bold = { fill: INK, "font-size": 15, "font-weight": 600 };
  const top = margin + 28 + 18 * report.notices.length;
  const [width, height] = [plot.width + 2 * margin, Math.ceil(top + plot.height + margin)];
  const sheet = new Plot({}, [], width);
  sheet.path(rectangle(0, 0, width, height), { fill: "#fff" });
  sheet.text(shortened(title, 0.72 * plot.width), margin, margin + 8, "start", bold);
  report.notices.forEach((notice, line) => sheet.text(shortened(notice, plot.width), margin, margin + 30 + 18 * line));
  const shapes = [...plot.node.children].filter((shape) => !shape.matches(".cursor")).map((shape) => shape.cloneNode(true));
  sheet.node.append(svg("g", { transform: `translate(${margin} ${top})` }, shapes));
  sheet.height = height;
  sheet.finish();
  const name = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60).replace(/^-|-$/g, "") || "chart";
  return { name, width, height, source: new XMLSerializer().serializeToString(sheet.node) };
}

function download(name, blob) {
  html("a", { href: URL.createObjectURL(blob), download: name }).click();
}

function saveSvg(plot) {
  const { name, source } = standalone(plot);
  download(`${name}.svg`, new Blob([source], { type: "image/svg+xml" }));
}

async function savePng(plot) {
  const { name, width, height, source } = standalone(plot);
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
  await image.decode();
  const canvas = html("canvas", { width: 2 * width, height: 2 * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(`${name}.png`, blob));
}
