// The page of a cross-validation: its score, its folds, and the labels that may be wrong.

function foldsCard({ folds, score_name: name }, title) {
  const rows = folds.map((fold) => html("tr", {},
    html("td", { class: "name" }, `Fold ${fold.fold}`), html("td", {}, whole(fold.examples)),
    shareCell(fold[name]), html("td", {}, decimal(fold.loss))));
  return card("Folds", "Each is scored by a model that has not seen it",
    table({ id: "folds", class: "list" }, ["", "Examples", title, "Loss"], rows));
}

function suspectsCard(suspects) {
  const title = "Most likely to be mislabelled";
  if (suspects.length === 0) return card(title, "", html("p", { class: "empty" }, "The models agree with every label."));
  const shown = suspects.filter((suspect) => "location" in suspect);
  const hint = shown.length < suspects.length
    ? `The first ${whole(shown.length)} of ${whole(suspects.length)}`
    : "The least probable label comes first";
  const figures = shown.map((suspect) => mistakeFigure(suspect, suspect.predicted, suspect.label));
  return card(title, hint, html("div", { id: "suspects" }, figures));
}

function crossValidationSections(run) {
  const results = run.cross_validation;
  const name = results.score_name;
  const title = SCORE_TITLES[name];
  const tiles = html("div", { class: "tiles" },
    tile(title, percent(results[name]), `± ${percent(results[`${name}_std`])} over ${countOf(results.folds.length, "fold")}`),
    tile("Suspect labels", whole(results.suspects.length), `of ${whole(results.examples)}`));
  const summary = html("div", { class: "stack" }, tiles, suspectsCard(results.suspects), foldsCard(results, title));
  return [html("h1", {}, run.name), section("cross-validation", "Cross-validation", false, summary), evaluationSection([run])];
}
