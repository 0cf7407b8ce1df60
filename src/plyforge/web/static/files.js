// Loading a position or a record, and saving a game.

import { job, latest, pause, post, upTo } from "./api.js";
import { button, dialog, field, fill, h, note, notice, select } from "./dom.js";
import { count, outcome } from "./words.js";

const NAME_LIST = /\.(jou|trn)$/i; // beside a WTHOR file
const FEW_GAMES = 12;
const TYPING = 250; // milliseconds

function inBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.indexOf("base64,") + "base64,".length));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

function label(game, record) {
  const parts = [
    record.players.filter(Boolean).join(" – "),
    record.about,
    record.result !== null && outcome(game, record.result),
  ];
  return `${record.number}. ${parts.filter(Boolean).join(", ") || `${record.moves.length} plies`}`;
}

async function uploadOf({ about, game }, files, text) {
  const blob = files.find(({ name }) => !NAME_LIST.test(name)) ?? new Blob([text]);
  const most = about.limits.upload_bytes;
  if (!blob.size) throw new Error("There is nothing to load. Paste some text, or choose a file.");
  if (blob.size > most) throw new Error(`A file may have ${count(most)} bytes. Load a part of this one.`);
  const beside = {};
  for (const list of files.filter(({ name }) => NAME_LIST.test(name))) beside[list.name] = await inBase64(list);
  return { game: game.name, name: blob.name?.slice(-100) ?? "", content: await inBase64(blob), beside };
}

/** The games of a file, a page at a time, with a search. `chosen` gives the one that is picked. */
function chooser({ about, game, signal }, upload, firstAnswer) {
  const page = about.limits.upload_games;
  const nextSearch = latest(signal);
  const find = h("input", { type: "search", placeholder: "Names, an event, or #number", oninput: () => ask(0) });
  const listing = h("div", { class: "stack" });
  let answer = firstAnswer;

  async function ask(first) {
    const searching = nextSearch();
    await pause(TYPING, searching);
    answer = await job("records/read", { ...upload, find: find.value, first }, { signal: searching });
    show(first);
  }

  function show(first) {
    const { games, found, more, skipped } = answer;
    const lacksNames = /\.wtb$/i.test(upload.name) && games.length > 0 && !games[0].players.some(Boolean);
    const menu = select(
      games.map((record, at) => [at, label(game, record)]),
      0,
    );
    const pages = [
      button("Earlier", () => ask(first - page), { disabled: !first, class: "small" }),
      button("Later", () => ask(first + page), { disabled: !more, class: "small" }),
    ];
    fill(
      listing,
      games.length ? field("Which game", menu) : note("No game has those words."),
      found > page && h("div", { class: "row" }, note(`${first + 1} to ${first + games.length} of ${found}`), pages),
      lacksNames && note("For the players’ names, choose WTHOR.JOU and WTHOR.TRN along with this file."),
      skipped.length > 0 && note(`${skipped.length} skipped. ${skipped[0]}`),
    );
  }

  show(0);
  const element = [answer.total > FEW_GAMES && field("Find", find), listing];
  return { element, chosen: () => answer.games[listing.querySelector("select")?.value] };
}

/** Asks for text or a file, and then which of its games. `current` is the position to offer for copying. */
export function load(context, current, onload) {
  const text = h("textarea", {
    rows: 4,
    spellcheck: "false",
    placeholder: "A position, a list of moves, or a game record",
  });
  const file = h("input", { type: "file", multiple: true });
  const found = h("div", { class: "stack" });
  let games = null;
  const content = [
    field("Paste", text),
    field("Or choose a file", file),
    found,
    current && note("On the board now: ", h("code", { class: "copy" }, current)),
  ];

  async function open(record) {
    if (!record) return false;
    await onload(record);
    if (record.dropped.length) notice(`It was read without ${record.dropped.join(", or ")}. Save will not have that.`);
  }

  const form = dialog("Load", content, "Load", async () => {
    if (games) return open(games.chosen());
    const upload = await uploadOf(context, [...file.files], text.value);
    const answer = await job("records/read", upload, { signal: context.signal });
    if (answer.total === 1 && !answer.skipped.length) return open(answer.games[0]);
    games = chooser(context, upload, answer);
    fill(found, games.element);
    return false;
  });
  form.addEventListener("input", (event) => {
    if (event.target === text) file.value = "";
    if (!found.contains(event.target)) fill(found, (games = null));
  });
}

export async function save({ players, result, ratings, tags, comments, ...line }) {
  const { name, text } = await post("records/write", { ...upTo(line), players, result, ratings, tags, comments });
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
