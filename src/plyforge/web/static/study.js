// The Study view: is the game fair and deep, as a player that has learned it finds?

import { get, keepAsking, post } from "./api.js";
import { bar, button, card, field, fill, h, note, once, select } from "./dom.js";
import { baseName, spoken, titled } from "./words.js";

const POLL = 1000; // milliseconds
const ABOUT =
  "A study learns the game, and then measures whether it is fair, how often it is drawn, and how much skill counts.";

const isActive = ({ state }) => state === "studying" || state === "stopping";

function studyForm({ about, game }, onstart) {
  const name = h("input", { required: true, maxlength: 64, value: `${baseName(game.name).toLowerCase()}-study` });
  const most = about.limits.training_minutes;
  const minutes = h("input", { type: "number", min: 0.01, max: most, step: "any", required: true, value: 5 });
  const option = select([["", "Nothing"], ...Object.keys(game.options).map((each) => [each, spoken(each)])]);
  const values = h("input", { placeholder: "5, 7, 9" });
  const problem = h("p", { class: "problem", role: "alert" });
  const onsubmit = once(async () => {
    const listed = values.value.split(",").map((value) => value.trim());
    const vary = option.value ? { [option.value]: listed.filter(Boolean) } : {};
    try {
      await post("studies", { name: name.value.trim(), game: game.name, minutes: +minutes.value, vary });
      fill(problem);
      await onstart();
    } catch (error) {
      fill(problem, error.message);
    }
  });
  const onclick = (event) => event.detail > 1 && event.preventDefault();
  return h(
    "form",
    { class: "stack", onsubmit },
    h("div", { class: "pair" }, field("Name", name), field("Minutes", minutes)),
    option.length > 1 && h("div", { class: "pair" }, field("Vary", option), field("Values", values)),
    problem,
    h("button", { class: "primary", onclick }, "Start the study"),
    note("The same name and settings go on with one that was stopped."),
  );
}

function studyCard(found, onstop) {
  const { name, state, progress, error, findings, variants } = found;
  const path = encodeURIComponent(name);
  const sentences = (list) =>
    h(
      "ul",
      null,
      list.map((sentence) => h("li", null, sentence)),
    );
  const stop = () => post(`runs/${path}/stop`).then(onstop);
  return h(
    "section",
    { class: "card stack live" },
    h("div", { class: "row spread" }, h("h1", null, name), h("span", { class: `badge ${state}` }, state)),
    isActive(found) && [bar(0, progress?.share ?? 0), note(progress?.words ?? "Getting ready.")],
    findings.length > 0 && sentences(findings),
    variants.map((variant) => [variants.length > 1 && h("h2", null, variant.label), sentences(variant.findings)]),
    error && h("p", { class: "problem" }, error),
    h(
      "div",
      { class: "row" },
      found.has_report && h("a", { href: `api/studies/${path}/report`, target: "_blank" }, "Open the report"),
      isActive(found) && !found.elsewhere && button("Stop", stop, { symbol: "stop" }),
    ),
  );
}

export function study(context) {
  const { game, signal } = context;
  const list = h("div", { class: "stack" });
  let drawn;

  async function refresh() {
    const isOurs = ({ games }) => games.some((name) => name && baseName(name) === baseName(game.name));
    const studies = (await get("studies")).filter(isOurs);
    if (drawn === JSON.stringify(studies)) return;
    drawn = JSON.stringify(studies);
    const cards = studies.map((found) => studyCard(found, refresh));
    fill(list, cards.length ? cards : card(null, h("h1", null, `Study ${titled(game.name)}`), note(ABOUT)));
  }

  keepAsking(() => refresh().then(() => POLL), signal);
  return h("div", { class: "study train" }, list, h("aside", null, card("New study", studyForm(context, refresh))));
}
