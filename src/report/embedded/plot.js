// Elements and axes. Users' text only ever becomes a text node.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const short = (number, digits = 4) =>
  number.toLocaleString("en", { maximumSignificantDigits: digits });
const range = (numbers) => numbers.reduce(([a, b], x) => [Math.min(a, x), Math.max(b, x)], [Infinity, -Infinity]);
const colour = (index) => `var(--c${index % 6})`;
const card = (title, ...children) => html("div", { class: "card" }, html("h2", {}, title), ...children);

function ticksBetween(low, high, logarithmic) {
  const ticks = [];
  if (logarithmic && high / low > 8) {
    for (let power = 10 ** Math.floor(Math.log10(low)); power <= high; power *= 10)
      for (const step of high / low > 500 ? [1] : [1, 2, 5]) ticks.push(step * power);
  } else {
    const power = 10 ** Math.floor(Math.log10((high - low) / 5));
    const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= 6);
    for (let i = 0; i < 8; ++i) ticks.push((Math.floor(low / step) + i) * step);
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

function axis({ values, log }, from, to) {
  let [low, high] = range(values);
  if (high - low <= 1e-6 * high) [low, high] = [0.9 * low, 1.1 * high || 1];
  const warp = log ? Math.log : (x) => x;
  const place = (x) => from + ((to - from) * (warp(x) - warp(low))) / (warp(high) - warp(low));
  return { place: (x) => +place(x).toFixed(1), ticks: ticksBetween(low, high, log) };
}

// Each of x and y has `values`, a `label` and perhaps `log`. `draw` gets the two scales.
function plot(x, y, draw) {
  const across = axis(x, 68, 520), up = axis(y, 190, 12);
  return svg("svg", { viewBox: "0 0 540 236", role: "img", "aria-label": `${y.label} against ${x.label}` },
    ...up.ticks.flatMap((tick) => [
      svg("line", { class: "rule", x1: 62, x2: 526, y1: up.place(tick), y2: up.place(tick) }),
      svg("text", { x: 57, y: up.place(tick) + 4, "text-anchor": "end" }, short(tick))]),
    ...across.ticks.map((tick) => svg("text", { x: across.place(tick), y: 210, "text-anchor": "middle" }, short(tick))),
    svg("text", { x: 294, y: 230, "text-anchor": "middle" }, x.label),
    svg("text", { transform: "translate(10 101) rotate(-90)", "text-anchor": "middle" }, y.label),
    ...draw(across.place, up.place));
}

const line = (points, stroke, dashes = "none") =>
  svg("polyline", { points: points.join(" "), style: `fill:none;stroke:${stroke};stroke-width:2;stroke-dasharray:${dashes}` });

// One path for all, and one dot a pixel, so that 20,000 cost little.
const dots = (points, stroke, width, opacity) =>
  svg("path", {
    d: [...new Set(points.map(([x, y]) => `M${Math.round(x)} ${Math.round(y)}h0`))].join(""),
    style: `stroke:${stroke};stroke-width:${width};stroke-linecap:round;opacity:${opacity}`,
  });
