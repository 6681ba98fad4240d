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

// That of the checkpoint in best/, or else the evaluation's.
function accuracyOf(run) {
  const { best, best_examples: examples } = run.validation;
  if (best) {
    return [percent(best.mean),
      `best validation, at step ${whole(best.step)}; ${sampleOf(best.mean, examples)}`];
  }
  const { evaluation } = run;
  const accuracy = evaluation?.heads?.[0]?.accuracy;
  if (accuracy === undefined) return [ABSENT, "not scored yet"];
  return [percent(accuracy),
    `on ${evaluation.split}, at step ${whole(evaluation.global_step)}; ${sampleOf(accuracy, evaluation.examples)}`];
}

// Each is [title, value, detail].
function figuresOf(run) {
  const { loss, images_per_sec: speed, input_wait_share: waiting } = run.training.curves;
  const last = loss?.at(-1);
  return [
    ["Accuracy", ...accuracyOf(run)],
    ["Training loss", decimal(last?.mean), last && `from ${decimal(loss[0].mean)}`],
    ["Steps logged", whole(last?.step), last && `${decimal(last.epoch)} epochs`],
    ["Images a second", decimal(median(speed)), waiting && `${percent(median(waiting))} waiting for input`],
  ];
}

function comparison(runs) {
  const titles = figuresOf(runs[0]).map(([title]) => title);
  const rows = runs.map((run) => html("tr", {},
    html("th", { scope: "row" }, runLabel(run), html("small", {}, modelOf(run))),
    figuresOf(run).map(([, value, detail]) =>
      html("td", {}, html("strong", {}, value), html("small", {}, detail)))));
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

