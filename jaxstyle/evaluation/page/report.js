"use strict";
// Adds sorting, the plot and the sentence browser to a page that is whole without them.
// Everything that came from a user's files is set as text, never as markup.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);
const { systems } = data;
const tables = all(".scores");
const PAGE = 50;
const FAILED = "any failure";
const PASSED = "no failure found";
let shown = PAGE;
let order = { column: tables[0].querySelector("[aria-sort]")?.cellIndex, sign: -1 };

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS(byId("plot").namespaceURI, tag), attributes, children);

function offer(id, choices) {
  const before = byId(id).value;
  byId(id).replaceChildren(...choices.map(([value, text]) => html("option", { value }, text)));
  if (choices.some(([value]) => String(value) === before)) byId(id).value = before;
}

// A system is known by its place in `systems`.
const rowOf = (system) => tables[0].querySelector(`[data-system="${system}"]`);

function choose(system) {
  byId("system").value = system;
  draw();
  byId("reading").scrollIntoView();
}

// For each system, its score and then the ends of the interval, if there is one.
const figures = (name) => data.plot.points.map((point) => point[byId("direction").value][name]);

function axis(name, start, stop) {
  const values = figures(name).flat();
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || 1) / 8;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((n) => n * power >= rough) * power;
  const first = Math.floor(least / step + 1e-6);
  const last = Math.max(Math.ceil(most / step - 1e-6), first + 1);
  const ticks = Array.from({ length: last - first + 1 }, (_, n) => (first + n) * step);
  const place = (value) => start + ((value / step - first) / (last - first)) * (stop - start);
  return { place, ticks: ticks.map((tick) => Number(tick.toPrecision(6))) };
}

