// The charts. `timed` is a run's trials that have a time, in the order of the search.
function progressChart(timed) {
  const dated = timed.every((trial) => trial.at !== null);
  const when = (trial) => (dated ? trial.at : trial.id);
  const x = { values: [0, ...timed.map(when)], label: dated ? "seconds of search" : "configurations tried" };
  return card("Best so far", plot(x, { values: timed.map((t) => t.ms), label: "ms", log: true }, (across, up) => {
    const steps = [];
    let best = timed[0].ms;
    for (const trial of timed) {
      if (trial.ms >= best && steps.length > 0 && trial !== timed.at(-1)) continue;
      steps.push([across(when(trial)), up(best)]);
      best = Math.min(best, trial.ms);
      steps.push([across(when(trial)), up(best)]);
    }
    return [dots(timed.map((t) => [across(when(t)), up(t.ms)]), "var(--faint)", 3, 0.45), line(steps, colour(0))];
  }));
}

function paretoChart(tradeOff) {
  if (!tradeOff) return "";
  const { names, points, front } = tradeOff;
  const [x, y] = names.map((label, i) => ({ label, values: points.map((point) => point[i]), log: points.every((point) => point[i] > 0) }));
  return card("Pareto front", plot(x, y, (across, up) => {
    const placed = (some) => some.map(([first, second]) => [across(first), up(second)]);
    return [dots(placed(points), "var(--faint)", 3, 0.45), line(placed(front), colour(0)), dots(placed(front), colour(0), 7, 1)];
  }));
}

function distributionChart(timed) {
  const [low, most] = range(timed.map((trial) => trial.ms));
  const counts = Array(40).fill(0), ratio = (Math.max(most / low, 1.01) * 1.0001) ** (1 / counts.length);
  for (const trial of timed) ++counts[Math.floor(Math.log(trial.ms / low) / Math.log(ratio))];
  const edge = (bin) => low * ratio ** bin;
  return card("Distribution of times", plot(
    { values: [low, edge(counts.length)], label: "ms", log: true }, { values: [0, ...counts], label: "configurations" },
    (across, up) => counts.map((count, bin) => svg("rect", {
      x: across(edge(bin)), y: up(count), width: 10, height: up(0) - up(count), style: `fill:${colour(0)}` }))));
}

function compileChart(timed) {
  const compiled = timed.filter((trial) => trial.compileMs > 0);
  if (compiled.length === 0) return "";
  return card("Compile time against kernel time", plot(
    { values: compiled.map((t) => t.compileMs), label: "ms to compile", log: true },
    { values: compiled.map((t) => t.ms), label: "ms to run", log: true },
    (across, up) => [dots(compiled.map((t) => [across(t.compileMs), up(t.ms)]), colour(0), 4, 0.6)]));
}

const inOrder = (a, b) => (typeof a === typeof b ? (a < b ? -1 : +(a > b)) : typeof a < typeof b ? -1 : 1);

// The parameters that vary, those first whose values explain most of the variance of log(time).
function effectsOf(names, timed) {
  const meanLog = (times) => times.reduce((sum, ms) => sum + Math.log(ms), 0) / times.length;
  const overall = meanLog(timed.map((trial) => trial.ms));
  return names.map((name, column) => {
    const groups = new Map();
    for (const { values, ms } of timed) (groups.get(values[column]) ?? groups.set(values[column], []).get(values[column])).push(ms);
    for (const times of groups.values()) times.sort((a, b) => a - b);
    const weight = [...groups.values()].reduce((sum, times) => sum + times.length * (meanLog(times) - overall) ** 2, 0);
    const fastest = [...groups.keys()].sort((a, b) => groups.get(a)[0] - groups.get(b)[0]).slice(0, 16);
    return { name, column, groups, weight, values: fastest.sort(inOrder) };
  }).filter((effect) => effect.groups.size > 1).sort((a, b) => b.weight - a.weight);
}

