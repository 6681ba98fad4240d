// The figures that sum a run up: tiles for one run, and a table for several.

function flagOf(run, name) {
  return run.flags.find((flag) => flag.name === name)?.value || undefined;
}

function modelOf(run) {
  return flagOf(run, "model_file")?.split("/").pop() ?? flagOf(run, "model_name");
}

function median(points = []) {
  return points.map((point) => point.mean).sort((a, b) => a - b)[points.length >> 1];
}

// Wilson's interval.
function sampleOf(accuracy, examples) {
  const spread = 1.959964 ** 2 / examples;
  const centre = (accuracy + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * accuracy * (1 - accuracy) + spread ** 2 / 4) / (1 + spread);
  const [low, high] = [Math.max(centre - half, 0), Math.min(centre + half, 1)];
  return `${countOf(examples, "picture")}, 95% interval ${percent(low)} to ${percent(high)}`;
}

const SCORE_TITLES = {
  accuracy: "Accuracy",
  mean_average_precision: "Mean average precision",
  mean_score: "Mean score of the heads",
  map: "COCO mAP",
};

// That of the checkpoint in best/, or else the evaluation's first head's.
function scoreOf(run) {
  const figure = (metric, value, source, examples) => {
    const sample = metric === "accuracy" ? sampleOf(value, examples) : countOf(examples, "picture");
    return [SCORE_TITLES[metric], percent(value), `${source}; ${sample}`];
  };
  const { best, best_metric: bestMetric, best_examples: examples } = run.validation;
  if (best) return figure(bestMetric, best.mean, `best validation, at step ${whole(best.step)}`, examples);

  const { evaluation } = run;
  const head = evaluation?.heads?.[0];
  const metric = Object.keys(SCORE_TITLES).find((key) => head?.[key] !== undefined);
  if (metric === undefined) return ["Accuracy", ABSENT, "not scored yet"];
  return figure(metric, head[metric], `on ${evaluation.split}, at step ${whole(evaluation.global_step)}`,
    evaluation.examples);
}

// Each is [title, value, detail].
function figuresOf(run) {
  const { loss, images_per_sec: speed, input_wait_share: waiting } = run.training.curves;
  const last = loss?.at(-1);
  return [
    scoreOf(run),
    ["Training loss", decimal(last?.mean), last && `from ${decimal(loss[0].mean)}`],
    ["Steps logged", whole(last?.step), last && `${decimal(last.epoch)} epochs`],
    ["Images a second", decimal(median(speed)), waiting && `${percent(median(waiting))} waiting for input`],
  ];
}

function comparison(runs) {
  const scored = runs.find((run) => scoreOf(run)[1] !== ABSENT) ?? runs[0];
  const titles = figuresOf(scored).map(([title]) => title);
  // A run with another kind of score than its column's says so.
  const cell = ([title, value, detail], column) => html("td", {}, html("strong", {}, value),
    html("small", {}, title === titles[column] || value === ABSENT ? detail : `${title}: ${detail}`));
  const rows = runs.map((run) => html("tr", {},
    html("th", { scope: "row" }, runLabel(run), html("small", {}, modelOf(run))),
    figuresOf(run).map(cell)));
  return html("div", { class: "card" }, table({ class: "comparison" }, ["Run", ...titles], rows));
}

function overview(runs) {
  const problems = runs.flatMap((run) => run.problems).map((problem) => note(problem));
  if (runs.length > 1) {
    return html("section", { id: "overview" },
      html("h1", {}, countOf(runs.length, "run")), comparison(runs), problems);
  }
  const [run] = runs;
  const subject = [modelOf(run), flagOf(run, "dataset_dir")].filter(Boolean).join(" on ");
  return html("section", { id: "overview" },
    html("h1", {}, run.name),
    html("p", { class: "subject" }, subject),
    html("div", { class: "tiles" }, figuresOf(run).map((figure) => tile(...figure))),
    problems);
}

