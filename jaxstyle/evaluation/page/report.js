"use strict";
// Everything that came from a user's files is set as text, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { summary, ranking, columns } = data;
const PAGE = 50;
const FAILED = "any failure";
const PASSED = "no failure";
let shown = PAGE;
let order = { name: data.leading, sign: -1 };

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

function figures(system) {
  const all = summary.systems[system];
  return byId("direction").value ? all.directions[byId("direction").value] : all;
}

function classes(system) {
  const chosen = system === ranking[byId("system").value] ? "chosen" : "";
  return `system ${chosen} ${summary.baselines.includes(system) ? "baseline" : ""}`;
}

function choose(system) {
  byId("system").value = ranking.indexOf(system);
  draw();
  byId("reading").scrollIntoView();
}

function axis(name, start, stop) {
  const values = ranking.flatMap((s) => figures(s).intervals[name] ?? figures(s).scores[name]);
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
  const y = axis("accuracy", bottom, top);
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
    text("Style accuracy (%)", { transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)` }),
  );
  const points = ranking.map((system) => {
    const { scores, intervals } = figures(system);
    const [cx, cy] = [x.place(scores[name]), y.place(scores.accuracy)];
    const across = (intervals[name] ?? [scores[name]]).map((end) => `${x.place(end)} ${cy}`);
    const up = (intervals.accuracy ?? [scores.accuracy]).map((end) => `${cx} ${y.place(end)}`);
    const point = svg("g", { class: classes(system) },
      svg("title", {}, system),
      svg("path", { d: `M${across.join("L")}M${up.join("L")}` }),
      svg("circle", { cx, cy, r: 4 }));
    point.onclick = () => choose(system);
    plot.append(point);
    return point;
  });
  labelPoints(points);
}

// Better systems take the free places first. One left without a label keeps its tooltip.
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
    const label = point.appendChild(svg("text", {}, ranking[rank]));
    const fits = places.some(([dx, dy, anchor]) => {
      filled(label, { x: cx + dx, y: cy + dy, "text-anchor": anchor }, []);
      const box = label.getBBox();
      return box.x > 55 && box.x + box.width < 1000 && taken.every((other) => apart(box, other));
    });
    if (fits) taken.push(label.getBBox());
    else label.remove();
  });
}

function drawScores() {
  const headings = columns.map(({ name, heading }) => {
    const button = html("button", { type: "button" }, heading);
    button.onclick = () => {
      order = { name, sign: order.name === name ? -order.sign : -1 };
      drawScores();
    };
    const sort = order.sign < 0 ? "descending" : "ascending";
    return html("th", order.name === name ? { "aria-sort": sort } : {}, button);
  });
  const value = (system) => order.sign * figures(system).scores[order.name];
  const rows = [...ranking].sort((a, b) => value(a) - value(b)).map((system) => {
    const { scores, intervals, p_values: tests } = figures(system);
    const cells = columns.map(({ name, digits }) => {
      const ends = intervals[name]?.map((end) => end.toFixed(digits));
      const test = tests ? `; p = ${tests[name].toFixed(3)} against ${summary.bootstrap.against}` : "";
      const title = ends ? { title: `95%: ${ends.join(" to ")}${test}` } : {};
      const margin = ends && name === data.leading ? [html("small", {}, ` ${ends.join("–")}`)] : [];
      return html("td", title, scores[name].toFixed(digits), ...margin);
    });
    const button = html("button", { type: "button" }, system);
    button.onclick = () => choose(system);
    return html("tr", { class: classes(system) }, html("th", { scope: "row" }, button), ...cells);
  });
  byId("scores").replaceChildren(
    html("thead", {}, html("tr", {}, html("th", {}, "System"), ...headings)),
    html("tbody", {}, ...rows));
}

// An edit is [source start, source stop, output start, output stop], in words.
function marked(text, edits, tag) {
  const words = text ? text.split(" ") : [];
  const parts = [];
  let done = 0;
  for (const edit of edits) {
    const [start, stop] = tag === "del" ? edit.slice(0, 2) : edit.slice(2);
    if (start === stop) continue;
    parts.push(`${words.slice(done, start).join(" ")} `);
    parts.push(html(tag, {}, words.slice(start, stop).join(" ")), " ");
    done = stop;
  }
  return html("div", { dir: "auto" }, ...parts, words.slice(done).join(" "));
}

function rewriteCell({ text, edits, scores, failures }) {
  const [joint, style, content, fluency] = scores;
  const parts = `joint ${joint} · style ${style} · content ${content} · fluency ${fluency}`;
  const tags = failures.map((name) => html("span", { class: "failure" }, name));
  return html("td", {}, marked(text, edits, "ins"),
    html("small", {}, scores.length ? parts : "", ...tags));
}

function drawSentences() {
  const systems = [byId("system").value, byId("beside").value].filter((rank) => rank !== "");
  const rewrites = data.rewrites[systems[0]];
  const [direction, search] = [byId("direction").value, byId("search").value.toLowerCase()];
  const candidates = [...data.sources.keys()].filter((row) =>
    (!direction || data.sources[row].direction === direction) &&
    `${data.sources[row].text}\n${rewrites[row].text}`.includes(search));
  const matching = (kind) => candidates.filter((row) => {
    const { failures } = rewrites[row];
    return !kind || failures.includes(kind) || kind === (failures.length ? FAILED : PASSED);
  });
  const seen = new Set(data.rewrites.flatMap((rows) => rows.flatMap((row) => row.failures)));
  const kinds = ["", PASSED, FAILED, ...[...seen].sort()];
  offer("failure", kinds.map((kind) => [kind, `${kind || "all"} (${matching(kind).length})`]));

  const rows = matching(byId("failure").value);
  const sample = data.step > 1 ? ` This page holds one sentence in ${data.step}; scores use all.` : "";
  byId("count").textContent = `Showing ${Math.min(shown, rows.length)} of ${rows.length}.${sample}`;
  byId("more").hidden = shown >= rows.length;
  const headings = ["Line", "Source", ...systems.map((rank) => ranking[rank])];
  byId("sentences").replaceChildren(
    html("thead", {}, html("tr", {}, ...headings.map((heading) => html("th", {}, heading)))),
    html("tbody", {}, ...rows.slice(0, shown).map((row) => {
      const source = data.sources[row];
      return html("tr", {},
        html("td", { class: "faint" }, source.line),
        html("td", {}, marked(source.text, rewrites[row].edits, "del"),
          html("small", {}, source.direction)),
        ...systems.map((rank) => rewriteCell(data.rewrites[rank][row])));
    })));
}

function draw() {
  shown = PAGE;
  drawPlot();
  drawScores();
  drawSentences();
}

const measures = [
  ["content", "Content cosine"], ["joint_content", "Joint score's content"],
  ["bleu", "BLEU against the source"], ["reference_bleu", "BLEU against references"],
  ["chrf", "chrF against the source"],
];
offer("axis", measures.filter(([name]) => name in summary.signatures));
offer("direction", [["", "all"], ...Object.keys(summary.sentences).map((name) => [name, name])]);
offer("system", [...ranking.entries()]);
offer("beside", [["", "nothing"], ...ranking.entries()]);
byId("system").value = ranking.findIndex((system) => !summary.baselines.includes(system));
byId("notes").append(...data.notes.map((note) => html("li", {}, note)));
byId("signatures").textContent = Object.values(summary.signatures).join("\n");
for (const id of ["direction", "axis", "system", "beside", "failure", "search"]) {
  byId(id).addEventListener("input", draw);
}
byId("more").onclick = () => {
  shown += 4 * PAGE;
  drawSentences();
};
draw();
