// One search of the See why view: its settings, and its tree a step at a time.

import { job, latest } from "./api.js";
import { Board } from "./board.js";
import { button, failure, field, fill, h, note, select } from "./dom.js";
import { kindTitle } from "./names.js";
import { drawTree, nodesAt, pathTo } from "./tree.js";
import { count, number } from "./words.js";

const TEXTBOOK = ["quiescence", "table", "ordering"]; // the switches that the textbook form turns off
const BEAT = 650; // milliseconds a step

function wanted(name, { min, max }) {
  const range = max ? `a whole number from ${min} to ${count(+max)}` : `a number, at least ${min}`;
  return `The ${name} must be ${range}, or be left empty.`;
}

/** `subject` gives what to search, and `onchange` hears of new settings. */
export function searchPane({ about, signal }, { title, kinds, settings, subject, onchange }) {
  const numeric = (value, limits) => h("input", { type: "number", value, placeholder: "any", min: 1, ...limits });
  const kind = select(kinds.map(kindTitle), settings.kind);
  const inputs = {
    depth: numeric(settings.depth, { max: about.limits.depth }),
    nodes: numeric(settings.nodes, { max: about.limits.nodes }),
    cost: numeric(settings.cost, { min: 0, step: "any", placeholder: "usual" }),
  };
  const textbook = h("input", { type: "checkbox", checked: settings.textbook });
  const [costRow, textbookRow] = [
    field("Time cost", inputs.cost),
    h("label", { class: "check" }, textbook, "Textbook form"),
  ];
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 0,
    "aria-label": "Step",
    oninput: () => jump(+slider.value),
  });
  const [verdict, sentence] = [h("div", { class: "verdict" }), h("p", { class: "sentence", "aria-live": "polite" })];
  const [canvas, board, nextSearch] = [
    h("div", { class: "tree", tabindex: 0, "aria-label": "Tree" }),
    new Board(),
    latest(signal),
  ];
  const replay = h("span");
  let [tree, line, step, timer, picked, toggled] = [null, null, 0, null, null, new Map()];

  function draw() {
    const [nodes, last] = [nodesAt(tree, step), tree.steps[step - 1]];
    const current = picked ?? last?.node ?? 0;
    const path = pathTo(nodes, current);
    const isOpen = (node) =>
      toggled.get(node.id) ?? (!node.id || (picked === null && node.best) || path.includes(node));
    const pick = (node) => {
      toggled = new Map(node.id && isOpen(node) && node.id === picked ? [[node.id, false]] : []);
      picked = node.id;
      draw();
    };
    fill(canvas, drawTree(nodes, current, isOpen, pick));
    const [mark, frame] = [canvas.querySelector(".halo")?.getBoundingClientRect(), canvas.getBoundingClientRect()];
    if (mark && (mark.top < frame.top || mark.bottom > frame.bottom))
      canvas.scrollTop += mark.top - frame.top - frame.height / 2;
    if (mark && (mark.left < frame.left || mark.right > frame.right))
      canvas.scrollLeft += mark.left - frame.left - frame.width / 2;
    slider.value = step;
    const moves = path.map(({ move }) => move);
    const words = picked
      ? `After ${path.map(({ name }) => name).join(", ")}.`
      : (last?.text ?? "Nothing is searched yet.");
    const unbroken = words.split(/(\S+-\S+)/).map((part, at) => (at % 2 ? h("span", { class: "whole" }, part) : part));
    fill(sentence, h("span", { class: "soft" }, `Step ${count(step)} of ${count(tree.steps.length)}`), unbroken);
    if (line) board.show({ ...line, moves: [...line.moves, ...moves] });
  }

  function go(target) {
    if (!tree) return;
    [step, picked, toggled] = [Math.max(0, Math.min(target, tree.steps.length)), null, new Map()];
    draw();
  }

  function setPlaying(playing) {
    clearInterval(timer);
    const focused = replay.contains(document.activeElement);
    timer = playing && setInterval(() => (step < tree.steps.length ? go(step + 1) : setPlaying(false)), BEAT);
    const toggle = () => {
      if (!timer && step === tree?.steps.length) go(0);
      setPlaying(tree && !timer);
    };
    fill(
      replay,
      button(timer ? "Pause" : "Replay", toggle, { symbol: timer ? "pause" : "play", bare: true, class: "primary" }),
    );
    if (focused) replay.firstChild.focus();
  }

  function jump(target) {
    setPlaying(false);
    go(target);
  }

  async function run() {
    const [searching, offered] = [nextSearch(), about.kinds[kind.value]];
    const switches = TEXTBOOK.filter((name) => offered.switches.includes(name));
    [costRow.hidden, textbookRow.hidden] = [!offered.cost, !switches.includes("table")];
    const numbers = Object.fromEntries(
      Object.entries(inputs).map(([key, input]) => [key, input.value === "" ? null : +input.value]),
    );
    onchange({ kind: kind.value, ...numbers, textbook: textbook.checked });
    const { known, depth, ...what } = subject();
    const player = {
      kind: kind.value,
      ...numbers,
      depth: numbers.depth ?? (textbookRow.hidden ? null : depth),
      cost: offered.cost ? numbers.cost : null,
      switches: Object.fromEntries(
        textbook.checked && !textbookRow.hidden ? switches.map((name) => [name, false]) : [],
      ),
      ...(offered.evaluates && known),
    };
    setPlaying(false);
    const [wrong] = Object.entries(inputs).find(([, input]) => !input.checkValidity()) ?? [];
    if (wrong) return fill(verdict, h("p", { class: "problem" }, wanted(wrong, inputs[wrong])));
    fill(verdict, note("Searching… The first time, a search is compiled."));
    try {
      tree = await job("tree", { ...what, player }, { signal: searching });
    } catch (error) {
      searching.throwIfAborted();
      fill(verdict, failure(error, run));
      tree = null;
      return void (shown.hidden = true);
    }
    const worth = tree.value === null ? "" : `, worth ${number(tree.value)}`;
    const seen = tree.nodes.filter(({ state }) => state === "open" || state === "done").length;
    const size = what.line ? `${count(tree.searched)} nodes` : `It looked at ${seen} of the ${tree.nodes.length} nodes`;
    const effort = `${size}${tree.truncated ? ", not all shown" : ""}. Stopped: ${tree.reason}.`;
    const choice = tree.move === null ? "Chance decides" : `Plays ${tree.label ?? tree.move}`;
    const standIn = tree.search !== kind.value && ` ${kind.value} knows no chance, so this is ${tree.search}.`;
    fill(verdict, h("strong", null, choice + worth), note(effort, standIn));
    [line, slider.max, shown.hidden, board.element.hidden] = [what.line, tree.steps.length, false, !what.line];
    go(Infinity);
  }

  signal.addEventListener("abort", () => clearInterval(timer));
  const stepper = h(
    "div",
    { class: "stepper" },
    replay,
    button("First step", () => jump(0), { symbol: "first", bare: true }),
    button("Step back", () => jump(step - 1), { symbol: "back", bare: true }),
    button("Step forward", () => jump(step + 1), { symbol: "forward", bare: true }),
    slider,
  );
  const shown = h(
    "div",
    { class: "stack", hidden: true },
    stepper,
    h("div", { class: "caption" }, sentence, board.element),
    canvas,
  );
  const fields = [
    field("Search", kind),
    field("Depth", inputs.depth),
    field("Nodes", inputs.nodes),
    costRow,
    textbookRow,
  ];
  const form = h("div", { class: "settings", onchange: run }, fields);
  const element = h("section", { class: "card stack search", "aria-label": title }, form, verdict, shown);
  return { element, run, move: (by) => jump(step + by) };
}
