// Joins the controls to the map and the series. What comes from files is only ever set as text.
"use strict";

const element = (id) => document.getElementById(id);
const state = { site: null, product: null, places: null, values: null, step: 0, node: null, series: null, xs: [] };
const view = new MapView(element("map"), (x, y) => inTurn(() => pick(x, y)));

// Each piece of work waits for the last, so that none sees half of a change.
let queue = Promise.resolve();
function inTurn(work) {
  queue = queue.then(work).then(
    () => (element("fault").hidden = true),
    (error) => Object.assign(element("fault"), { hidden: false, textContent: error.message }),
  );
  return queue;
}

const placeOf = (node) => [state.places[node], state.places[state.places.length / 2 + node]];

function showValue() {
  const { product, node, series, step } = state;
  const hasSeries = Boolean(series?.some((value) => !Number.isNaN(value)));
  element("save-series").disabled = !hasSeries;
  element("series").hidden = !hasSeries || series.length < 2;
  element("value").textContent = !series ? "" : Number.isNaN(series[step]) ? "No value" : `${shown(series[step])} ${product.unitsShown}`;
  if (!series) return;
  const [lon, lat] = placeOf(node);
  const degrees = (value, sides) => `${shown(Math.abs(value), 6)}°${sides[value < 0 ? 0 : 1]}`;
  element("place").textContent = Number.isNaN(lon) ? "Outside the grid" : `${degrees(lat, "SN")}, ${degrees(lon, "WE")}`;
  if (!element("series").hidden) state.xs = drawSeries(element("series"), product.steps, series, step);
}

async function showStep() {
  const { product } = state;
  const step = element("step").valueAsNumber;
  if (step === state.step && view.cells) return;
  Object.assign(state, { values: await store.floats(`${product.id}-step-${step}`), step });
  view.cells = coloured(state.values, product.width, product.scale);
  view.draw();
  element("date").textContent = product.steps[step].label;
  showValue();
}

async function pick(x, y) {
  const { product, site } = state;
  const [i, j] = [[x, product.width], [y, product.height]].map(([share, count]) => Math.min(Math.max(Math.floor(share * count), 0), count - 1));
  const side = site.tileSide;
  const tile = Math.floor(j / side) * Math.ceil(product.width / side) + Math.floor(i / side);
  const first = ((j % side) * side + (i % side)) * product.steps.length;
  state.series = (await store.floats(`${product.id}-tile-${tile}`)).subarray(first, first + product.steps.length);
  state.node = j * product.width + i;
  view.mark = [(i + 0.5) / product.width, (j + 0.5) / product.height];
  view.draw();
  showValue();
}

function showLegend({ scale, title }) {
  coloured(scale.edges.slice(0, -1), scale.edges.length - 1, scale, element("bar"));
  element("caption").textContent = title;
  ["below", "above"].forEach((id, n) => {
    element(id).hidden = !scale.extends[n];
    element(id).style.background = `#${scale.colours.at(-n).toString(16).padStart(6, "0")}`;
  });
  element("ticks").replaceChildren(
    ...scale.ticks.map(([share, textContent]) => {
      const tick = Object.assign(document.createElement("span"), { textContent });
      tick.style.left = `${100 * share}%`;
      return tick;
    }),
  );
}

async function showProduct() {
  const product = state.site.products[element("product").selectedIndex];
  const base = await store.load(`${product.id}-base`);
  // On the same map, the place that was picked stays.
  const mark = product.aspect === state.product?.aspect ? view.mark : null;
  Object.assign(state, { product, places: await store.unpack(base.places), node: null, series: null });
  await view.setBase(base, product.aspect);
  element("step").max = product.steps.length - 1;
  element("play").hidden = element("step").hidden = product.steps.length < 2;
  element("thinned").hidden = !product.isThinned;
  showLegend(product);
  await showStep();
  if (mark) await pick(...mark);
}

let playing = null;
async function togglePlaying() {
  const own = (playing = playing ? null : {});
  element("play").textContent = playing ? "Pause" : "Play";
  while (own && playing === own) {
    element("step").value = (state.step + 1) % state.product.steps.length;
    await Promise.all([inTurn(showStep), new Promise((resolve) => setTimeout(resolve, 250))]);
  }
}

function saveRows(suffix, rows) {
  const { name, units } = state.product;
  const cellsOf = ([step, node, value]) => [state.product.steps[step].time, ...placeOf(node).map(decimalOf), decimalOf(value), units];
  saveCsv(`${name}_${suffix}`, [["time", "lon", "lat", name, "units"], ...rows.map(cellsOf)]);
}

element("product").onchange = () => inTurn(showProduct);
element("step").oninput = () => inTurn(showStep);
element("play").onclick = togglePlaying;
element("series").onclick = ({ offsetX }) => {
  element("step").value = state.xs.reduce((best, x, n) => (Math.abs(x - offsetX) < Math.abs(state.xs[best] - offsetX) ? n : best), 0);
  inTurn(showStep);
};
element("save-series").onclick = () => saveRows("series", Array.from(state.series, (value, step) => [step, state.node, value]));
element("save-map").onclick = () => {
  // A large cell has several nodes.
  const cells = new Map();
  state.values.forEach((value, node) => Number.isNaN(value) || cells.set(String(placeOf(node)), [state.step, node, value]));
  saveRows(state.product.steps[state.step].label || "map", [...cells.values()]);
};

inTurn(async () => {
  const site = (state.site = await store.load("site"));
  document.title = element("title").textContent = site.title;
  element("credit").textContent = site.credit;
  element("product").append(...site.products.map(({ title }) => new Option(title)));
  element("product").hidden = site.products.length < 2;
  await showProduct();
});
