// Choosing a player.

import { dialog, field, h, note, select } from "./dom.js";
import { kindTitle, ruleTitle } from "./names.js";
import { preferences } from "./store.js";

const EVALUATORS = { shipped: "The shipped model", builtin: "Hand-written", material: "Material only", zero: "None" };
const USUAL_LEVEL = 3;

export const kindsFor = (about, game) =>
  Object.entries(about.kinds)
    .filter(([, { chance, players }]) => (chance || !game.chance) && players.includes(game.sides.length))
    .map(([kind]) => kind);

export const usualSetup = (game) =>
  preferences.get("setup", game.name) ?? { player: { kind: "best", level: USUAL_LEVEL }, side: 0 };

/** A menu of what a player may know. `read` gives its part of a choice. */
export function knowledge(game, choice = {}) {
  const options = [
    ["", "The usual evaluator"],
    ...game.evaluators.map((name) => [`eval ${name}`, EVALUATORS[name]]),
    ...game.runs.map((name) => [`run ${name}`, `Run: ${name}`]),
  ];
  const element = select(options, choice.run ? `run ${choice.run}` : `eval ${choice.eval}`);
  const read = () => {
    const [key, ...name] = element.value.split(" ");
    return key ? { [key]: name.join(" ") } : {};
  };
  return { element, read };
}

const files = (existing, fresh, value) =>
  select([["", "None"], ...existing, ...(existing.includes(fresh) ? [] : [[fresh, `${fresh} (new)`]])], value);

/** The dialog for a new game. `onstart` gets the player, the person's side, and whether to keep the moves so far. */
export function newGame({ about, game }, { player, side }, canKeep, onstart) {
  const kind = select(kindsFor(about, game).map(kindTitle), player.kind);
  const lastLevel = player.kind === "best" ? about.levels : (preferences.get("level", game.name) ?? USUAL_LEVEL);
  const level = h("input", { type: "range", min: 1, max: about.levels, value: player.level ?? lastLevel });
  const time = h("input", {
    type: "number",
    min: 0.01,
    max: about.limits.seconds,
    step: "any",
    required: true,
    value: player.time ?? 1,
  });
  const known = knowledge(game, player);
  const stem = game.name.replace(":", " ");
  const book = files(game.books, `${stem}.book`, player.book);
  const learn = select([["", "Nothing"], ...about.rules.map(ruleTitle)], player.learn);
  const memory = files(game.memories, `${stem}.rote`, player.memory);
  const sides = select(
    game.sides.map((name, at) => [at, name]),
    side,
  );
  const futile = h("p", { class: "problem" });
  const keep = h("input", { type: "checkbox" });
  const rows = {
    level: field("Level", level),
    time: field("Seconds a move", time),
    known: field("Evaluator", known.element),
  };
  rows.memory = field("Rote memory", memory);

  function tidy(event) {
    if (event?.target === book && book.value) learn.value ||= book.value.endsWith(".bin") ? "" : "buro";
    const isFutile =
      book.value && learn.value && !game.books.includes(book.value) && !about.adding_rules.includes(learn.value);
    futile.textContent = isFutile ? `${learn.value} adds no moves, so a new, empty book learns nothing by it.` : "";
    rows.level.hidden = kind.value !== "best";
    rows.level.firstChild.textContent = `Level ${level.value} of ${about.levels}`;
    rows.time.hidden = kind.value === "random" || (kind.value === "best" && level.value < about.levels);
    rows.known.hidden = rows.memory.hidden = !about.kinds[kind.value].evaluates;
    learn.disabled = !book.value;
  }

  const read = () => ({
    kind: kind.value,
    ...(!rows.level.hidden && { level: +level.value }),
    ...(!rows.time.hidden && { time: +time.value }),
    ...(!rows.known.hidden && { ...known.read(), memory: memory.value || null }),
    ...(book.value && { book: book.value, learn: learn.value || null }),
  });

  const content = [
    h(
      "div",
      { class: "pair" },
      field(game.sides.length > 2 ? "Opponents" : "Opponent", kind),
      field("You play", sides),
    ),
    rows.level,
    h("div", { class: "pair" }, rows.known, rows.time),
    h(
      "details",
      { open: Boolean(player.book || player.memory), hidden: game.sides.length !== 2 },
      h("summary", null, "Let it learn from you"),
      h(
        "div",
        { class: "stack" },
        h("div", { class: "pair" }, field("Opening book", book), field("The book learns", learn)),
        futile,
        rows.memory,
        note("Books and memories are files in the runs folder. They grow with each game that you finish."),
      ),
    ),
    canKeep && h("label", { class: "check" }, keep, "Go on from the position on the board"),
  ];
  async function begin() {
    const chosen = read();
    await onstart(chosen, +sides.value, keep.checked);
    preferences.set(["level", game.name], +level.value);
    if (chosen.learn) game.books = [...new Set([...game.books, chosen.book])];
    if (chosen.memory) game.memories = [...new Set([...game.memories, chosen.memory])];
  }

  dialog("New game", content, "Start", begin).addEventListener("input", tidy);
  tidy();
}
