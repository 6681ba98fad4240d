// A detector's evaluation: precision against recall, and the worst pictures with their boxes.

const MOST_CLASS_CURVES = 7;
const BOX_COLUMNS = [
  { title: "Class", key: "id" },
  { title: "Boxes", key: "examples" },
  { title: "AP at IoU 0.5", key: "ap_50" },
  { title: "COCO AP", key: "ap" },
];

// The precisions are those at recalls evenly spaced from 0 to 1.
function precisionLine(label, precisions, index) {
  const points = precisions.map((mean, k) => ({ recall: k / (precisions.length - 1), mean, low: mean, high: mean }));
  return { label, colour: colourOf(index), points };
}

function precisionCard(head) {
  const title = "Precision against recall";
  if (!head.precisions) return card(title, "", html("p", { class: "empty" }, "There is no object to find."));
  const commonest = head.classes.filter((one) => one.precisions).sort((a, b) => b.boxes - a.boxes);
  const curves = commonest.length === 1
    ? commonest
    : [{ name: "all classes", precisions: head.precisions }, ...commonest.slice(0, MOST_CLASS_CURVES)];
  const lines = curves.map(({ name, precisions }, index) => precisionLine(name, precisions, index));
  const chart = lineChart(lines, { title, axis: "recall", format: percent, tickFormat: roundPercent, fromZero: true });
  const legend = lines.map((line) => html("span", { class: "run" }, swatch(line.colour), line.label));
  return card(`${title}, at IoU 0.5`, legend, chart);
}

function outline([top, left, bottom, right], [height, width], kind, title) {
  const place = { x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height };
  return svg("rect", { class: kind, ...place }, svg("title", {}, title));
}

function boxesFigure(picture, nameOf) {
  const { size, objects, detections } = picture;
  const drawing = picture.thumbnail?.startsWith("data:image/")
    ? svg("svg", { class: "boxes", viewBox: `0 0 ${size[1]} ${size[0]}`, role: "img", "aria-label": picture.location },
      svg("image", { href: picture.thumbnail, width: size[1], height: size[0], preserveAspectRatio: "none" }),
      objects.map(({ box, label, is_missed: isMissed }) =>
        outline(box, size, isMissed ? "object missed" : "object", nameOf(label))),
      detections.map(({ box, label, score, is_wrong: isWrong }) =>
        outline(box, size, isWrong ? "found wrong" : "found", `${nameOf(label)}, ${percent(score)}`)))
    : html("p", { class: "empty" }, picture.problem ?? "No picture");
  return html("figure", { title: picture.location }, drawing,
    html("figcaption", {},
      html("p", {}, `${whole(picture.missed)} missed, ${whole(picture.wrong)} wrong`),
      html("p", { class: "location hint" }, html("bdi", {}, picture.location))));
}

function worstPicturesCard(head) {
  if (head.worst_pictures.length === 0) return false;
  const figures = head.worst_pictures.map((picture) => boxesFigure(picture, (label) => head.classes[label].name));
  return card("Worst pictures", "Dashed: labelled. Solid: detected. Red: missed or wrong",
    html("div", { id: "worst" }, figures));
}

function boxesView(evaluation, head) {
  const best = head.best_threshold;
  const tiles = html("div", { class: "tiles" },
    tile("COCO mAP", percent(head.map), "at IoU 0.5 to 0.95"),
    tile("Pascal mAP", percent(head.map_50), "at IoU 0.5"),
    tile("Best --min_score", decimal(best?.score), `precision ${percent(best?.precision)}, recall ${percent(best?.recall)}`),
    examplesTile(evaluation));
  const classes = head.classes.map((one) => ({ ...one, examples: one.boxes }));
  const list = classesCard(classes, BOX_COLUMNS, { title: "Average precision", sortedBy: "ap" });
  return [tiles, html("div", { class: "pair" }, precisionCard(head), list), worstPicturesCard(head)];
}
