// One head of one run's evaluation at a time.

// `guess` is what the model said, and `label` what the dataset says.
function mistakeFigure(mistake, guess, label) {
  const picture = mistake.thumbnail?.startsWith("data:image/")
    ? html("img", { src: mistake.thumbnail, alt: label })
    : html("p", { class: "empty" }, mistake.problem ?? "No picture");
  return html("figure", { title: `${mistake.location}\n${label}, taken for ${guess}` }, picture,
    html("figcaption", {},
      html("p", { class: "guess" }, html("span", {}, guess), html("span", {}, percent(mistake.probability))),
      html("p", {}, html("span", { class: "hint" }, "labelled "), label),
      html("p", { class: "location hint" }, html("bdi", {}, mistake.location))));
}

function mistakesCard(figures) {
  if (figures.length === 0) return false;
  return card("Most confident mistakes", "Wrong labels often show up here", html("div", { id: "mistakes" }, figures));
}

function tagsView(evaluation, head) {
  const present = head.classes.filter(({ examples }) => examples > 0);
  const tiles = html("div", { class: "tiles" },
    tile("Mean average precision", percent(head.mean_average_precision), `over ${countOf(present.length, "tag")}`),
    tile("F1", percent(head.f1), `precision ${percent(head.precision)}, recall ${percent(head.recall)}`),
    tile("Loss", decimal(head.loss), "binary cross-entropy"),
    examplesTile(evaluation));
  const figures = head.mistakes.map((mistake) => {
    const { name } = head.classes[mistake.tag];
    return mistake.is_labelled
      ? mistakeFigure({ ...mistake, probability: 1 - mistake.probability }, `not ${name}`, name)
      : mistakeFigure(mistake, name, `not ${name}`);
  });
  return [tiles, classesCard(head.classes, TAG_COLUMNS), mistakesCard(figures)];
}

function evaluationTiles(evaluation, head) {
  const recalls = head.classes.map((counts) => counts.recall).filter((recall) => recall !== null);
  const meanRecall = recalls.reduce((sum, recall) => sum + recall) / recalls.length;
  return html("div", { class: "tiles" },
    tile("Accuracy", percent(head.accuracy), `${percent(head.recall_5)} in the top 5`),
    tile("Mean recall", percent(meanRecall), `over ${countOf(recalls.length, "class", "classes")}`),
    tile("Loss", decimal(head.loss), "cross-entropy"),
    examplesTile(evaluation));
}

function classesView(evaluation, head) {
  const matrix = new Matrix(head);
  const { cards, focus } = matrixCards(matrix);
  const lists = [classesCard(matrix.classes, CLASS_COLUMNS, { focus }), pairsCard(matrix, focus)];
  const isSmall = matrix.classes.length <= CLASSES_IN_CLOSE_UP;
  const layout = cards.length === 1 && !isSmall
    ? [cards, html("div", { class: "pair" }, lists)]
    : html("div", { class: "pair" }, cards, lists);
  const figures = head.mistakes.map((mistake) =>
    mistakeFigure(mistake, matrix.name(mistake.predicted), matrix.name(mistake.label)));
  return [evaluationTiles(evaluation, head), layout, mistakesCard(figures)];
}

// By the head's score.
const HEAD_VIEWS = { mean_average_precision: tagsView, map: boxesView, accuracy: classesView };

function headView(evaluation, head) {
  const score = Object.keys(HEAD_VIEWS).find((key) => key in head) ?? "accuracy";
  return HEAD_VIEWS[score](evaluation, head);
}

function howToEvaluate(run, problem) {
  const evaluate = command("eval", `--checkpoint_path=${run.folder}`, `--eval_dir=${run.folder}/eval`);
  return note(`${problem} For each class's results and the worst mistakes, run this, and then report again:`, evaluate);
}

function runView(run) {
  const { evaluation } = run;
  if (evaluation === undefined) return howToEvaluate(run, `${run.name} has not been evaluated.`);
  try {
    const view = html("div", { class: "stack" });
    const show = (index) => refill(view, headView(evaluation, evaluation.heads[index]));
    const subject = run.cross_validation ? "The out-of-fold predictions" : `The checkpoint of step ${whole(evaluation.global_step)}`;
    return [
      html("p", { class: "subject" }, `${subject}, from ${run.eval_dir}`),
      evaluation.heads.length > 1 && choice("Head", evaluation.heads.map((head) => head.name), show),
      show(0),
    ];
  } catch (error) {
    return howToEvaluate(run, `The evaluation in ${run.eval_dir} cannot be shown (${error.message}).`);
  }
}

function evaluationSection(runs) {
  const evaluatedFirst = [...runs].sort((a, b) => !a.evaluation - !b.evaluation);
  const view = html("div", { class: "stack" });
  const show = (index) => refill(view, runView(evaluatedFirst[index]));
  const controls = runs.length > 1 && choice("Run", evaluatedFirst.map(runLabel), show);
  return section("evaluation", "Evaluation", controls, show(0));
}

