// What evaluations of every kind are made of: lists of classes and of pairs, and the count of examples.

const MOST_PAIRS = 50;
const MOST_CLASS_ROWS = 1001;

const CLASS_COLUMNS = [
  { title: "Class", key: "id" },
  { title: "Examples", key: "examples" },
  { title: "Precision", key: "precision" },
  { title: "Recall", key: "recall" },
  { title: "F1", key: "f1" },
];
const TAG_COLUMNS = [...CLASS_COLUMNS, { title: "Average precision", key: "average_precision" }];

function shareCell(share, kind = "right") {
  return html("td", { class: `bar ${kind}`, style: `--share: ${share ?? 0}` }, percent(share));
}

// A button, if there is a close-up to turn to `ids`.
function className(name, ids, focus) {
  return html("td", { class: "name", title: name },
    focus ? html("button", { click: () => focus(ids) }, name) : name);
}

function pairsCard(matrix, focus) {
  const title = "Most confused pairs";
  if (matrix.mistakes.length === 0) return card(title, "", html("p", { class: "empty" }, "No mistakes."));
  const rows = matrix.mistakes.slice(0, MOST_PAIRS).map((cell) => {
    const ids = [cell.label, cell.guess];
    return html("tr", {},
      ids.map((id) => className(matrix.name(id), ids, focus)),
      html("td", {}, whole(cell.count)),
      shareCell(matrix.share(cell), "wrong"));
  });
  const hint = rows.length < matrix.mistakes.length && `${rows.length} of ${whole(matrix.mistakes.length)}`;
  const headings = ["True class", "Taken for", "Count", "Of the class"];
  return card(title, hint, table({ id: "pairs", class: "list" }, headings, rows));
}

function examplesTile({ examples, examples_in_split: inSplit, bad_examples: bad, split }) {
  const coverage = [`of ${whole(inSplit)} in ${split}`, bad > 0 && `${whole(bad)} unreadable`];
  return tile("Examples", whole(examples), coverage.filter(Boolean).join(", "));
}

// The columns after the first two hold shares.
function classesCard(countsOfClasses, columns, { focus, title = "Precision and recall", sortedBy = "recall" } = {}) {
  const classes = countsOfClasses.map((counts, id) => ({ ...counts, id }));
  const view = { key: sortedBy, direction: 1, search: "" };
  const list = html("div");

  const heading = ({ title, key }) => {
    const click = () => {
      Object.assign(view, { key, direction: key === view.key ? -view.direction : 1 });
      draw();
    };
    return html("button", { click }, title, key === view.key && (view.direction > 0 ? " ↑" : " ↓"));
  };
  const row = (counts) => html("tr", {},
    className(counts.name, [counts.id], focus), html("td", {}, whole(counts.examples)),
    columns.slice(2).map(({ key }) => shareCell(counts[key])));
  // What is undefined comes last in either direction.
  const compare = (a, b) =>
    (a[view.key] === null) - (b[view.key] === null) || view.direction * (a[view.key] - b[view.key]);

  function draw() {
    const found = classes.filter(({ name }) => name.toLowerCase().includes(view.search)).sort(compare);
    const left = found.length - MOST_CLASS_ROWS;
    return refill(list,
      table({ id: "classes", class: "list" }, columns.map(heading), found.slice(0, MOST_CLASS_ROWS).map(row)),
      left > 0 && html("p", { class: "hint" }, `Sort or search to see the other ${whole(left)}.`));
  }

  const input = (event) => {
    view.search = event.target.value.trim().toLowerCase();
    draw();
  };
  const search = classes.length > MOST_CLASSES_IN_TABLE &&
    html("input", { type: "search", placeholder: "Find a class", "aria-label": "Find a class", input });
  return card(title, search, draw());
}

