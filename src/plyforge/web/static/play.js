// The Play view.

import { job, latest, pause, post, upTo } from "./api.js";
import { Board } from "./board.js";
import { button, classes, dialog, fill, h, note, notice, shortcuts, swatch } from "./dom.js";
import { load, save } from "./files.js";
import { moveInput, moveList } from "./moves.js";
import { newGame, usualSetup } from "./opponent.js";
import { rulesCard } from "./options.js";
import { YOU, ending, howToMove, remarkOn, rolls } from "./standing.js";
import { handOver, preferences, tab } from "./store.js";
import { Table } from "./table.js";

const PACE = { roll: 350, move: 400, afterRoll: 900 }; // milliseconds, so that a person can follow
const SLOW = 2000; // milliseconds beyond the opponent's time
const STALE = 409;

const hasMoved = ({ turns, first_ply: first, side }) => turns.slice(first, -1).includes(side);

export function play(context) {
  const { game, signal, pulse } = context;
  const table = new Table(game, signal);
  const nextTurn = latest(signal);
  const nextHint = latest(signal);
  const board = new Board({ onmove: move, onpart: partPlayed, onfail: (error) => fail("That was not done", error, rejoin) });
  const list = moveList(game);
  const typed = moveInput(typedMove);
  const status = h("div", { role: "status" });
  const others = h("div");
  const own = h("div");
  const isAlone = game.sides.length === 1;
  const setup = () => (table.state ? { player: table.state.player, side: table.state.side } : usualSetup(game));
  const canUndo = ({ result, on_board: onBoard }) =>
    (result !== null && !onBoard) || table.taken.length > 0 || hasMoved(table.state);
  let remark = "";
  let suggestion = null;
  let isSettled = false; // whether the game waits for the person, with nothing under way

  const tools = {
    undo: button("Undo", undo, { symbol: "undo", key: "U", disabled: true }),
    hint: button("Hint", hint, { symbol: "hint", key: "H", disabled: true }),
    flip: button("Flip", flip, { symbol: "flip", key: "F", disabled: true }),
    resign: button("Resign", resign, { symbol: "resign", disabled: true }),
    fresh: button("New game", choose, { symbol: "add", key: "N" }),
    load: button("Load", () => load(context, board.view?.text, resume), { symbol: "load" }),
    save: button("Save", () => save(table.state), { symbol: "save", disabled: true }),
    analyse: button("Analyse", review, { symbol: "chart", key: "A", disabled: true }),
  };

  function say(kind, headline, detail, ...actions) {
    fill(status, h("strong", null, headline), h("span", null, detail), h("div", { class: "row" }, actions));
    status.className = `status ${kind}`;
  }

  function plate(side) {
    const { result, owners, players } = table.state;
    return h(
      "div",
      { class: classes({ plate: true, active: result === null && owners.at(-1) === side }) },
      swatch(game.colours[side] ?? "#888"),
      h("strong", null, players[side] || game.sides[side]),
      h("span", null, game.sides[side]),
    );
  }

  function tell(state, view) {
    const again = () => start(setup());
    const luck = rolls(game, state);
    if (state.result !== null) {
      const actions = [button("Play again", again, { class: "primary" }), button("Review the game", review)];
      say("over", ...ending(game, state), actions);
    } else if (state.yours) {
      const news = suggestion ? `Try ${suggestion.labels[0]}.` : luck || remark;
      say("yours", "Your move", [state.status, news, !suggestion && howToMove(view)].filter(Boolean).join(" "));
    } else say("thinking", state.turns.at(-1) === "chance" ? "Rolling…" : "Thinking…", luck);
  }

  async function render() {
    const { state } = table;
    fill(others, [...game.sides.keys()].filter((side) => side !== state.side).map(plate));
    fill(own, plate(state.side));
    tools.undo.disabled = !canUndo(state);
    tools.hint.disabled = !state.yours;
    tools.resign.disabled = state.result !== null || isAlone;
    tools.flip.disabled = tools.save.disabled = tools.analyse.disabled = false;
    list.show(state);
    const flipped = (game.facing && state.side === 1) !== Boolean(preferences.get("turned", game.name));
    const view = await board.show(state, { flipped, interactive: state.yours, taken: table.taken });
    if (!view) return;
    typed.offer(view);
    if (suggestion) board.suggest([suggestion.steps]);
    tell(state, view);
  }

  async function advanceUntilYours(turn) {
    await render();
    while (table.state.result === null && !table.state.yours) {
      const [before, now] = table.state.turns.slice(-2);
      const pace = now === "chance" ? PACE.roll : before === "chance" ? PACE.afterRoll : PACE.move;
      const calm = isAlone || (matchMedia("(prefers-reduced-motion: reduce)").matches && pace !== PACE.afterRoll);
      const due = Date.now() + 1000 * (table.state.player.time ?? 1) + SLOW;
      const excuse = () => Date.now() > due && say("thinking", "Thinking…", "The first time, the search is compiled.");
      await Promise.all([table.act("advance", {}, turn, excuse), pause(calm ? 0 : pace, turn)]);
      if (table.state.analysis) remark = remarkOn(game, table.state);
      await render();
    }
    isSettled = !turn.aborted;
  }

  function fail(headline, error, retry) {
    if (error.name !== "AbortError") say("failed", headline, error.message, button("Try again", retry));
  }

  /** Change the game, then let the dice and the opponent act. The promise is of the change alone. */
  async function proceed(change) {
    const turn = nextTurn();
    nextHint();
    isSettled = false;
    suggestion = null;
    await change(turn);
    remark = "";
    advanceUntilYours(turn).catch((error) => turn.aborted || fail("The game cannot go on", error, rejoin));
  }

  function rejoin() {
    const sit = async (turn) => {
      const found = (await table.join(turn)) ?? (await table.open(table.state ?? setup(), turn));
      if (found.notice) notice(found.notice);
    };
    return proceed(sit).catch((error) => fail("The game cannot go on", error, rejoin));
  }

  /** If the new game is refused, the old one goes on. */
  async function start(wanted) {
    try {
      await proceed((turn) => table.open(wanted, turn));
    } catch (error) {
      if (table.state && error.name !== "AbortError") rejoin();
      throw error;
    }
  }

  function act(action, body) {
    return proceed((turn) => table.act(action, body, turn)).catch(async (error) => {
      if (error.status !== STALE) return fail("That was not done", error, () => act(action, body));
      await rejoin();
      notice(error.message);
    });
  }

  /** A game that was saved here keeps its sides. In any other the person takes the side to move. */
  function resume(record) {
    const named = record.players.indexOf(YOU);
    const side = named >= 0 ? named : record.turns.at(-1) === "chance" ? setup().side : record.turns.at(-1);
    return start({ ...record, player: setup().player, side });
  }

  function partPlayed(taken) {
    table.taken = taken;
    tools.undo.disabled = !canUndo(table.state);
  }

  function move(name) {
    table.taken = [];
    return act("move", { move: name, version: table.state.version });
  }

  /** A mistyped move is refused before it can disturb the board. */
  async function typedMove(text) {
    if (!table.state?.yours) throw new Error("It is not your move.");
    await move((await post("move", { ...upTo(table.state), move: text })).name);
  }

  function undo() {
    if (table.state?.yours && board.taken?.length) return board.retake([]);
    if (!tools.undo.disabled) return act("undo");
  }

  function flip() {
    preferences.set(["turned", game.name], !preferences.get("turned", game.name));
    return table.state && render();
  }

  function resign() {
    dialog("Resign this game?", note("You can still take it back with Undo."), "Resign", () => act("resign"));
  }

  async function hint() {
    if (!table.state?.yours) return;
    const player = { time: 0.5, run: table.state.player.run };
    say("yours", "Your move", "Looking for a good one…");
    try {
      [suggestion] = (await job("hint", { ...upTo(table.state), player }, { signal: nextHint() })).lines;
      table.taken = [];
      await render();
    } catch (error) {
      fail("There is no hint", error, hint);
    }
  }

  function choose() {
    newGame(context, setup(), table.state?.moves.length || table.state?.position, async (player, side, keep) => {
      await start({ ...(keep && upTo(table.state)), player, side });
      preferences.set(["setup", game.name], { player, side });
    });
  }

  function review() {
    const { state } = table;
    if (state) handOver("analyse", game, { line: state, flipped: board.flipped, known: { run: state.player.run } });
  }

  /** Another view may have asked for a game, which must not silently replace one that is under way. */
  async function begin() {
    const wanted = tab.get("play", game.name);
    tab.set(["play", game.name], null);
    await rejoin();
    if (!wanted || signal.aborted) return;
    if (!table.state || table.state.result !== null || !hasMoved(table.state)) return start(wanted);
    const warning = note("It is not finished. Cancel to go on with it, or to save it first.");
    dialog("Give up the game in play?", warning, "Start the new game", () => start(wanted));
  }

  const follow = ({ detail: { version } }) => isSettled && version && version !== table.state.version && rejoin();
  pulse.addEventListener("beat", follow, { signal });
  shortcuts({ u: undo, h: hint, f: flip, n: choose, a: review, m: typed.focus }, signal);
  say("thinking", "Setting up…", "The first time, the search is compiled.");
  begin();
  fill(board.frame, h("div", { class: "placeholder" }));
  const toolbar = h("div", { class: "tools" }, Object.values(tools));
  const sheet = h("div", { class: "card sheet" }, others, list.element, own);
  const aside = h("aside", null, status, toolbar, rulesCard(game, game.built_in), sheet, typed.element);
  return h("div", { class: "play" }, board.element, aside);
}
