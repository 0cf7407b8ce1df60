// Making elements. Text only ever becomes text nodes, so names and comments cannot become markup.

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  undo: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  hint: "M9 18h6M10 21h4M9 15c0-2-3-3-3-6a6 6 0 0 1 12 0c0 3-3 4-3 6z",
  flip: "M8 20V4M4 8l4-4 4 4M16 4v16M12 16l4 4 4-4",
  resign: "M5 21V4h13l-3 4.5 3 4.5H5",
  add: "M12 5v14M5 12h14",
  load: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  save: "M12 4v11M7 10l5 5 5-5M4 15v5h16v-5",
  chart: "M4 4v16h16M8 14l4-5 3 3 5-6",
  tree: "M12 4v6M6 20v-5h12v5M12 10v10",
  first: "M6 5v14M18 5l-8 7 8 7",
  back: "M15 5l-8 7 8 7",
  forward: "M9 5l8 7-8 7",
  last: "M18 5v14M6 5l8 7-8 7",
  play: "M7 5v14l12-7z",
  pause: "M8 5v14M16 5v14",
  stop: "M6 6h12v12H6z",
};

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const h = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
export const s = (tag, attributes, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
export const fill = (element, ...children) => element.replaceChildren(...present(children));
export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

/** A picture from the server, which has escaped whatever text it holds. */
export function picture(text) {
  return document.adoptNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
}

export const icon = (name) =>
  s("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, s("path", { d: ICONS[name] }));

export function button(label, onclick, { symbol, key, bare, ...attributes } = {}) {
  const title = key ? `${label} (${key})` : bare && label;
  const named = { type: "button", onclick, title, "aria-label": bare && label, ...attributes };
  return h("button", named, symbol && icon(symbol), !bare && h("span", null, label));
}

/** `options` are values, or pairs of a value and its label. */
export function select(options, value, attributes) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const items = pairs.map(([each, label]) => h("option", { value: each, selected: `${each}` === `${value}` }, label));
  return h("select", attributes, items);
}

export function field(label, control) {
  control.setAttribute("aria-label", label);
  return h("label", { class: "field" }, h("span", null, label), control);
}

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", null, title), children);
export const note = (...text) => h("p", { class: "note" }, text);

export function swatch(colour) {
  return s(
    "svg",
    { class: "swatch", viewBox: "0 0 20 20", "aria-hidden": "true" },
    s("circle", { cx: 10, cy: 10, r: 9, fill: colour }),
  );
}

/** A bar that is filled from one share of its width to another. */
export function bar(from, to, kind = "") {
  const part = h("i", { class: kind });
  Object.assign(part.style, { marginLeft: `${100 * Math.min(from, to)}%`, width: `${100 * Math.abs(to - from)}%` });
  return h("span", { class: "bar" }, part);
}

/** A form in a modal dialog. It closes once `onsubmit` has succeeded, and shows the error if not. */
export function dialog(title, content, action, onsubmit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const submit = once(async () => {
    try {
      if ((await onsubmit()) !== false) box.close();
    } catch (error) {
      problem.textContent = error.message;
    }
  });
  const actions = h(
    "div",
    { class: "row end" },
    button("Cancel", () => box.close()),
    h("button", { class: "primary" }, action),
  );
  const form = h("form", { class: "stack", onsubmit: submit }, h("h2", null, title), content, problem, actions);
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.querySelector("main").prepend(box);
  box.showModal();
  return form;
}

/** A message above the page. It stays until it is dismissed, or replaced. */
export function notice(message) {
  fill(document.getElementById("toast"), message && [h("span", null, message), button("Dismiss", () => notice(""))]);
}

/** An error that stays where it arose, with a way to try again. */
export const failure = (error, retry) =>
  h(
    "div",
    { class: "stack failure" },
    h("p", { class: "problem", role: "alert" }, error.message),
    button("Try again", retry),
  );

/** A handler that cannot run twice at once, as a double click would have it. */
export function once(handler) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await handler(event);
    } finally {
      busy = false;
    }
  };
}

/** Single keys, but not while the person types or a dialog is open. */
export function shortcuts(actions, signal) {
  const listener = (event) => {
    const busy =
      event.target.closest("input, textarea, select, dialog") || event.ctrlKey || event.metaKey || event.altKey;
    if (busy || event.defaultPrevented || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  };
  document.addEventListener("keydown", listener, { signal });
}
