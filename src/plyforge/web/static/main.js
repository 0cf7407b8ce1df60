// Shows the view that the address names: #/VIEW/GAME. A game's options follow its name, as in Go:size=7.

import { analyse } from "./analyse.js";
import { SILENCE, get, job, keepAsking, post } from "./api.js";
import { button, failure, fill, h, note, notice } from "./dom.js";
import { home } from "./home.js";
import { chooseOptions } from "./options.js";
import { play } from "./play.js";
import { address, browser, tab } from "./store.js";
import { study } from "./study.js";
import { train } from "./train.js";
import { why } from "./why.js";
import { baseName, titled } from "./words.js";

const VIEWS = new Map([
  ["play", ["Play", play]],
  ["analyse", ["Analyse", analyse]],
  ["why", ["See why", why]],
  ["train", ["Train", train]],
  ["study", ["Study", study]],
]);
const PULSE = 1500; // milliseconds
const [main, nav, chooser, options] = ["main", "nav", "#game", "#options"].map((selector) =>
  document.querySelector(selector),
);
let leaving = new AbortController();

addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name !== "AbortError") notice(event.reason?.message ?? "Something went wrong.");
  if (event.reason?.name === "AbortError" || event.reason?.status !== undefined) event.preventDefault();
});

function showHeader(about, view, name) {
  const links = [...VIEWS].map(([each, [label]]) =>
    h("a", { href: address(each, { name }), "aria-current": each === view && "page" }, label),
  );
  const names = new Set([...about.games.map((game) => game.name), name]);
  fill(nav, links);
  fill(options);
  fill(
    chooser,
    [...names].map((each) => h("option", { value: each, selected: each === name }, titled(each))),
  );
  chooser.hidden = !view;
  chooser.onchange = () => (location.hash = address(view, { name: chooser.value }));
  document.title = view ? `${titled(name)} · ${VIEWS.get(view)[0]} · Plyforge` : "Plyforge";
}

/** Reloads the view when the game's file is saved. Its other events tell how the game in play stands. */
function takePulse(name, signal) {
  const pulse = new EventTarget();
  let edition;
  let wasSilent = false;
  keepAsking(async () => {
    const answer = await post("pulse", { browser, game: name }).catch((error) => {
      if (!wasSilent && !signal.aborted) notice(error.message);
      wasSilent = true;
      throw error;
    });
    if (signal.aborted) return 0;
    if (wasSilent || document.querySelector("#toast span")?.textContent === SILENCE) notice("");
    wasSilent = false;
    edition ??= answer.edition;
    if (answer.edition === edition) pulse.dispatchEvent(new CustomEvent("beat", { detail: answer }));
    else route();
    return PULSE;
  }, signal);
  return pulse;
}

async function show(signal) {
  const about = await get(`about?browser=${browser}`);
  signal.throwIfAborted();
  const [, view, encoded = ""] = location.hash.split("/");
  const asked = decodeURIComponent(encoded);
  const isOffered = (name) => name && about.games.some((game) => baseName(game.name) === baseName(name));
  const name = [asked, tab.get("game"), about.games[0].name].find(isOffered);
  const known = name === asked && VIEWS.has(view);
  showHeader(about, known ? view : null, name);
  scrollTo(0, 0);
  if (!known) return fill(main, home(about));

  tab.set("game", name);
  fill(main, h("div", { class: "waiting" }, note(`Getting ${titled(name)} ready. The first time, it is compiled.`)));
  const pulse = takePulse(name, signal);
  const game = await job("game", { game: name }, { signal });
  if (game.name !== name) return location.replace(address(view, game));
  if (Object.keys(game.options).length)
    fill(
      options,
      button("Options", () => chooseOptions(view, game), { class: "small" }),
    );
  fill(main, VIEWS.get(view)[1]({ about, game, signal, pulse }));
}

function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  notice("");
  show(signal).catch((error) => signal.aborted || fill(main, failure(error, route)));
}

addEventListener("hashchange", route);
addEventListener("pagehide", () => leaving.abort());
addEventListener("pageshow", (event) => event.persisted && route());
route();
