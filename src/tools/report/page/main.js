// Reads the runs that page.cc put in the page, and draws them.

function toPoint([step, epoch, mean, low, high]) {
  return { step, epoch, mean, low, high };
}

function unpackHistory(history) {
  for (const { curves } of [history, ...history.heads]) {
    for (const key of Object.keys(curves)) curves[key] = curves[key].map(toPoint);
  }
  history.best &&= toPoint(history.best);
}

// As few of each path's last parts as tell the runs apart.
function shortNames(folders) {
  const paths = folders.map((folder) => folder.split("/").filter(Boolean));
  const longest = Math.max(...paths.map((parts) => parts.length));
  for (let kept = 1; kept <= longest; ++kept) {
    const names = paths.map((parts) => parts.slice(-kept).join("/"));
    if (new Set(names).size === names.length) return names;
  }
  return folders;
}

function readRuns() {
  const runs = JSON.parse(document.getElementById("runs").textContent);
  const names = shortNames(runs.map((run) => run.folder));
  runs.forEach((run, index) => {
    Object.assign(run, { name: names[index], colour: colourOf(index) });
    [run.training, run.validation].forEach(unpackHistory);
  });
  return runs;
}

function trainingSections(runs) {
  const [curves, flags, evaluation] = [curvesSection(runs), flagsSection(runs), evaluationSection(runs)];
  // Between runs, the flags are what explains the curves.
  return [overview(runs), runs.length > 1 ? [curves, flags, evaluation] : [curves, evaluation, flags]];
}

function drawPage(runs) {
  document.title = `${runs.map((run) => run.name).join(", ")}: training report`;
  const isCrossValidation = runs.length === 1 && runs[0].cross_validation;
  const sections = isCrossValidation ? crossValidationSections(runs[0]) : trainingSections(runs);
  const brand = html("p", { class: "brand" }, "train_image_classifier report");
  document.body.append(html("main", {}, brand, sections), tooltip);
}

drawPage(readRuns());
