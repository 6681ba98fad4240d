// The runs' flags: those that differ, and all of them.

function flagCell(flag) {
  if (!flag) return html("td", { class: "hint" }, ABSENT);
  if (flag.is_set) return html("td", {}, flag.value);
  return html("td", { class: "hint" }, flag.value ? `${flag.value} (chosen)` : "unset");
}

function flagTable(id, runs, names) {
  const rows = names.map((name) => html("tr", {},
    html("th", { scope: "row" }, `--${name}`),
    runs.map((run) => flagCell(run.flags.find((flag) => flag.name === name)))));
  return table({ id, class: "flags" }, ["Flag", ...runs.map(runLabel)], rows);
}

function differingFlags(runs, names) {
  const differs = (name) => new Set(runs.map((run) => flagOf(run, name))).size > 1;
  const differing = names.filter((name) => name !== "train_dir" && differs(name));
  if (differing.length === 0) return note("The runs have the same flags.");
  return card("Flags that differ", "", flagTable("differing-flags", runs, differing));
}

function flagsSection(runs) {
  const known = runs.filter((run) => run.flags.length > 0);
  const names = [...new Set(known.flatMap((run) => run.flags.map((flag) => flag.name)))];
  const summary = html("summary", {}, `All ${countOf(names.length, "flag")}`);
  return section("flags", "Flags", [],
    known.length > 1 && differingFlags(known, names),
    known.length > 0 &&
      html("details", { class: "card" }, summary, flagTable("all-flags", known, [...names].sort())),
    runs.filter((run) => !known.includes(run)).map((run) =>
      note(`The flags of ${run.name} are not known. Training writes them to flags.txt as it starts.`)));
}

