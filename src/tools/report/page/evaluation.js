// One head of one run's evaluation at a time.

function mistakeFigure(mistake, matrix) {
  const [label, guess] = [matrix.name(mistake.label), matrix.name(mistake.predicted)];
  const picture = mistake.thumbnail?.startsWith("data:image/")
    ? html("img", { src: mistake.thumbnail, alt: label })
    : html("p", { class: "empty" }, mistake.problem ?? "No picture");
  return html("figure", { title: `${mistake.location}\n${label}, taken for ${guess}` }, picture,
    html("figcaption", {},
      html("p", { class: "guess" }, html("span", {}, guess), html("span", {}, percent(mistake.probability))),
      html("p", {}, html("span", { class: "hint" }, "labelled "), label),
      html("p", { class: "location hint" }, html("bdi", {}, mistake.location))));
}

function mistakesCard(head, matrix) {
  if (head.mistakes.length === 0) return false;
  return card("Most confident mistakes", "Wrong labels often show up here",
    html("div", { id: "mistakes" }, head.mistakes.map((mistake) => mistakeFigure(mistake, matrix))));
}

function evaluationTiles(evaluation, head) {
  const recalls = head.classes.map((counts) => counts.recall).filter((recall) => recall !== null);
  const meanRecall = recalls.reduce((sum, recall) => sum + recall) / recalls.length;
  const { examples, examples_in_split: inSplit, bad_examples: bad } = evaluation;
  const coverage = [`of ${whole(inSplit)} in ${evaluation.split}`, bad > 0 && `${whole(bad)} unreadable`];
  return html("div", { class: "tiles" },
    tile("Accuracy", percent(head.accuracy), `${percent(head.recall_5)} in the top 5`),
    tile("Mean recall", percent(meanRecall), `over ${countOf(recalls.length, "class", "classes")}`),
    tile("Loss", decimal(head.loss), "cross-entropy"),
    tile("Examples", whole(examples), coverage.filter(Boolean).join(", ")));
}

function headView(evaluation, head) {
  const matrix = new Matrix(head);
  const { cards, focus } = matrixCards(matrix);
  const lists = [classesCard(matrix, focus), pairsCard(matrix, focus)];
  const isSmall = matrix.classes.length <= CLASSES_IN_CLOSE_UP;
  const layout = cards.length === 1 && !isSmall
    ? [cards, html("div", { class: "pair" }, lists)]
    : html("div", { class: "pair" }, cards, lists);
  return [evaluationTiles(evaluation, head), layout, mistakesCard(head, matrix)];
}

function howToEvaluate(run, problem) {
  const evaluate = command("eval", `--checkpoint_path=${run.folder}`, `--eval_dir=${run.folder}/eval`);
  return note(`${problem} For a confusion matrix and the worst mistakes, run this, and then report again:`, evaluate);
}

function runView(run) {
  const { evaluation } = run;
  if (evaluation === undefined) return howToEvaluate(run, `${run.name} has not been evaluated.`);
  try {
    const view = html("div", { class: "stack" });
    const show = (index) => refill(view, headView(evaluation, evaluation.heads[index]));
    return [
      html("p", { class: "subject" }, `The checkpoint of step ${whole(evaluation.global_step)}, from ${run.eval_dir}`),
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

