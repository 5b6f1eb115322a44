// Reaching a chart's marks by mouse, touch or keyboard. The nearest mark answers, so thin bars are easy to hit.

const ARROWS = { ArrowLeft: ["column", -1], ArrowRight: ["column", 1], ArrowUp: ["line", -1], ArrowDown: ["line", 1] };
const tip = document.body.appendChild(html("div", { class: "tip", role: "status" }));
const hideTip = () => tip.replaceChildren();
addEventListener("wheel", hideTip, { passive: true });
addEventListener("touchmove", hideTip, { passive: true });

function describe(plot, { row, also }) {
  const range = row.low != null && row.high != null ? ` (${plot.format(row.low)} to ${plot.format(row.high)})` : "";
  const name = row.series ?? plot.settings.value_label;
  return [`${name ? `${name}: ` : ""}${plot.format(row.value)}${range}`, also, row.mark, row.note].filter(Boolean);
}

function showTip(plot, target) {
  const { total } = target.row;
  tip.replaceChildren(html("b", {}, target.heading), ...describe(plot, target).map((line) => html("span", {}, line)));
  if (total) tip.append(html("i", {}, `Open ${counted(total)}`));
  const frame = plot.node.getBoundingClientRect();
  const [x, y] = [frame.left + target.x + target.width / 2, frame.top + target.y];
  tip.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = tip;
  tip.style.left = `${Math.max(4, Math.min(x - width / 2, document.documentElement.clientWidth - width - 4))}px`;
  tip.style.top = `${y - height - 10 > 0 ? y - height - 10 : y + target.height + 10}px`;
}

function nearest(plot, event) {
  const frame = plot.node.getBoundingClientRect();
  const outside = (place, start, length) => Math.max(0, start - place, place - start - length);
  return minBy(plot.targets, ({ x, y, width, height }) =>
    plot.distance(outside(event.clientX - frame.left, x, width), outside(event.clientY - frame.top, y, height)));
}

function neighbour(targets, from, key) {
  if (key === "Home") return minBy(targets, (target) => target.column * 1e4 + target.line);
  if (key === "End") return minBy(targets, (target) => -target.column * 1e4 - target.line);
  const [axis, sign] = ARROWS[key];
  const ahead = targets.filter((target) => Math.sign(target[axis] - from[axis]) === sign);
  return minBy(ahead, (target) => 1e4 * Math.abs(target.column - from.column) + Math.abs(target.line - from.line)) ?? from;
}

function makeReachable(plot) {
  const cursor = svg("path", { class: "cursor", fill: "none", stroke: INK, "stroke-width": 2 });
  let current;

  function point(target) {
    current = target ?? current;
    plot.node.classList.toggle("opens", Boolean(target?.row.total));
    if (!target) {
      cursor.removeAttribute("d");
      return hideTip();
    }
    const { x, y, width, height } = target;
    cursor.setAttribute("d", width || height ? rectangle(x, y, width, height) : symbol(0, x, y, 7));
    showTip(plot, target);
  }

  function open(target) {
    if (!target?.row.total) return point(target);
    current = target;
    openEvidence([target.row.pick, target.heading].filter(Boolean).join(" · "), describe(plot, target), target.row);
    point();
  }

  function keydown(event) {
    if (event.key === "Enter" || event.key === " ") open(current);
    else if (!/^(Arrow|Home|End)/.test(event.key) || !current) return;
    else {
      const target = neighbour(plot.targets, current, event.key);
      point(target);
      cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
      showTip(plot, target);
    }
    event.preventDefault();
  }

  fill(plot.node, {
    tabindex: 0,
    role: "application",
    "aria-roledescription": "chart",
    "aria-label": `${plot.settings.title}. Arrow keys move between values, and Enter opens the ${noun} behind one.`,
    pointermove: (event) => point(nearest(plot, event)),
    pointerleave: () => point(),
    click: (event) => open(nearest(plot, event)),
    keydown,
  }, [cursor]);
  // On the frame, since a focus listener on an SVG element makes browsers treat it differently.
  return {
    focusin: () => plot.node.matches(":focus-visible") && point(current ?? neighbour(plot.targets, null, "Home")),
    focusout: () => point(),
  };
}
