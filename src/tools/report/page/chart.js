// A line chart. A line is {label, colour, dashed, points, best}, and a point is
// {step, epoch, mean, low, high}, whose last two differ where it stands for several values.

const CHART = { width: 560, height: 250, left: 54, right: 14, top: 10, bottom: 26 };
const MOST_POINTS_WITH_DOTS = 30;

// A round step that cuts the span into about `parts`.
function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * [1, 2, 5, 10].find((factor) => span / (factor * power) <= parts * 1.2);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step - 1e-9);
  const last = Math.floor(high / step + 1e-9);
  return Array.from({ length: last - first + 1 }, (_, k) => (first + k) * step + 0);
}

// A scale has ticks, and gives a value's place from 0 to 1.
function linearScale(low, high, { roundsEnds, leastStep = 0 }) {
  if (high - low <= 1e-9 * Math.abs(high)) [low, high] = [Math.min(low, 0), Math.max(high, 0) || 1];
  const step = Math.max(roundStep(high - low, 5), leastStep);
  if (roundsEnds) {
    low = Math.floor(low / step + 1e-9) * step;
    high = Math.ceil(high / step - 1e-9) * step;
  }
  return { ticks: multiples(step, low, high), place: (value) => (value - low) / (high - low) };
}

function logScale(low, high) {
  const [from, to] = [Math.log10(low) - 0.05, Math.log10(high) + 0.05];
  const place = (value) => (Math.log10(Math.max(value, low)) - from) / (to - from);
  if (to - from < 1) return { ticks: multiples(roundStep(10 ** to - 10 ** from, 5), low, high), place };
  const factors = to - from < 3 ? [1, 2, 5] : [1];
  const ticks = multiples(Math.ceil((to - from) / 8), Math.floor(from), to)
    .flatMap((exponent) => factors.map((factor) => factor * 10 ** exponent));
  return { ticks: ticks.filter((tick) => tick >= low && tick <= 10 ** to), place };
}

function valueScale(points, { logarithmic, fromZero }) {
  const values = points.flatMap((point) => [point.low, point.high]);
  const positive = values.filter((value) => value > 0);
  if (logarithmic && positive.length > 0) return logScale(Math.min(...positive), Math.max(...positive));
  return linearScale(Math.min(...values, fromZero ? 0 : Infinity), Math.max(...values), { roundsEnds: true });
}

function drawLine(line, x, y) {
  const trace = (points, key) => points.map((point) => `${x(point)},${y(point[key])}`).join(" ");
  const dot = (point, kind, r) => svg("circle", { class: kind, cx: x(point), cy: y(point.mean), r });
  const { points } = line;
  const band = `${trace(points, "high")} ${trace([...points].reverse(), "low")}`;
  return svg("g", { style: `color: ${line.colour}` },
    points.some((point) => point.low < point.high) && svg("polygon", { class: "band", points: band }),
    svg("polyline", { class: line.dashed ? "line dashed" : "line", points: trace(points, "mean") }),
    points.length <= MOST_POINTS_WITH_DOTS && points.map((point) => dot(point, "dot", 2.5)),
    line.best && dot(line.best, "best", 5));
}

function placeOf({ step, epoch, recall }) {
  return recall === undefined ? `step ${whole(step)}, epoch ${decimal(epoch)}` : `recall ${roundPercent(recall)}`;
}

// Shows each line's value at the pointer.
function followPointer(plot, lines, x, y, format) {
  const marks = plot.appendChild(svg("g"));
  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    const pointer = ((event.clientX - box.left) / box.width) * CHART.width;
    const distance = (point) => Math.abs(x(point) - pointer);
    const nearest = lines.map((line) => ({
      line,
      point: line.points.reduce((best, point) => (distance(point) < distance(best) ? point : best)),
    }));
    refill(marks, nearest.map(({ line, point }) =>
      svg("circle", { cx: x(point), cy: y(point.mean), r: 4, style: `fill: ${line.colour}` })));
    showTooltip(event, html("table", {}, nearest.map(({ line, point }) => html("tr", {},
      html("td", {}, swatch(line.colour, line.dashed), line.label),
      html("td", {}, html("strong", {}, format(point.mean))),
      html("td", { class: "hint" }, placeOf(point))))));
  });
  plot.addEventListener("pointerleave", () => {
    refill(marks);
    hideTooltip();
  });
}

// `axis` is "step" or "epoch", or "recall" for points that have that in their place.
function lineChart(lines, { title, axis, format, tickFormat = compact, logarithmic, fromZero }) {
  const { width, height, left, right, top, bottom } = CHART;
  const points = lines.flatMap((line) => line.points);
  const end = Math.max(...points.map((point) => point[axis]));
  const across = linearScale(0, end, { leastStep: axis === "step" ? 1 : 0 });
  const up = valueScale(points, { logarithmic, fromZero });
  const toX = (value) => left + across.place(value) * (width - left - right);
  const x = (point) => toX(point[axis]);
  const y = (value) => height - bottom - up.place(value) * (height - top - bottom);

  const plot = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    up.ticks.map((tick) => [
      svg("line", { class: "rule", x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, tickFormat(tick)),
    ]),
    across.ticks.map((tick) => svg("text", { x: toX(tick), y: height - 6, "text-anchor": "middle" },
      tick === 0 ? `${axis} 0` : compact(tick))),
    lines.map((line) => drawLine(line, x, y)));
  followPointer(plot, lines, x, y, format);
  return plot;
}

