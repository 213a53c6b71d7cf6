// The series at a place, and tables to download.
"use strict";

/** The shortest decimal that is the same 32-bit float; empty for a missing one. */
function decimalOf(value) {
  for (let digits = 1; !Number.isNaN(value); digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return "";
}

const shown = (value, digits = 4) => String(Number(value.toPrecision(digits))).replace("-", "−");

/** Returns the x of each step. */
function drawSeries(canvas, steps, values, now) {
  const context = contextOf(canvas);
  const known = values.filter((value) => !Number.isNaN(value));
  const [least, most] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b)));
  const rough = (most - least || Math.abs(most) || 1) / 4;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const spacing = decade * [1, 2, 5, 10].find((lead) => lead * decade >= rough);
  const low = Math.floor(least / spacing);
  const high = Math.max(Math.ceil(most / spacing), low + 1);
  const [left, right, top, bottom] = [58, canvas.clientWidth - 6, 8, canvas.clientHeight - 22];
  const span = steps.at(-1).seconds - steps[0].seconds;
  const xs = steps.map(({ seconds }) => left + ((seconds - steps[0].seconds) / span) * (right - left));
  const yOf = (value) => bottom - ((value / spacing - low) / (high - low)) * (bottom - top);
  const line = (colour, points) => {
    context.beginPath();
    points.forEach(([x, y], n) => context[Number.isNaN(points[n - 1]?.[1] ?? NaN) ? "moveTo" : "lineTo"](x, y));
    Object.assign(context, { strokeStyle: colour }).stroke();
  };
  context.textAlign = "right";
  for (let n = low; n <= high; n++) {
    line(n ? "#e3e6ea" : "#8c959f", [[left, yOf(n * spacing)], [right, yOf(n * spacing)]]);
    context.fillText(shown(n * spacing, 7), left - 6, yOf(n * spacing) + 4);
  }
  context.fillText(steps.at(-1).label, right, bottom + 17);
  Object.assign(context, { textAlign: "left" }).fillText(steps[0].label, left, bottom + 17);
  line("#d9480f", [[xs[now], top], [xs[now], bottom]]);
  Object.assign(context, { lineWidth: 1.6, fillStyle: "#2a6fbb" });
  line("#2a6fbb", xs.map((x, n) => [x, yOf(values[n])]));
  xs.forEach((x, n) => context.fillRect(x - 1.5, yOf(values[n]) - 1.5, 3, 3));
  return xs;
}

/** Text is quoted, and begins with ' if a spreadsheet would run it. */
function saveCsv(name, rows) {
  const cellOf = (cell) =>
    typeof cell === "number" || cell === "" ? cell : `"${cell.replace(/^\s*[=+\-@]|^[\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...rows.map((row) => `${row.map(cellOf).join(",")}\n`)], { type: "text/csv" }));
  link.download = `${name.replace(/[^\p{L}\p{N}_-]+/gu, "_")}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
