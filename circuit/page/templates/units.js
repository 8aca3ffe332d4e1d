"use strict";
// Every text of the data reaches the page through textContent or Option, so none is read as markup.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const NONE = 255, ROWS_AT_ONCE = 200;
const LEFT = 50, RIGHT = 12, TOP = 8;

const columns = [
  ...data.columns.map((name, place) => ({ name, values: data.rows.map((row) => row[place]) })),
  ...data.tests.map((test) => ({ name: test.name, values: test.t, test })),
];
for (const column of columns) column.numeric = column.values.every((value) => value === null || typeof value === "number");
const valuesOf = (name) => columns.find((column) => column.name === name).values;
const owners = data.sessions.flatMap((session) => Array.from({ length: session.size }, (_, place) => [session, place]));
const texts = data.rows.map((row) => row.filter((value, place) => place === 0 || typeof value === "string").join("\n").toLowerCase());
const collator = new Intl.Collator(undefined, { numeric: true });
const state = { listed: [], sorted: null, sign: 1, chosen: null };

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function offer(select, names, wanted = select.selectedOptions[0]?.text) {
  select.replaceChildren(...names.map((name) => new Option(name)));
  select.selectedIndex = Math.max(names.indexOf(wanted), 0);
}

function shown(value) {
  if (typeof value !== "number" || Number.isInteger(value)) return String(value ?? "");
  return Math.abs(value) < 100 ? value.toPrecision(3) : value.toFixed(0);
}

// The list

function searched(word) {
  const [, name, sign, number] = word.match(/^(.+)([<>])(-?[\d.]+)$/) ?? [];
  const column = columns.find((each) => each.numeric && each.name.toLowerCase() === name);
  if (!column) return (unit) => texts[unit].includes(word);
  return (unit) => column.values[unit] !== null && (column.values[unit] - number) * (sign === ">" ? 1 : -1) > 0;
}

function list() {
  const words = $("search").value.toLowerCase().replace(/\s*([<>])\s*/g, "$1").split(/\s+/).map(searched);
  const area = $("area").selectedIndex && $("area").value, test = data.tests[$("test").selectedIndex - 1];
  const areas = valuesOf("area");
  state.listed = [...data.rows.keys()].filter(
    (unit) => (!area || areas[unit] === area) && (!test || test.significant[unit]) && words.every((passes) => passes(unit)),
  );
  if (state.sorted) {
    const { values, numeric } = state.sorted, order = numeric ? (a, b) => a - b : collator.compare;
    state.listed.sort((a, b) => (values[a] === null) - (values[b] === null) || state.sign * order(values[a], values[b]));
  }
  $("count").textContent = `${state.listed.length} of ${data.rows.length} units`;
  $("rows").replaceChildren();
  $("rows").closest(".table").scrollTop = 0;
  addRows();
  if (state.listed.length && !state.listed.includes(state.chosen)) choose(state.listed[0]);
}

function addRows() {
  const done = $("rows").children.length;
  for (const unit of state.listed.slice(done, done + ROWS_AT_ONCE)) {
    const row = Object.assign(add($("rows"), "tr"), { unit, tabIndex: -1 });
    mark(row);
    for (const { values, numeric, test } of columns) {
      const kind = !test ? "" : !test.significant[unit] ? "test" : values[unit] < 0 ? "down" : "up";
      const text = test ? (values[unit]?.toFixed(1) ?? "") : shown(values[unit]);
      add(row, "td", text, `${kind} ${numeric ? "number" : ""}`).title = test ? `p = ${test.p[unit] ?? "none"}` : text;
    }
  }
}

function mark(row) {
  row.setAttribute("aria-current", row.unit === state.chosen);
  row.tabIndex = row.unit === state.chosen ? 0 : -1;
}

function choose(unit) {
  state.chosen = unit;
  for (const row of $("rows").children) mark(row);
  const [session] = owners[unit], events = session.events.map((event) => event.name);
  offer($("split"), session.splits.map((split) => split.name));
  offer($("event"), events, $("event").value || events.at(-1));
  $("around").hidden = !events.length;
  draw();
}

// The drawing

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function spikeTimes(bytes) {
  const count = bytes.length / 4;
  let now = 0;
  return Float64Array.from({ length: count }, (_, k) => {
    for (let byte = 0; byte < 4; byte++) now += bytes[byte * count + k] * 256 ** byte;
    return now / 1000;
  });
}

function firstAtOrAfter(times, time) {
  let low = 0, high = times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    times[middle] < time ? (low = middle + 1) : (high = middle);
  }
  return low;
}

function ticks(low, high) {
  const step = [1, 2, 5, 10].map((k) => k * 10 ** Math.floor(Math.log10((high - low) / 6))).find((k) => (high - low) / k <= 6);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => +((first + k) * step).toPrecision(6));
}

