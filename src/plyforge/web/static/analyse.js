// The Analyse view: step through a game, or try other moves.

import { job, latest, pause, post, upTo } from "./api.js";
import { Board } from "./board.js";
import { chart } from "./chart.js";
import { button, card, failure, fill, h, note, notice, select, shortcuts } from "./dom.js";
import { load, save } from "./files.js";
import { moveInput, moveList } from "./moves.js";
import { knowledge, usualSetup } from "./opponent.js";
import { bookPanel, linesPanel, termsPanel, worstPanel } from "./panels.js";
import { handOver, tab } from "./store.js";
import { baseName, outcome } from "./words.js";

const EFFORTS = [
  [0.5, "Quick"],
  [2, "Careful"],
  [10, "Deep"],
]; // seconds a position; a review takes a tenth
const SETTLE = 120; // milliseconds, so that paging through a game starts no searches

export function analyse(context) {
  const { game, signal } = context;
  const blank = { game: game.name, position: null, moves: [], turns: [], owners: [], labels: [], first_number: 1 };
  // `trunk` is the game itself, with its findings, while `line` is a variation.
  let state = { line: blank, flipped: false, findings: null, trunk: null, ...tab.get("analyse", game.name) };
  if (!state.line.labels) state = { line: blank, flipped: false, findings: null, trunk: null }; // of an earlier release
  state.ply ??= state.line.moves.length;
  const [nextLook, nextReview, seen] = [latest(signal), latest(signal), new Map()];
  const board = new Board({ onmove: (name) => move(name).catch((error) => look().then(() => notice(error.message))) });
  const [list, typed, graph] = [
    moveList(game, go),
    moveInput(move),
    chart(`${game.sides[0]}’s chance of winning, by ply`, go),
  ];
  const [lines, terms, worst, entries, about, progress] = ["lines", "", "", "", "about", "note"].map((name) =>
    h("div", { class: name }),
  );
  const known = knowledge(game, state.known);
  const [effort, books] = [
    select(EFFORTS, state.effort ?? 0.5),
    select(
      [["", "No book"], ...game.books],
      game.books.find((name) => name.startsWith(baseName(game.name))),
    ),
  ];
  const isDuel = game.sides.length === 2;
  const proof = h("div", { class: "proof" });
  const saving = button("Save", () => save(state.line), { symbol: "save" });
  const solving = button("Solve", solve, { class: "small", hidden: game.sides.length > 2 });
  const back = button("Back to the game", () => change({ ...state.trunk, trunk: null }), { symbol: "undo" });
  const steps = {
    Home: ["First position", "first", () => go(0)],
    ArrowLeft: ["Back", "back", () => go(state.ply - 1)],
    ArrowRight: ["Forward", "forward", () => go(state.ply + 1)],
    End: ["Last position", "last", () => go(Infinity)],
  };

  function drawGame() {
    const { line, ply } = state;
    const findings = state.findings ?? [];
    const marks = Object.fromEntries(findings.map((each) => [each.ply, each.mark]));
    const chances = new Map(
      [...seen, ...findings.map((each) => [each.ply, each.chance])].filter(([, chance]) => chance !== null),
    );
    const points = [...chances].sort(([a], [b]) => a - b).map(([x, y]) => ({ x, y, mark: marks[x - 1] }));
    tab.set(["analyse", game.name], state);
    list.show(line, ply, marks);
    graph.show({ points, most: line.moves.length, cursor: ply });
    fill(worst, worstPanel(game, line, findings, state.reviewed, go));
    const heading = [
      line.players?.filter(Boolean).join(" – "),
      line.about,
      line.result != null && outcome(game, line.result),
    ];
    fill(
      about,
      heading.some(Boolean) && h("strong", null, heading.filter(Boolean).join(" · ")),
      line.comments?.[ply] && note(line.comments[ply]),
    );
    back.hidden = !state.trunk;
    saving.lastChild.textContent = state.trunk ? "Save line" : "Save";
  }

  async function look() {
    const [looking, { line, ply, flipped }] = [nextLook(), state];
    const here = upTo(line, ply);
    drawGame();
    lines.classList.add("stale");
    fill(proof);
    const failed = (panel) => (error) => {
      if (looking.aborted) return;
      lines.classList.remove("stale");
      fill(panel, failure(error, look));
    };
    const view = await board.show(here, { flipped, interactive: true }).catch(failed(lines));
    looking.throwIfAborted();
    if (!view) return;
    line.turns[ply] = view.turn;
    typed.offer(view);
    solving.disabled = view.result !== null;
    const showBook = (moves) => looking.aborted || fill(entries, bookPanel(moves, move));
    if (books.value) post("book", { ...here, book: books.value }).then(showBook, failed(entries));
    else fill(entries, note(game.books.length ? "" : "Books in the runs folder show here."));
    const show = (found) => {
      if (!found) return;
      lines.classList.remove("stale");
      fill(lines, linesPanel(game, found, move));
      fill(terms, termsPanel(game, found));
      board.suggest([found.lines[0].steps], found.priors);
      const { chance } = found.lines[0];
      if (!found.turn || isDuel) seen.set(ply, found.turn && chance !== null ? 1 - chance : chance);
      drawGame();
    };
    if (view.result !== null || view.turn === "chance") {
      lines.classList.remove("stale");
      fill(
        lines,
        note(
          view.result === null
            ? "Chance decides here. Step on, or choose an outcome."
            : `${outcome(game, view.result)}. ${view.status}`,
        ),
      );
      return fill(terms, note("Nobody is to move."));
    }
    if (!lines.children.length) fill(lines, note("Thinking…"));
    await pause(SETTLE, looking);
    const player = { time: +effort.value, ...known.read() };
    await job("analyse", { ...here, player }, { signal: looking, onprogress: show }).then(show, failed(lines));
  }

  async function review() {
    const [reviewing, { line }] = [nextReview(), state];
    if (!line.moves.length) return fill(progress, "Load a game, or make some moves.");
    const show = (findings) => {
      fill(progress, `Reviewing: ply ${findings?.at(-1).ply ?? 0} of ${line.moves.length}…`);
      state.findings = findings;
      drawGame();
    };
    const player = { time: effort.value / 10, ...known.read() };
    state.reviewed = false;
    reviewing.addEventListener("abort", () => fill(progress));
    try {
      const findings = await job("review", { ...upTo(line), player }, { signal: reviewing, onprogress: show });
      state.reviewed = true;
      show(findings);
      fill(progress);
    } catch (error) {
      if (!reviewing.aborted) fill(progress, failure(error, review));
    }
  }

  async function solve() {
    const searching = nextLook();
    const onprogress = (standing) => fill(proof, note(`Solving… ${standing?.words ?? ""}`));
    lines.classList.remove("stale");
    try {
      const found = await job("solve", upTo(state.line, state.ply), { signal: searching, onprogress });
      const best = found.label && ` ${found.exact ? "A best" : "Its"} move is ${found.label}.`;
      fill(proof, h("p", null, found.verdict, best));
    } catch (error) {
      if (!searching.aborted) fill(proof, failure(error, solve));
    }
  }

  function change(changes) {
    nextReview();
    seen.clear();
    state = { ...state, ...changes };
    if (!state.reviewed) review();
    return look();
  }

  function go(ply) {
    state.ply = Math.max(0, Math.min(ply, state.line.moves.length));
    return look();
  }

  async function move(text) {
    const { line, ply, findings, reviewed } = state;
    const { name, line: played } = await post("move", { ...upTo(line, ply), move: text });
    if (name === line.moves[ply]) return go(ply + 1);
    nextReview();
    if (ply < line.moves.length || line.players) state.trunk ??= { line, ply, findings, reviewed };
    for (const later of [...seen.keys()].filter((each) => each > ply)) seen.delete(later);
    const kept = Object.entries(line.comments ?? {}).filter(([at]) => at <= ply);
    state.line = { ...line, ...played, result: null, comments: Object.fromEntries(kept) };
    state.reviewed = false;
    state.findings = findings?.filter((each) => each.ply < ply);
    return go(ply + 1);
  }

  function flip() {
    state.flipped = !state.flipped;
    return look();
  }

  function playOn() {
    const { player, side } = usualSetup(game);
    handOver("play", game, {
      ...upTo(state.line, state.ply),
      player,
      side: board.view.turn === "chance" ? side : board.view.turn,
    });
  }

  function seeWhy() {
    const position = { typed: false, line: upTo(state.line, state.ply), known: known.read() };
    handOver("why", game, { ...tab.get("why", game.name), ...position });
  }

  const open = (line) => void change({ line, ply: line.moves.length, findings: null, trunk: null, reviewed: false });
  const tools = [
    button("Flip", flip, { symbol: "flip", key: "F" }),
    button("Clear", () => open({ ...blank, turns: [] }), { symbol: "add" }),
    button("Load", () => load(context, board.view?.text, open), { symbol: "load" }),
    saving,
    button("Play on", playOn, { symbol: "play" }),
    button("See why", seeWhy, { symbol: "tree", disabled: !isDuel }),
  ];
  const keys = Object.fromEntries(Object.entries(steps).map(([key, [, , action]]) => [key, action]));
  shortcuts({ ...keys, f: flip, r: review, m: typed.focus }, signal);
  for (const [menu, label] of [
    [known.element, "Evaluator"],
    [effort, "Effort"],
    [books, "Book"],
  ]) {
    menu.setAttribute("aria-label", label);
    menu.classList.add("small");
  }
  known.element.onchange = () => change({ known: known.read(), reviewed: false });
  effort.onchange = () => change({ effort: +effort.value, reviewed: false });
  books.onchange = look;
  change({});

  const stepper = Object.values(steps).map(([label, symbol, action]) => button(label, action, { symbol, bare: true }));
  const heading = h(
    "div",
    { class: "row spread" },
    h("h2", null, `${game.sides[0]}’s chance of winning`),
    button("Review", review, { key: "R", class: "small" }),
  );
  return h(
    "div",
    { class: "analyse" },
    h(
      "div",
      { class: "stack left" },
      board.element,
      h("div", { class: "stepper" }, stepper, back),
      h("div", { class: "tools six" }, tools),
      about,
    ),
    h(
      "div",
      { class: "panels" },
      h("section", { class: "card wide", hidden: game.sides.length === 1 }, heading, graph.element, progress),
      h(
        "section",
        { class: "card wide" },
        h("div", { class: "row heading" }, h("h2", null, "Best lines"), known.element, effort, solving),
        lines,
        proof,
      ),
      h(
        "div",
        { class: "stack" },
        card("Moves", list.element, typed.element),
        card("Book", game.books.length > 0 && books, entries),
      ),
      h("div", { class: "stack" }, card("Worst moves", worst), card("Evaluation", terms)),
    ),
  );
}
