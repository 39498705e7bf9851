// The page: one run's winner, table and failures.
const part = (selector) => document.querySelector(selector);
const runs = JSON.parse(part("#data").textContent);
const described = (entries) => entries.map(([name, value]) => `${name}=${value}`);
const PAGE = 200;

function showWinner(run, trials, timed) {
  const figure = (value, label) => html("div", {}, html("b", {}, value), html("span", { class: "faint" }, label));
  const figures = [], times = timed.map((trial) => trial.ms).sort((a, b) => a - b);
  if (run.best !== null) {
    const median = (times[(times.length - 1) >> 1] + times[times.length >> 1]) / 2;
    figures.push(figure(`${short(run.bestMs)} ms`, `on ${run.device}`));
    if (run.unit) figures.push(figure(short(run.work / run.bestMs), run.unit));
    figures.push(figure(`${(median / times[0]).toFixed(2)}×`, "the median's speed"));
    if (times.length > 1) figures.push(figure(`${(100 * (times[1] / times[0] - 1)).toFixed(1)}%`, "between the search's first two"));
    if (run.vendorMs) figures.push(figure(`${((100 * run.vendorMs) / run.bestMs).toFixed(1)}%`, `of ${run.vendor}`));
  }
  part("#winner").replaceChildren(html("div", { class: "figures" }, ...figures),
    ...(trials[run.best]?.words ?? []).map((word) => html("span", { class: "chip" }, word)),
    run.cpu ? html("p", {}, "These are the cpu backend's times. They say nothing about a GPU.") : "",
    html("details", { class: "faint" }, html("summary", {}, run.findings[0]), ...run.findings.slice(1).map((text) => html("p", {}, text))),
    ...run.findings.filter((text) => /^Warning|unverified/.test(text)).map((text) => html("p", {}, text)));
}

function showTable(run, trials) {
  const columns = [["ID", (t) => t.id], ["ms", (t) => t.ms, short],
    ...(run.unit ? [[run.unit, (t) => t.ms && run.work / t.ms, short]] : []), ["status", (t) => t.status],
    ["compile ms", (t) => t.compileMs, Math.round], ...run.names.map((name, i) => [name, (t) => t.values[i]])];
  let sorted = 1, sign = 1, limit = PAGE;
  const draw = () => {
    const wanted = part("#filter").value.toLowerCase().split(/\s+/).filter(Boolean), value = columns[sorted][1];
    const kept = trials.filter((t) => wanted.every((word) => t.text.includes(word.includes("=") ? ` ${word} ` : word)))
      .sort((a, b) => (value(a) === null) - (value(b) === null) || sign * inOrder(value(a), value(b)));
    part("tbody").replaceChildren(...kept.slice(0, limit).map((t) => html("tr", { class: t.id - 1 === run.best ? "best" : "", title: t.message },
      ...columns.map(([, of, shown = String]) => html("td", {}, of(t) === null ? "–" : shown(of(t)))))));
    part("#shown").textContent = `${kept.length} of ${trials.length}`;
    part("#more").hidden = kept.length <= limit;
    document.querySelectorAll("th").forEach((th, i) => th.setAttribute("aria-sort", i !== sorted ? "none" : sign > 0 ? "ascending" : "descending"));
  };
  part("thead").replaceChildren(html("tr", {}, ...columns.map(([label], i) => Object.assign(html("th", {}, html("button", {}, label)), {
    onclick() { [sorted, sign] = [i, i === sorted ? -sign : 1]; draw(); } }))));
  part("#filter").oninput = () => { limit = PAGE; draw(); };
  part("#more").onclick = () => { limit += 5 * PAGE; draw(); };
  draw();
}

function showFailures(failed) {
  const more = Object.assign(html("button", {}, `Show ${failed.length - PAGE} more`), {
    onclick() { more.remove(); showFailures(failed.slice(PAGE)); } });
  part("#failures").append(...failed.slice(0, PAGE).map((t) => html("details", {},
    html("summary", {}, `${t.id}, ${t.status}: ${t.message}`), html("pre", {}, `${t.words.join(" ")}\n${t.log}`))), failed.length > PAGE ? more : "");
}

// The last run of a series holds the table of all its winners, with the labels first.
function winnersCard([labels, ...rows]) {
  const line = (cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
  return html("section", { class: "card" }, html("h2", {}, `The ${labels[0]}`),
    html("div", { class: "scroll" }, html("table", {}, line(["sizes", ...labels.slice(1)]), ...rows.map(line))));
}

function showRun(run) {
  const trials = run.trials.map(([values, status, ms, compileMs, at, message, log], index) => {
    const words = described(run.names.map((name, i) => [name, values[i]]));
    const text = ` ${words.join(" ")} ${status} ${message} `.toLowerCase();
    return { id: index + 1, values, status, ms, compileMs, at, message, log, words, text };
  });
  const timed = trials.filter((t) => t.status === "ok" && t.ms), [fastest] = range(timed.map((t) => t.ms));
  const effects = effectsOf(run.names, timed), failed = trials.filter((t) => t.status !== "ok");
  showWinner(run, trials, timed);
  part("#charts").replaceChildren(...(timed.length === 0 ? [] :
    [paretoChart(run.tradeOff), progressChart(timed), distributionChart(timed), heatMap(timed, effects, fastest), compileChart(timed)]));
  part("#effects").replaceChildren(...effects.map((effect) => effectBars(effect, fastest)));
  showTable(run, trials);
  part("#failures").replaceChildren(failed.length === 0 ? "None." : "");
  showFailures(failed.sort((a, b) => (a.status === "pruned") - (b.status === "pruned")));
}

part("#run").append(...runs.map((run) => html("option", {}, `${run.series}: ${described(Object.entries(run.sizes)).join(" ")}`)));
part("#run").onchange = ({ target }) => showRun(runs[target.selectedIndex]);
part("#sweeps").append(...sweepCharts(runs));
part("#sweeps").after(...runs.filter((run) => run.winners?.length).map((run) => winnersCard(run.winners)));
showRun(runs[0]);