function axes(canvas, [start, stop], top, yLabel, xLabel) {
  const { clientWidth: width, clientHeight: height } = canvas, bottom = height - (xLabel ? 38 : 8);
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  const x = (time) => LEFT + ((time - start) / (stop - start)) * (width - LEFT - RIGHT);
  const y = (value) => bottom - (value / top) * (bottom - TOP);
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", fillStyle: "#444a52", textAlign: "right", textBaseline: "middle" });
  pen.fillRect(LEFT - 1, TOP, 1, bottom - TOP);
  pen.fillRect(LEFT - 1, bottom, width - LEFT - RIGHT, 1);
  for (const value of ticks(0, top)) pen.fillText(value, LEFT - 5, y(value));
  pen.textAlign = "center";
  if (xLabel) {
    for (const time of ticks(start, stop)) pen.fillText(time, x(time), bottom + 12);
    pen.fillText(xLabel, (LEFT + width) / 2, bottom + 29);
  }
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(yLabel, -bottom / 2, 8);
  pen.restore();
  pen.fillStyle = "#8a8f98";
  pen.fillRect(x(0) - 0.5, TOP, 1, bottom - TOP);
  return { pen, x, y };
}

function drawRaster(times, trials, event, split) {
  const { pen, x, y } = axes($("raster"), event.span, Math.max(trials.length, 1), "Trials");
  const height = Math.max(y(0) - y(1), 1.2);
  trials.forEach((trial, row) => {
    const [first, last] = event.span.map((end) => firstAtOrAfter(times, event.times[trial] + end));
    pen.fillStyle = data.colours[split.codes[trial]];
    for (let k = first; k < last; k++) pen.fillRect(x(times[k] - event.times[trial]), y(trials.length - row), 1.2, height);
  });
}

function drawRates(curves, event) {
  const top = 1.05 * Math.max(1, ...curves.flat().filter(Number.isFinite)), [start, stop] = event.span;
  const { pen, x, y } = axes($("rates"), event.span, top, "Mean rate (Hz)", `Time from ${event.name} (s)`);
  curves.forEach((rates, level) => {
    Object.assign(pen, { strokeStyle: data.colours[level], lineWidth: 1.6 }).beginPath();
    rates.forEach((rate, bin) => {
      const time = start + ((bin + 0.5) / rates.length) * (stop - start);
      Number.isFinite(rates[bin - 1]) ? pen.lineTo(x(time), y(rate)) : pen.moveTo(x(time), y(rate));
    });
    pen.stroke();
  });
}

async function draw() {
  const chosen = state.chosen, [session, place] = owners[chosen], unit = session.units[place] ?? {};
  const [spikes, curves, means] = await Promise.all([unit.spikes, unit.curves, unit.means].map((text) => text && unpacked(text)));
  if (chosen !== state.chosen) return;
  const split = session.splits[$("split").selectedIndex], event = session.events[$("event").selectedIndex];
  const before = (count) => session.splits.slice(0, count).reduce((sum, each) => sum + each.levels.length, 0);
  const first = before($("split").selectedIndex);
  const trials = [...split.codes.keys()].filter((trial) => split.codes[trial] !== NONE && event?.times[trial] !== null);
  $("name").textContent = `${valuesOf("area")[chosen]} unit ${valuesOf("unit")[chosen]}`;
  $("raster").hidden = $("rates").hidden = !curves;
  $("legend").replaceChildren();
  split.levels.forEach((name, level) => {
    const size = trials.filter((trial) => split.codes[trial] === level).length;
    const mean = means ? `, mean count ${shown(new Float32Array(means.buffer)[first + level])}` : "";
    add($("legend"), "li", `${name} (${size} trials${mean})`).style.setProperty("--colour", data.colours[level]);
  });
  if (!curves) {
    $("caption").textContent = means
      ? "This recording has counts and no spike times, so there is no raster."
      : "The page is full, and this unit is not drawn. To draw it, choose fewer units with --keep-units.";
    return;
  }
  const rows = trials.filter((trial) => trial % unit.stride === 0).sort((a, b) => split.codes[a] - split.codes[b]);
  drawRaster(spikeTimes(spikes), rows, event, split);
  const offset = (level) => ($("event").selectedIndex * before(Infinity) + first + level) * session.bins;
  const rate = (byte) => (byte === NONE ? NaN : (byte / 254) * unit.peak);
  drawRates(split.levels.map((_, level) => Array.from(curves.subarray(offset(level), offset(level + 1)), rate)), event);
  const sample = unit.stride > 1 ? `The raster shows one trial in ${unit.stride}. ` : "";
  $("caption").textContent = `${sample}The means use every trial in which the unit was observed.`;
}

// The controls

for (const column of columns) {
  const heading = add($("headings"), "th", "", column.numeric ? "number" : "");
  add(heading, "button", column.name === "rate" ? "rate (Hz)" : column.name).onclick = () => {
    Object.assign(state, { sign: state.sorted === column ? -state.sign : column.test ? -1 : 1, sorted: column });
    for (const each of $("headings").children) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", state.sign > 0 ? "ascending" : "descending");
    list();
  };
}
offer($("area"), ["any", ...new Set(valuesOf("area"))]);
offer($("test"), ["anything or nothing", ...data.tests.map((test) => test.name)]);
$("filters").oninput = list;
$("filters").onsubmit = (event) => event.preventDefault();
$("split").oninput = $("event").oninput = window.onresize = draw;
$("rows").onclick = (event) => choose(event.target.closest("tr").unit);
$("rows").onkeydown = (event) => {
  const next = { ArrowDown: event.target.nextSibling, ArrowUp: event.target.previousSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  choose(next.unit);
  next.focus();
};
$("rows").closest(".table").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) addRows();
};
list();
