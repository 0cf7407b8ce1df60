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
const SLOW = 2000; // milliseconds beyond the opponent's time

function canUndo({ resigned, taken, turns, first_ply: first, side }) {
  return resigned || taken?.length > 0 || turns.slice(first, -1).includes(side);
}

export function play(context) {
  const { game, signal } = context;
  const [table, nextTurn, nextHint] = [new Table(game, signal), latest(signal), latest(signal)];
  const board = new Board({ onmove: move, onpart: partPlayed });
  const [list, typed] = [moveList(game), moveInput(move)];
  const status = h("div", { role: "status" });
  const plates = [h("div", { class: "plate" }), h("div", { class: "plate" })];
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
    load: button("Load", () => load(context, board.view?.text, (line) => start({ ...setup(), ...resumed(line) })), {
      symbol: "load",
    }),
    save: button("Save", () => save(table.state, names(table.state), table.state.result), {
      symbol: "save",
      disabled: true,
    }),
    analyse: button("Analyse", review, { symbol: "chart", key: "A", disabled: true }),
  };

  function say(kind, headline, detail, ...actions) {
    fill(status, h("strong", null, headline), h("span", null, detail), h("div", { class: "row" }, actions));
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
      fill(
        plates[at],
        swatch(game.colours[side]),
        h("strong", null, names(state)[side]),
        h("span", null, game.players[side]),
      );
    }
    tools.undo.disabled = !canUndo(state);
    [tools.hint.disabled, tools.resign.disabled] = [!state.yours, over];
    tools.flip.disabled = tools.save.disabled = tools.analyse.disabled = false;
    list.show(state);
    const flipped = (game.facing && state.side === 1) !== turned;
    const view = await board.show(state, { flipped, interactive: state.yours, taken: state.taken });
    if (!view) return;
    typed.offer(view.moves);
    const again = () => start({ player: state.player, side: state.side });
    const luck = state.turns.at(-2) === "chance" && !game.rolls_first && `Chance gives ${state.moves.at(-1)}.`;
    const stuck = view.moves.length === 1 && view.buttons.length === 1 && `Your only move is ${view.moves[0]}.`;
    const how = view.gestures.length
      ? view.gestures[0].from
        ? "Click or drag a piece."
        : "Click where to play."
      : "Choose a move.";
    if (over)
      say(
        "over",
        ending(state),
        "",
        button("Play again", again, { class: "primary" }),
        button("Review the game", review),
      );
    else if (state.yours) say("yours", "Your move", [luck, stuck].filter(Boolean).join(" ") || remark || how);
    else say("thinking", turn === "chance" ? "Rolling…" : "Thinking…", luck);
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
      const due = Date.now() + 1000 * (table.state.player.time ?? 1) + SLOW;
      const excuse = () => Date.now() > due && say("thinking", "Thinking…", "The first time, the search is compiled.");
      await Promise.all([table.act("advance", {}, turn, excuse), pause(calm ? 0 : pace, turn)]);
      if (table.state.analysis) remark = remarkOn(table.state.analysis);
      await render();
    }
  }

  /** Change the game, then let the dice and the opponent act. If the change is refused, the game goes on as it was. */
  async function proceed(change) {
    const turn = nextTurn();
    const stalled = (error) => {
      if (turn.aborted) return;
      say(
        "failed",
        "The game cannot go on",
        error.message,
        button("Try again", () => (table.state ? proceed(() => {}) : begin())),
      );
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

  function partPlayed(taken) {
    table.keep({ taken });
    tools.undo.disabled = !canUndo(table.state);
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
    if (board.taken.length) await board.retake([]);
    say("yours", "Your move", "Looking for a good one…");
    const { lines } = await job("hint", { ...upTo(table.state), player: { time: 0.5, run } }, { signal: nextHint() });
    board.suggest([lines[0].steps]);
    say("yours", "Your move", `Try ${lines[0].moves[0]}.`);
  }

  function choose() {
    newGame(context, setup(), table.state?.moves.length || table.state?.position, async (player, side, keep) => {
      await start({ ...(keep && upTo(table.state)), player, side });
      preferences.set(["setup", game.name], { player, side });
    });
  }

  function review() {
    const { state } = table;
    if (state)
      handOver("analyse", game, {
        line: { ...state, players: names(state) },
        flipped: board.flipped,
        run: state.player.run,
      });
  }

  shortcuts({ u: undo, h: hint, f: flip, n: choose, a: review, m: typed.focus }, signal);
  say("thinking", "Setting up…", "The first time, the search is compiled.");
  begin();
  fill(board.frame, h("div", { class: "placeholder" }));
  const toolbar = h("div", { class: "tools" }, Object.values(tools));
  const sheet = h("div", { class: "card sheet" }, plates[0], list.element, plates[1]);
  return h("div", { class: "play" }, board.element, h("aside", null, status, toolbar, sheet, typed.element));
}
