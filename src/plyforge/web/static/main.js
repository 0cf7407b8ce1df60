// Shows the view that the address names: #/VIEW/GAME.

import { analyse } from "./analyse.js";
import { get, job } from "./api.js";
import { fill, h, note, toast } from "./dom.js";
import { home } from "./home.js";
import { play } from "./play.js";
import { address, tab } from "./store.js";
import { train } from "./train.js";
import { why } from "./why.js";
import { titled } from "./words.js";

const VIEWS = new Map([
  ["play", ["Play", play]],
  ["analyse", ["Analyse", analyse]],
  ["why", ["See why", why]],
  ["train", ["Train", train]],
]);
const [main, nav, chooser] = ["main", "nav", "#game"].map((selector) => document.querySelector(selector));
let leaving = new AbortController();

addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name !== "AbortError") toast(event.reason?.message ?? "Something went wrong.");
  if (event.reason?.name === "AbortError" || event.reason?.status !== undefined) event.preventDefault();
});

function showHeader(about, view, game) {
  const links = [...VIEWS].map(([name, [label]]) =>
    h("a", { href: address(name, game), "aria-current": name === view && "page" }, label),
  );
  fill(nav, links);
  fill(
    chooser,
    about.games.map(({ name }) => h("option", { value: name, selected: name === game.name }, titled(name))),
  );
  chooser.hidden = !view;
  chooser.onchange = () => (location.hash = address(view, { name: chooser.value }));
  document.title = view ? `${titled(game.name)} · ${VIEWS.get(view)[0]} · Plyforge` : "Plyforge";
}

async function route(about) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, view, name] = location.hash.split("/");
  const named = about.games.find((game) => encodeURIComponent(game.name) === name);
  const game = named ?? about.games.find((each) => each.name === tab.get("game")) ?? about.games[0];
  const known = named && VIEWS.has(view);
  showHeader(about, known ? view : null, game);
  scrollTo(0, 0);
  if (!known) return fill(main, home(about));

  tab.set("game", game.name);
  fill(
    main,
    h("div", { class: "waiting" }, note(`Getting ${titled(game.name)} ready. The first time, it is compiled.`)),
  );
  const details = await job("game", { game: game.name }, { signal }).catch((error) => {
    if (!signal.aborted) fill(main, h("p", { class: "problem" }, error.message));
    throw error;
  });
  fill(main, VIEWS.get(view)[1]({ about, game: { ...game, ...details }, signal }));
}

get("about").then((about) => {
  addEventListener("hashchange", () => route(about));
  addEventListener("pagehide", () => leaving.abort());
  addEventListener("pageshow", (event) => event.persisted && route(about));
  return route(about);
});
