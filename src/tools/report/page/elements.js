// Building the page. Text only ever becomes a text node or an attribute's value, never markup.

// An attribute that is a function listens for the event of its name. Children may be nested in
// arrays, and those that are false or absent are left out.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
    } else if (value !== undefined) {
      node.setAttribute(name, value);
    }
  }
  return refill(node, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child !== undefined && child !== null) node.append(child);
  }
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function section(id, title, controls, ...children) {
  return html("section", { id }, html("header", {}, html("h2", {}, title), controls), children);
}

function card(title, hint, ...children) {
  const heading = html("header", {}, html("h3", {}, title), html("p", { class: "hint" }, hint));
  return html("div", { class: "card" }, heading, children);
}

// Says what is missing, and the command that would supply it.
function note(text, command) {
  return html("div", { class: "note" }, html("p", {}, text), command && html("code", {}, command));
}

// `rows` are <tr> elements.
function table(attributes, headings, rows) {
  const cells = headings.map((heading) => html("th", { scope: "col" }, heading));
  const head = html("thead", {}, html("tr", {}, cells));
  return html("div", { class: "scroller" }, html("table", attributes, head, html("tbody", {}, rows)));
}

function tile(title, value, detail) {
  return html("div", { class: "tile" },
    html("span", {}, title), html("strong", {}, value), html("small", {}, detail));
}

// A row of buttons, of which one is pressed. It starts at the first.
function choice(label, options, choose) {
  const buttons = options.map((option, index) => {
    const click = () => {
      buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
      choose(index);
    };
    return html("button", { "aria-pressed": index === 0, click }, option);
  });
  return html("div", { class: "choice", role: "group", "aria-label": label }, buttons);
}

function swatch(colour, dashed) {
  return html("i", { class: dashed ? "swatch dashed" : "swatch", style: `color: ${colour}` });
}

function runLabel(run) {
  return html("span", { class: "run", title: run.folder }, swatch(run.colour), run.name);
}

const tooltip = html("div", { class: "tooltip", hidden: "" });

function showTooltip(event, ...children) {
  refill(tooltip, children).hidden = false;
  const margin = 14;
  const fitsRight = event.clientX + tooltip.offsetWidth + 2 * margin < innerWidth;
  const left = fitsRight ? event.clientX + margin : event.clientX - margin - tooltip.offsetWidth;
  const top = Math.min(event.clientY + margin, innerHeight - margin - tooltip.offsetHeight);
  tooltip.style.transform = `translate(${Math.max(left, 0)}px, ${top}px)`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

// The style sheet has eight. Further ones are spread around the wheel by the golden angle.
function colourOf(index) {
  return index < 8 ? `var(--colour-${index})` : `hsl(${(index * 137.5) % 360} 55% 50%)`;
}

