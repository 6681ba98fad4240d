// The charts of what was logged while training. A series is a key in one of a run's two histories.

function qualityCharts(runs, head) {
  const of = head === undefined ? "" : ` of ${head}`;
  const loss = {
    title: `Loss${of}`, head, format: decimal, mayBeLogarithmic: true,
    series: [
      { history: "training", key: "loss", label: "training" },
      { history: "validation", key: "loss", label: "validation", dashed: true },
    ],
  };
  const scoreChart = (title, ...series) => ({
    title: title + of, head, format: percent, tickFormat: roundPercent,
    series: series.map((one) => ({ history: "validation", ...one })),
  });
  const scores = [
    scoreChart("Accuracy", { key: "accuracy", label: "top 1" },
      { key: "recall_5", label: "top 5", dashed: true, isDullAt: 1 }),
    scoreChart("Mean average precision", { key: "mean_average_precision", label: "mAP" },
      { key: "f1", label: "F1", dashed: true }),
    scoreChart("Mean average precision", { key: "map", label: "COCO" },
      { key: "map_50", label: "at IoU 0.5", dashed: true }),
    scoreChart("Mean score of the heads", { key: "mean_score" }),
  ];
  const logged = scores.filter((chart) => linesOf(chart, runs, false).length > 0);
  return [loss, ...(logged.length > 0 ? logged : scores.slice(0, 1))];
}

const PROGRESS_CHARTS = [
  {
    title: "Learning rate", format: decimal, fromZero: true, mayBeLogarithmic: true,
    series: [{ history: "training", key: "learning_rate" }],
  },
  {
    title: "Images a second", format: decimal, fromZero: true,
    series: [{ history: "training", key: "images_per_sec" }],
  },
];

function chartsFor(runs) {
  const heads = runs
    .flatMap((run) => [run.training.heads, run.validation.heads])
    .filter((ofOneRun) => ofOneRun.length > 1)
    .flatMap((ofOneRun) => ofOneRun.map((head) => head.name));
  const ofHeads = [...new Set(heads)].flatMap((head) => qualityCharts(runs, head));
  return [...qualityCharts(runs), ...PROGRESS_CHARTS, ...ofHeads];
}

function linesOf(chart, runs, isComparison) {
  const lines = runs.flatMap((run) => chart.series.map((series, index) => {
    const history = run[series.history];
    const source = chart.head === undefined ? history : history.heads.find(({ name }) => name === chart.head);
    return {
      series,
      label: [isComparison && run.name, series.label].filter(Boolean).join(", ") || chart.title,
      colour: isComparison ? run.colour : colourOf(index),
      dashed: isComparison && series.dashed,
      points: source?.curves[series.key] ?? [],
      best: chart.head === undefined && series.key === history.best_metric && history.best,
    };
  }));
  // With five classes or fewer, the top five are always right.
  return lines.filter(({ series, points }) => points.some((point) => point.mean !== series.isDullAt));
}

function chartCard(chart, runs, view) {
  const isComparison = runs.length > 1;
  const lines = linesOf(chart, runs.filter((run) => !view.hidden.has(run)), isComparison);
  const legend = chart.series.map((series) => {
    const line = lines.find((drawn) => drawn.series === series);
    const colour = isComparison ? "var(--muted)" : line?.colour;
    return series.label && line && html("span", {}, swatch(colour, line.dashed), series.label);
  });
  if (lines.length === 0) return card(chart.title, "", html("p", { class: "empty" }, "Nothing was logged."));
  const logarithmic = view.logarithmic && chart.mayBeLogarithmic;
  return card(chart.title, legend, lineChart(lines, { ...chart, axis: view.axis, logarithmic }));
}

function missingCurves(runs) {
  const notes = [];
  const names = (history) =>
    runs.filter((run) => !run[history].curves.loss).map((run) => run.name).join(", ");
  if (names("training")) {
    notes.push(note(`No step is in the metrics.jsonl of ${names("training")}. ` +
      "Training adds one every --log_every_n_steps."));
  }
  if (names("validation")) {
    notes.push(note(`There was no validation while training ${names("validation")}, so there is no ` +
      "curve of accuracy. To get one, train with --eval_every_n_epochs=1."));
  }
  return notes;
}

function curvesSection(runs) {
  const view = { axis: "step", logarithmic: false, hidden: new Set() };
  const charts = html("div", { class: "pair" });
  const draw = () => refill(charts, chartsFor(runs).map((chart) => chartCard(chart, runs, view)));
  const change = (changes) => {
    Object.assign(view, changes);
    draw();
  };
  const toggle = (run) => html("button", {
    "aria-pressed": true,
    click: (event) => {
      if (!view.hidden.delete(run)) view.hidden.add(run);
      event.currentTarget.setAttribute("aria-pressed", !view.hidden.has(run));
      draw();
    },
  }, runLabel(run));

  const controls = [
    runs.length > 1 && html("div", { class: "toggles" }, runs.map(toggle)),
    choice("Horizontal axis", ["Steps", "Epochs"], (index) => change({ axis: ["step", "epoch"][index] })),
    choice("Scale", ["Linear", "Log"], (index) => change({ logarithmic: index === 1 })),
  ];
  return section("curves", "Training", controls, draw(), missingCurves(runs));
}

