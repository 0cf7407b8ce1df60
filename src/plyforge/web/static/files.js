// Loading a position or a record, and saving a game.

import { job, post, upTo } from "./api.js";
import { dialog, field, fill, h, note, select } from "./dom.js";
import { count, outcome } from "./words.js";

function inBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.indexOf("base64,") + "base64,".length));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

function label(game, record, at) {
  const parts = [
    record.players.filter(Boolean).join(" – "),
    record.about,
    record.result !== null && outcome(game, record.result),
  ];
  return `${at + 1}. ${parts.filter(Boolean).join(", ") || `${record.moves.length} plies`}`;
}

/** Asks for text or a file, and then which of its games. `current` is the position to offer for copying. */
export function load({ about, game, signal }, current, onload) {
  const text = h("textarea", {
    rows: 4,
    spellcheck: "false",
    placeholder: "A position, a list of moves, or a game record",
  });
  const [file, found] = [h("input", { type: "file" }), h("div", { class: "stack" })];
  let read = null;
  const content = [
    field("Paste", text),
    field("Or choose a file", file),
    found,
    current && note("On the board now: ", h("code", { class: "copy" }, current)),
  ];
  const form = dialog("Load", content, "Load", async () => {
    if (read) return onload(read.games[found.querySelector("select").value]);
    const blob = file.files[0] ?? new Blob([text.value]);
    const most = about.limits.upload_bytes;
    if (!blob.size) throw new Error("There is nothing to load. Paste some text, or choose a file.");
    if (blob.size > most) throw new Error(`A file may have ${count(most)} bytes. Load a part of this one.`);
    const upload = { game: game.name, name: blob.name?.slice(-100) ?? "", content: await inBase64(blob) };
    const answer = await job("records/read", upload, { signal });
    if (answer.games.length === 1 && !answer.skipped.length) return onload(answer.games[0]);
    read = answer;
    fill(
      found,
      field(
        "Which game",
        select(
          read.games.map((record, at) => [at, label(game, record, at)]),
          0,
        ),
      ),
      read.more && note(`Only the first ${about.limits.upload_games} games were read.`),
      read.skipped.length > 0 && note(`${read.skipped.length} skipped. ${read.skipped[0]}`),
    );
    return false;
  });
  form.addEventListener("input", (event) => {
    if (event.target === text) file.value = "";
    if (!found.contains(event.target)) fill(found, (read = null));
  });
}

export async function save(line, players, result) {
  const { name, text } = await post("records/write", {
    ...upTo(line),
    players: players.map((each) => each.slice(0, 200)),
    result,
  });
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
