// Choosing a player.

import { dialog, field, h, note, select } from "./dom.js";

const EVALUATORS = { shipped: "The shipped model", builtin: "Hand-written", material: "Material only", zero: "None" };
const KINDS = { best: "Plyforge", random: "Random moves" };

export const kindsFor = (about, game) =>
  Object.keys(about.kinds).filter((kind) => about.kinds[kind].chance || !game.chance);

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
  const kind = select(
    kindsFor(about, game).map((name) => [name, KINDS[name] ?? name]),
    player.kind,
  );
  const level = h("input", { type: "range", min: 1, max: about.levels, value: player.level ?? about.levels });
  const time = h("input", {
    type: "number",
    min: 0.01,
    max: about.limits.seconds,
    step: "any",
    required: true,
    value: player.time ?? 1,
  });
  const known = knowledge(game, player);
  const book = files(game.books, `${game.name}.book`, player.book);
  const learn = select([["", "Nothing"], ...about.rules.map((rule) => [rule, `By the rule ${rule}`])], player.learn);
  const memory = files(game.memories, `${game.name}.rote`, player.memory);
  const sides = select(
    game.players.map((name, at) => [at, name]),
    side,
  );
  const keep = h("input", { type: "checkbox" });
  const rows = {
    level: field("Level", level),
    time: field("Seconds a move", time),
    known: field("Evaluator", known.element),
  };
  rows.memory = field("Rote memory", memory);

  function tidy(event) {
    if (event?.target === book && book.value && !game.books.includes(book.value)) learn.value ||= "buro";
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
    h("div", { class: "pair" }, field("Opponent", kind), field("You play", sides)),
    rows.level,
    h("div", { class: "pair" }, rows.known, rows.time),
    h(
      "details",
      { open: Boolean(player.book || player.memory) },
      h("summary", null, "Let it learn from you"),
      h(
        "div",
        { class: "stack" },
        h("div", { class: "pair" }, field("Opening book", book), field("The book learns", learn)),
        rows.memory,
        note("Books and memories are files in the runs folder. They grow with each game that you finish."),
      ),
    ),
    canKeep && h("label", { class: "check" }, keep, "Go on from the position on the board"),
  ];
  dialog("New game", content, "Start", () => onstart(read(), +sides.value, keep.checked)).addEventListener(
    "input",
    tidy,
  );
  tidy();
}
