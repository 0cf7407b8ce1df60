// The Play view.

import { job, latest, pause, upTo } from "./api.js";
import { Board } from "./board.js";
import { button, classes, dialog, fill, h, note, shortcuts, swatch } from "./dom.js";
import { load, save } from "./files.js";
import { moveInput, moveList } from "./moves.js";
import { newGame } from "./opponent.js";
import { handOver, preferences, tab } from "./store.js";
import { Table } from "./table.js";
import { count, margin, percent } from "./words.js";

const USUAL = { player: { kind: "best", level: 3 }, side: 0 };
const PACE = { roll: 350, move: 400, afterRoll: 900 }; // milliseconds, so that a person can follow

export function play(context) {
  const { game, signal } = context;
  const [table, nextTurn, nextHint] = [new Table(game, signal), latest(signal), latest(signal)];
  const board = new Board({ onmove: move, onpart: (taken) => table.keep({ taken }) });
  const [list, typed] = [moveList(game), moveInput(move)];
  const [headline, detail] = [h("strong", null, "Setting up…"), h("span")];
  const status = h("div", { class: "status thinking", role: "status" }, headline, detail);
  const plates = [h("div", { class: "plate" }), h("div", { class: "plate" })];
  const banner = h("div", { class: "banner" });
  const setup = () => table.state ?? tab.get("play", game.name) ?? preferences.get("setup", game.name) ?? USUAL;
  const names = ({ side, opponent }) => (side ? [opponent, "You"] : ["You", opponent]);
  let turned = false;
  let remark = "";

  const tools = {
    undo: button("Undo", undo, { symbol: "undo", key: "U", disabled: true }),
    hint: button("Hint", hint, { symbol: "hint", key: "H", disabled: true }),
    flip: button("Flip", flip, { symbol: "flip", key: "F", disabled: true }),
    resign: button("Resign", resign, { symbol: "resign", disabled: true }),
    fresh: button("New game", choose, { symbol: "add", key: "N" }),
    load: button("Load", () => load(context, board.view?.text, (line) => start({ ...setup(), ...resumed(line) })), { symbol: "load" }),
    save: button("Save", () => save(table.state, names(table.state), table.state.result), { symbol: "save", disabled: true }),
    analyse: button("Analyse", review, { symbol: "chart", key: "A", disabled: true }),
  };

  function say(main, more = "", kind = "") {
    headline.textContent = main;
    detail.textContent = more;
    status.className = `status ${kind}`;
  }

  function ending({ result, side, resigned }) {
    if (resigned) return "You resigned";
    if (!result) return "It’s a draw";
    return (result > 0 === (side === 0) ? "You win" : "You lose") + margin(result);
  }

  async function render() {
    const { state } = table;
    const [over, turn] = [state.result !== null, state.turns.at(-1)];
    for (const [at, side] of [1 - state.side, state.side].entries()) {
      plates[at].className = classes({ plate: true, active: !over && turn === side });
      fill(plates[at], swatch(game.colours[side]), h("strong", null, names(state)[side]), h("span", null, game.players[side]));
    }
    tools.undo.disabled = !state.resigned && !state.turns.slice(state.first_ply, -1).includes(state.side);
    [tools.hint.disabled, tools.resign.disabled] = [!state.yours, over];
    tools.flip.disabled = tools.save.disabled = tools.analyse.disabled = false;
    list.show(state);
    const flipped = (game.facing && state.side === 1) !== turned;
    const view = await board.show(state, { flipped, interactive: state.yours, taken: state.taken });
    if (!view) return;
    typed.offer(view.moves);
    const again = () => start({ player: state.player, side: state.side });
    const actions = h("div", { class: "row" }, button("Play again", again, { class: "primary" }), button("Review the game", review));
    fill(banner, over && [h("strong", null, ending(state)), actions]);
    const luck = state.turns.at(-2) === "chance" && `The roll is ${state.moves.at(-1)}.`;
    const stuck = view.moves.length === 1 && view.buttons.length === 1 && `Your only move is ${view.moves[0]}.`;
    if (over) say(ending(state), remark, "over");
    else if (state.yours) say("Your move", [luck, stuck].filter(Boolean).join(" ") || remark, "yours");
    else say(turn === "chance" ? "Rolling…" : "Thinking…", luck || "", "thinking");
  }

  function remarkOn({ move, reason, depth, nodes, win_chance: chance }) {
    if (reason.startsWith("book")) return `It played ${move}, from its book.`;
    const effort = nodes > 1 ? ` after ${count(nodes)} nodes${depth ? `, depth ${depth}` : ""}` : "";
    return `It played ${move}${effort}.${chance === null ? "" : ` It gives you ${percent(1 - chance)}.`}`;
  }

  async function advanceUntilYours(turn) {
    await render();
    while (table.state.result === null && !table.state.yours) {
      const [before, now] = table.state.turns.slice(-2);
      const pace = now === "chance" ? PACE.roll : before === "chance" ? PACE.afterRoll : PACE.move;
      const calm = matchMedia("(prefers-reduced-motion: reduce)").matches && pace !== PACE.afterRoll;
      await Promise.all([table.act("advance", {}, turn), pause(calm ? 0 : pace, turn)]);
      if (table.state.analysis) remark = remarkOn(table.state.analysis);
      await render();
    }
  }

  /** Change the game, then let the dice and the opponent act. If the change is refused, the game goes on as it was. */
  async function proceed(change) {
    const turn = nextTurn();
    const stalled = (error) => {
      if (turn.aborted) return;
      say("The game cannot go on", error.message, "failed");
      detail.append(" ", button("Try again", () => (table.state ? proceed(() => {}) : begin())));
    };
    nextHint();
    try {
      await change(turn);
      remark = "";
    } catch (error) {
      if (!table.state) stalled(error);
      throw error;
    } finally {
      if (table.state && !turn.aborted) advanceUntilYours(turn).catch(stalled);
    }
  }

  const start = (wanted) => proceed((turn) => table.open(wanted, turn));
  const act = (action, body) => proceed((turn) => table.act(action, body, turn));
  const begin = () => start(setup()).catch(() => {});

  function resumed({ position, moves, turns }) {
    const side = turns.at(-1) === "chance" ? setup().side : turns.at(-1);
    return { position, moves, side, first_ply: null, resigned: false, taken: [] };
  }

  function move(name) {
    table.keep({ taken: [] });
    return act("move", { move: name });
  }

  function undo() {
    if (table.state?.yours && board.taken?.length) return board.retake([]);
    if (!tools.undo.disabled) return act("undo");
  }

  function flip() {
    turned = !turned;
    return table.state && render();
  }

  function resign() {
    dialog("Resign this game?", note("You can still take it back with Undo."), "Resign", () => act("resign"));
  }

  async function hint() {
    if (!table.state?.yours) return;
    const { run } = table.state.player;
    say("Your move", "Looking for a good one…", "yours");
    const { lines } = await job("hint", { ...upTo(table.state), player: { time: 0.5, run } }, { signal: nextHint() });
    board.suggest([lines[0].steps]);
    say("Your move", `Try ${lines[0].moves[0]}.`, "yours");
  }

  function choose() {
    newGame(context, setup(), table.state?.moves.length || table.state?.position, async (player, side, keep) => {
      await start({ ...(keep && upTo(table.state)), player, side });
      preferences.set(["setup", game.name], { player, side });
    });
  }

  function review() {
    const { state } = table;
    if (state) handOver("analyse", game, { line: { ...state, players: names(state) }, flipped: board.flipped, run: state.player.run });
  }

  shortcuts({ u: undo, h: hint, f: flip, n: choose, a: review, m: typed.focus }, signal);
  begin();
  fill(board.frame, h("div", { class: "placeholder" }));
  board.element.append(banner);
  const toolbar = h("div", { class: "tools" }, Object.values(tools));
  const sheet = h("div", { class: "card sheet" }, plates[0], list.element, plates[1]);
  return h("div", { class: "play" }, board.element, h("aside", null, status, toolbar, sheet, typed.element));
}
