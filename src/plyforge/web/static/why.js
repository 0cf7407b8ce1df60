// The See why view: two searches of one position, or of a typed tree, side by side.

import { latest, upTo } from "./api.js";
import { Board } from "./board.js";
import { button, failure, field, fill, h, note, select, shortcuts } from "./dom.js";
import { load } from "./files.js";
import { kindsFor, knowledge } from "./opponent.js";
import { searchPane } from "./search.js";
import { tab } from "./store.js";
import { legend } from "./tree.js";

const METAREASONING_NODES = 20_000; // enough for the search to stop by its own judgement
const textbook = (kind, depth) => ({ kind, depth, textbook: true });
const EXAMPLES = [
  [
    "Alpha-beta’s cut-offs",
    "max(min(3 12 8)\n    min(2 4 6)\n    min(14 5 2))",
    [textbook("minimax"), textbook("alphabeta")],
  ],
  ["A deep cut-off", "[[[5, 6], [7, 4]],\n [[3, [2, 9]], [6, 8]]]", [textbook("minimax"), textbook("alphabeta")]],
  [
    "Chance",
    "max(chance(1/2: min(6 8),\n           1/2: min(7 9))\n    chance(3/4: min(1 4),\n           1/4: min(9 10)))",
    [textbook("expectiminimax"), textbook("star1")],
  ],
  [
    "The value of computation",
    "max(min~6±1(6 7)\n    min~5±4(9 8)\n    min~-9±1(-8 -10))",
    [textbook("alphabeta"), { kind: "mgss", nodes: 100, textbook: true }],
  ],
];

function nesting(text) {
  let [depth, deepest] = [0, 1];
  for (const sign of text) deepest = Math.max(deepest, (depth += "([".includes(sign) - ")]".includes(sign)));
  return deepest;
}

export function why(context) {
  const { about, game, signal } = context;
  if (game.sides.length !== 2)
    return h("div", { class: "why" }, note("This view shows the searches of games for two. Analyse serves this game."));
  const usual = game.chance
    ? [textbook("expectiminimax", 2), textbook("star2", 2)]
    : [textbook("alphabeta", 3), { kind: "mgss", nodes: METAREASONING_NODES, textbook: true }];
  const state = {
    typed: false,
    line: { game: game.name, position: null, moves: [] },
    text: EXAMPLES[0][1],
    settings: { real: usual, typed: structuredClone(EXAMPLES[0][2]) },
    ...tab.get("why", game.name),
  };
  const keep = () => tab.set(["why", game.name], state);
  const [modes, source, results] = ["segments", "card subject", "searches"].map((name) => h("div", { class: name }));
  const board = new Board({ onmove: (move) => setLine({ ...state.line, moves: [...state.line.moves, move] }) });
  const [known, played, nextPanes] = [knowledge(game, state.known), h("div"), latest(signal)];
  const text = h(
    "textarea",
    { rows: 6, spellcheck: "false", autocapitalize: "off", maxlength: about.limits.text },
    state.text,
  );
  let panes = [];

  function search() {
    state.known = known.read();
    keep();
    panes.forEach((pane) => pane.run());
  }

  async function setLine(line) {
    state.line = upTo(line);
    const view = await board.show(state.line, { interactive: true }).catch((error) => {
      fill(
        played,
        failure(error, () => setLine(line)),
      );
    });
    if (!view) return;
    if (view.turn === "chance" && !line.moves.length && view.moves.length)
      return setLine({ ...line, moves: [view.moves[1] ?? view.moves[0]] });
    const mover =
      view.result !== null
        ? "The game is over"
        : view.turn === "chance"
          ? "Chance decides"
          : `${game.sides[view.turn]} to move`;
    fill(
      played,
      h("strong", null, mover),
      line.moves.length > 0 && [
        `, after ${line.moves.length > 6 ? "… " : ""}`,
        view.labels.map((label, at) => [at > 0 && ", ", h("span", { class: "whole" }, label)]),
      ],
    );
    search();
  }

  function positionSource() {
    const actions = [
      button("Take back", () => setLine(upTo(state.line, -1)), { symbol: "undo" }),
      button("Load", () => load(context, board.view?.text, (line) => void setLine(line)), { symbol: "load" }),
    ];
    known.element.onchange = search;
    const help = note(
      "Make moves on the board, and both searches follow. Click a node to open it, or replay a search step by step.",
    );
    return [
      board.element,
      h(
        "div",
        { class: "stack" },
        played,
        help,
        field("Evaluator", known.element),
        h("div", { class: "pair" }, actions),
      ),
    ];
  }

  function typedSource() {
    const onchange = ({ target }) => {
      if (target.value === "own") text.value = state.own;
      else [, text.value, state.settings.typed] = structuredClone(EXAMPLES[target.value]);
      state.text = text.value;
      show(true);
    };
    const chosen = EXAMPLES.findIndex((example) => example[1] === text.value);
    const examples = select(
      [["own", "Your own"], ...EXAMPLES.map(([name], at) => [at, name])],
      chosen < 0 ? "own" : chosen,
      { onchange },
    );
    examples.options[0].disabled = state.own === undefined;
    text.oninput = () => {
      state.text = state.own = text.value;
      examples.options[0].disabled = false;
      examples.value = "own";
      keep();
    };
    text.onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && search();
    const code = (words) => h("code", null, words);
    const help = note(
      "Nest ",
      code("max( )"),
      ", ",
      code("min( )"),
      " and ",
      code("chance(1/4: 2, 3/4: 6)"),
      "; a number is MAX’s result. ",
      code("left=min( )"),
      " names a move, and ",
      code("min~4±2( )"),
      " gives an estimate and its error.",
    );
    return [field("Example", examples), field("Tree", text), button("Search", search, { class: "primary" }), help];
  }

  function show(typed) {
    state.typed = typed;
    const mode = (label, value) => button(label, () => show(value), { "aria-pressed": `${typed === value}` });
    fill(modes, mode("A position", false), mode("A typed tree", true));
    fill(source, typed ? typedSource() : positionSource());
    const [settings, paneSignal] = [state.settings[typed ? "typed" : "real"], nextPanes()];
    const kinds = kindsFor(about, typed ? { sides: game.sides } : game).filter((kind) => kind !== "random");
    const subject = () =>
      typed ? { tree: state.text, depth: nesting(state.text) } : { line: state.line, known: known.read() };
    panes = ["First search", "Second search"].map((title, at) => {
      const onchange = (changed) => keep((settings[at] = changed));
      return searchPane({ about, signal: paneSignal }, { title, kinds, settings: settings[at], subject, onchange });
    });
    fill(
      results,
      panes.map((pane) => pane.element),
    );
    return typed ? search() : setLine(state.line);
  }

  const both = (by) => () => panes.forEach((pane) => pane.move(by));
  shortcuts({ ArrowLeft: both(-1), ArrowRight: both(1), Home: both(-Infinity), End: both(Infinity) }, signal);
  show(state.typed);
  const key = h(
    "div",
    { class: "legend" },
    legend().map((entry) => h("span", null, entry)),
    h("span", null, "gain: the value of computation"),
  );
  return h(
    "div",
    { class: "why" },
    h("div", { class: "stack" }, modes, source),
    h("div", { class: "stack" }, results, key),
  );
}