function effectBars({ name, groups, values }, fastest) {
  const share = (ms) => `${Math.round((100 * fastest) / ms)}%`;
  return html("div", { class: "effect" }, html("b", {}, name), ...values.flatMap((value) => {
    const times = groups.get(value);
    return [html("span", { title: value }, value), html("div", { class: "track" },
      html("div", { style: `width:${share(times[0])}` }),
      html("div", { class: "tick", style: `left:${share(times[times.length >> 1])}` })), html("span", {}, share(times[0]))];
  }));
}

function heatMap(timed, [first, second], fastest) {
  if (!second) return "";
  const best = new Map();
  for (const { values, ms } of timed) {
    const key = `${first.values.indexOf(values[first.column])} ${second.values.indexOf(values[second.column])}`;
    best.set(key, Math.min(ms, best.get(key) ?? Infinity));
  }
  const width = 464 / first.values.length, height = 190 / second.values.length;
  const label = (x, y, text, more = {}) => svg("text", { x, y, "text-anchor": "middle", ...more }, text);
  const cells = [...best].flatMap(([key, ms]) => {
    const [i, j] = key.split(" ").map(Number), x = 62 + i * width, y = 196 - (j + 1) * height, share = fastest / ms;
    return i < 0 || j < 0 ? [] : [
      svg("rect", { x, y, width: width - 1, height: height - 1, style: `fill:${colour(0)};opacity:${0.05 + 0.55 * share ** 3}` }),
      label(x + width / 2, y + height / 2 + 4, Math.round(100 * share), { style: "fill:var(--ink)" })];
  });
  return card("The two that matter most: best speed, in % of the fastest", svg("svg", { viewBox: "0 0 540 236" }, ...cells,
    ...first.values.map((value, i) => label(62 + (i + 0.5) * width, 210, value)),
    ...second.values.map((value, j) => label(57, 200 - (j + 0.5) * height, value, { "text-anchor": "end" })),
    label(294, 230, first.name), label(0, 0, second.name, { transform: "translate(10 101) rotate(-90)" })));
}

// One chart for each unit, of the series that have several sizes.
function sweepCharts(runs) {
  const swept = [...new Set(runs.map((run) => run.series))]
    .map((label) => runs.filter((run) => run.series === label && run.bestMs))
    .map((points) => ({ points, size: Object.keys(points[0]?.sizes ?? {}).find((name) => points.some((run) => run.sizes[name] !== points[0].sizes[name])) }))
    .filter(({ size }) => size !== undefined);
  return [...new Set(swept.map(({ points }) => points[0].unit))].map((unit) => {
    const chosen = swept.filter(({ points }) => points[0].unit === unit);
    const lines = chosen.flatMap(({ points, size }, index) => [["bestMs", "", "none"], ["vendorMs", `, ${points[0].vendor}`, "5 4"]]
      .map(([key, suffix, dashes]) => ({ label: points[0].series + suffix, index, dashes,
        points: points.filter((run) => run[key]).map((run) => [run.sizes[size], unit ? run.work / run[key] : run[key]]) })))
      .filter(({ points }) => points.length > 0);
    const all = lines.flatMap(({ points }) => points);
    return card("Performance against size", plot(
      { values: all.map(([x]) => x), label: [...new Set(chosen.map(({ size }) => size))].join(", ") },
      { values: [0, ...all.map(([, y]) => y)], label: unit || "ms" },
      (across, up) => lines.flatMap(({ points, index, dashes }) => {
        const placed = points.map(([x, y]) => [across(x), up(y)]);
        return [line(placed, colour(index), dashes), dots(placed, colour(index), 6, 1)];
      })), ...lines.map(({ label, index, dashes }) =>
      html("span", { class: "chip", style: `color:${colour(index)}` }, `${dashes === "none" ? "──" : "╌╌"} ${label}`)));
  });
}
