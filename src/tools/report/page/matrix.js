// The confusion matrix. A few classes get a table of counts. Many get a map of the whole, and
// beside it such a table for one class and those that it is confused with.

const MOST_CLASSES_IN_TABLE = 20;
const CLASSES_IN_CLOSE_UP = 10;
const MAP_PIXELS = 1000;

class Matrix {
  constructor(head) {
    this.classes = head.classes;
    this.cells = head.confusion.map(([label, guess, count]) => ({ label, guess, count }));
    this.mistakes = this.cells.filter((cell) => cell.label !== cell.guess).sort((a, b) => b.count - a.count);
    this.counts = new Map(this.cells.map((cell) => [`${cell.label},${cell.guess}`, cell.count]));
  }

  name(id) {
    return this.classes[id].name;
  }

  cell(label, guess) {
    return { label, guess, count: this.counts.get(`${label},${guess}`) ?? 0 };
  }

  // Of the true class's examples.
  share({ label, count }) {
    return count / (this.classes[label].examples || 1);
  }

  // The given classes, and then whichever are most confused with any taken so far.
  neighbourhood(ids) {
    const taken = new Set(ids);
    while (taken.size < CLASSES_IN_CLOSE_UP) {
      const leadsOutOf = (group) => (cell) => group.has(cell.label) !== group.has(cell.guess) &&
        !(taken.has(cell.label) && taken.has(cell.guess));
      const next = this.mistakes.find(leadsOutOf(new Set(ids))) ?? this.mistakes.find(leadsOutOf(taken));
      if (!next) break;
      taken.add(next.label).add(next.guess);
    }
    return [...taken];
  }

  describe(cell) {
    const { label, guess, count } = cell;
    const verdict = label === guess ? "correct" : ["taken for ", html("strong", {}, this.name(guess))];
    return [html("strong", {}, this.name(label)), " ", verdict,
      html("p", { class: "hint" },
        `${whole(count)} of ${whole(this.classes[label].examples)}, ${percent(this.share(cell))}`)];
  }
}

function countCell(matrix, cell) {
  // By the root, since the mistakes that matter are often a few percent.
  const strength = Math.sqrt(matrix.share(cell));
  return html("td", {
    class: `${cell.label === cell.guess ? "right" : "wrong"} ${strength > 0.65 ? "strong" : ""}`,
    style: `--strength: ${strength}`,
    pointermove: (event) => showTooltip(event, matrix.describe(cell)),
    pointerleave: hideTooltip,
  }, cell.count > 0 && whole(cell.count));
}

function countTable(matrix, ids) {
  const isPart = ids.length < matrix.classes.length;
  const name = (id) => html("span", { title: matrix.name(id) }, matrix.name(id));
  const rows = ids.map((label) => {
    const cells = ids.map((guess) => matrix.cell(label, guess));
    const others = cells.reduce((left, cell) => left - cell.count, matrix.classes[label].examples);
    return html("tr", {},
      html("th", { scope: "row" }, name(label)),
      cells.map((cell) => countCell(matrix, cell)),
      isPart && html("td", { class: "hint" }, others > 0 && whole(others)));
  });
  const rest = isPart ? [html("span", { class: "hint" }, "all others")] : [];
  const side = Math.min(Math.max(350 / ids.length, 34), 70);
  return table({ class: "matrix", style: `--cell: ${side}px` }, ["", ...ids.map(name), ...rest], rows);
}

function paintMap(canvas, matrix) {
  const context = canvas.getContext("2d");
  const pitch = MAP_PIXELS / matrix.classes.length;
  const largest = matrix.mistakes.reduce((most, cell) => Math.max(most, matrix.share(cell)), 0);
  const paint = (cell, colour, strength, leastSize) => {
    const size = Math.max(pitch, leastSize);
    const corner = (id) => (id + 0.5) * pitch - size / 2;
    context.fillStyle = colour;
    context.globalAlpha = 0.2 + 0.8 * strength;
    context.fillRect(corner(cell.guess), corner(cell.label), size, size);
  };
  for (const cell of matrix.cells) {
    if (cell.label === cell.guess) paint(cell, "#3b76e0", matrix.share(cell), 3);
  }
  // A cell may be smaller than a pixel, so the worse a mistake, the larger it is drawn.
  for (const cell of [...matrix.mistakes].reverse()) {
    const strength = matrix.share(cell) / largest;
    paint(cell, "#e0532f", strength, 3 + 9 * strength);
  }
}

// `focus` is given the classes of the cell that was clicked.
function matrixMap(matrix, focus) {
  const cellAt = (event) => {
    const box = event.target.getBoundingClientRect();
    const guess = ((event.clientX - box.left) / box.width) * matrix.classes.length - 0.5;
    const label = ((event.clientY - box.top) / box.height) * matrix.classes.length - 0.5;
    const distance = (cell) => Math.hypot(cell.label - label, cell.guess - guess);
    return matrix.cells.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best));
  };
  const canvas = html("canvas", {
    width: MAP_PIXELS, height: MAP_PIXELS, role: "img", "aria-label": "The whole confusion matrix",
    pointermove: (event) => showTooltip(event, matrix.describe(cellAt(event))),
    pointerleave: hideTooltip,
    click: (event) => {
      const { label, guess } = cellAt(event);
      focus([label, guess]);
    },
  });
  paintMap(canvas, matrix);
  return canvas;
}

// Gives the cards, and for many classes a function that turns the close-up to some of them.
function matrixCards(matrix) {
  const hint = "Rows are true classes, and columns predictions";
  if (matrix.classes.length <= MOST_CLASSES_IN_TABLE) {
    return { cards: [card("Confusion matrix", hint, countTable(matrix, [...matrix.classes.keys()]))] };
  }
  const closeUp = html("div", { id: "close-up" });
  const show = (ids) => refill(closeUp, countTable(matrix, matrix.neighbourhood(ids)));
  const focus = (ids) => show(ids).scrollIntoView({ block: "nearest", behavior: "smooth" });
  const worst = matrix.mistakes[0] ?? matrix.cells[0];
  const cards = [
    card("Confusion matrix", hint, matrixMap(matrix, focus)),
    card("Close-up", "Click the map, a pair or a class", show([worst.label, worst.guess])),
  ];
  return { cards, focus };
}