function drawPlot() {
  const [left, right, top, bottom] = [60, 960, 20, 470];
  const name = byId("axis").value;
  const x = axis(name, left, right);
  const y = axis(data.plot.up, bottom, top);
  const text = (label, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, label);
  const plot = byId("plot");
  plot.replaceChildren(
    ...x.ticks.flatMap((tick) => [
      svg("path", { class: "grid", d: `M${x.place(tick)} ${top}V${bottom}` }),
      text(tick, { class: "tick", x: x.place(tick), y: bottom + 18 }),
    ]),
    ...y.ticks.flatMap((tick) => [
      svg("path", { class: "grid", d: `M${left} ${y.place(tick)}H${right}` }),
      text(tick, { class: "tick", x: left - 18, y: y.place(tick) + 4 }),
    ]),
    text(byId("axis").selectedOptions[0].text, { x: (left + right) / 2, y: bottom + 42 }),
    text(data.plot.label, { transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)` }),
  );
  const points = systems.map((_, system) => {
    const [cx, ...xs] = figures(name)[system].map(x.place);
    const [cy, ...ys] = figures(data.plot.up)[system].map(y.place);
    const bars = xs.length ? `M${xs[0]} ${cy}H${xs[1]}M${cx} ${ys[0]}V${ys[1]}` : "";
    const point = svg("g", { class: `system ${rowOf(system).className}` },
      svg("title", {}, systems[system].name),
      svg("path", { d: bars }),
      svg("circle", { cx, cy, r: 4 }));
    point.onclick = () => choose(system);
    plot.append(point);
    return point;
  });
  labelPoints(points);
}

// Earlier systems take the free places first. One left without a label keeps its tooltip.
function labelPoints(points) {
  const taken = points.map((point) => point.querySelector("circle").getBBox());
  const apart = (a, b) =>
    a.x > b.x + b.width || b.x > a.x + a.width || a.y > b.y + b.height || b.y > a.y + a.height;
  const places = [
    [7, 4, "start"], [-7, 4, "end"], [0, -8, "middle"], [0, 17, "middle"],
    [5, -5, "start"], [5, 14, "start"], [-5, -5, "end"], [-5, 14, "end"],
  ];
  points.forEach((point, rank) => {
    const [cx, cy] = [taken[rank].x + 4, taken[rank].y + 4];
    const label = point.appendChild(svg("text", {}, systems[rank].name));
    const fits = places.some(([dx, dy, anchor]) => {
      filled(label, { x: cx + dx, y: cy + dy, "text-anchor": anchor }, []);
      const box = label.getBBox();
      return box.x > 55 && box.x + box.width < 1000 && taken.every((other) => apart(box, other));
    });
    if (fits) taken.push(label.getBBox());
    else label.remove();
  });
}

function makeButton(cell, action) {
  const button = html("button", { type: "button" }, ...cell.childNodes);
  button.onclick = action;
  cell.append(button);
}

function sortBy(column, sign = order.column === column ? -order.sign : -1) {
  order = { column, sign };
  const key = (row) => {
    const value = Number(row.cells[column].dataset.value);
    return Number.isNaN(value) ? Infinity : order.sign * value;
  };
  for (const { tHead, tBodies: [body] } of tables) {
    for (const cell of all("[aria-sort]", tHead)) cell.ariaSort = null;
    tHead.rows[0].cells[column].ariaSort = order.sign < 0 ? "descending" : "ascending";
    body.append(...[...body.rows].sort((a, b) => key(a) - key(b)));
  }
}

// Pieces are kept and changed by turns.
const marked = (pieces, tag) =>
  html("div", { dir: "auto" }, ...pieces.map((text, n) => (n % 2 ? html(tag, {}, text) : text)));

function rewriteCell(rewrite) {
  const chances = Object.entries(rewrite.chances).map((pair) => pair.join(" ")).join(" · ");
  const tags = rewrite.failures.map((name) => html("span", { class: "failure" }, name));
  return html("td", {}, marked(rewrite.new, "ins"), html("small", {}, chances, ...tags));
}

function drawSentences() {
  const chosen = ["system", "beside"].flatMap((id) => systems[byId(id).value] ?? []);
  const { rewrites } = chosen[0];
  const [direction, search] = [byId("direction").value, byId("search").value.toLowerCase()];
  const candidates = [...data.places.keys()].filter((row) =>
    (!direction || data.places[row].direction === direction) &&
    [...rewrites[row].old, "\n", ...rewrites[row].new].join("").toLowerCase().includes(search));
  const matching = (kind) => candidates.filter((row) => {
    const { failures } = rewrites[row];
    return !kind || failures.includes(kind) || kind === (failures.length ? FAILED : PASSED);
  });
  const seen = new Set(systems.flatMap((each) => each.rewrites.flatMap((row) => row.failures)));
  const kinds = ["", PASSED, FAILED, ...[...seen].sort()];
  offer("failure", kinds.map((kind) => [kind, `${kind || "all"} (${matching(kind).length})`]));

  const rows = matching(byId("failure").value);
  const sample = data.step > 1 ? ` This list holds one sentence in ${data.step}; scores use all.` : "";
  byId("count").textContent = `Showing ${Math.min(shown, rows.length)} of ${rows.length}.${sample}`;
  byId("more").hidden = shown >= rows.length;
  const headings = ["Line", "Source", ...chosen.map((each) => each.name)];
  byId("sentences").replaceChildren(
    html("thead", {}, html("tr", {}, ...headings.map((heading) => html("th", {}, heading)))),
    html("tbody", {}, ...rows.slice(0, shown).map((row) => html("tr", {},
      html("td", { class: "faint" }, data.places[row].line),
      html("td", {}, marked(rewrites[row].old, "del"), html("small", {}, data.places[row].direction)),
      ...chosen.map((each) => rewriteCell(each.rewrites[row]))))));
}

function draw() {
  shown = PAGE;
  for (const part of all("[data-direction]")) {
    part.hidden = part.dataset.direction !== byId("direction").value;
  }
  for (const row of all("[data-system]")) {
    row.classList.toggle("chosen", row.dataset.system === byId("system").value);
  }
  if (data.plot) drawPlot();
  drawSentences();
}

for (const part of all(".scripted")) part.hidden = false;
for (const cell of all(".scores thead th + th")) makeButton(cell, () => sortBy(cell.cellIndex));
for (const row of all("[data-system]")) makeButton(row.cells[0], () => choose(row.dataset.system));
for (const control of all("select, input")) control.addEventListener("input", draw);
byId("more").onclick = () => {
  shown += 4 * PAGE;
  drawSentences();
};
byId("system").value = tables[0].querySelector("[data-system]:not(.baseline)")?.dataset.system ?? 0;
if (order.column) sortBy(order.column, order.sign);
draw();
