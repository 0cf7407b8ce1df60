// The Train view: start a run, watch its curve, then play it.

import { get, keepAsking, post } from "./api.js";
import { chart } from "./chart.js";
import { bar, button, card, dialog, field, fill, h, note, once, select } from "./dom.js";
import { methodTitle, modelTitle } from "./names.js";
import { handOver, tab } from "./store.js";
import { count, duration, number, percent, titled } from "./words.js";

const POLL = 700; // milliseconds
const ELSEWHERE = "Another program, such as `plyforge train`, is at work on it.";
const VERDICTS = { stronger: "Stronger", weaker: "Weaker", unclear: "Not clearly stronger" };
const isActive = (run) => run.state === "learning" || run.state === "stopping";
const runPath = (run, action) => `runs/${encodeURIComponent(run.name)}/${action}`;

function minutesInput(about, value, min = 0.01) {
  return h("input", { type: "number", min, max: about.limits.training_minutes, step: "any", required: true, value });
}

function recordsField(game) {
  const menu = select([...game.records, ["", game.records.length ? "None" : "None are in the runs folder"]]);
  return [field("Games to learn from", menu), menu];
}

function newRunForm({ about, game }, onstart) {
  const name = h("input", { required: true, maxlength: 64, autocomplete: "off" });
  const [method, model, minutes] = [
    select(Object.keys(game.methods).map(methodTitle)),
    h("select"),
    minutesInput(about, 1),
  ];
  const [[recordsRow, records], problem] = [recordsField(game), h("p", { class: "problem", role: "alert" })];
  method.onchange = () => {
    const offered = game.methods[method.value];
    fill(model, [...select(offered.models.map(modelTitle), offered.model).options]);
    model.value = offered.model;
    recordsRow.hidden = !offered.records;
  };
  method.onchange();
  const onsubmit = once(async () => {
    const asked = {
      name: name.value.trim(),
      game: game.learned_as,
      method: method.value,
      model: model.value,
      minutes: +minutes.value,
    };
    try {
      await post("runs", { ...asked, records: (!recordsRow.hidden && records.value) || null });
      fill(problem);
      await onstart(asked.name);
    } catch (error) {
      fill(problem, error.message);
    }
  });
  const pair = h("div", { class: "pair" }, field("Name", name), field("Minutes", minutes));
  const rows = [pair, field("Method", method), field("Model", model)];
  const onclick = (event) => event.detail > 1 && event.preventDefault();
  const element = h(
    "form",
    { class: "stack", onsubmit },
    rows,
    recordsRow,
    problem,
    h("button", { class: "primary", onclick }, "Start learning"),
  );
  function suggestName(runs) {
    const taken = (text) => runs.some((run) => run.name === text);
    if (document.activeElement === name || (name.value && !taken(name.value))) return;
    for (
      let serial = 1;
      taken((name.value = `${game.learned_as.toLowerCase().replace(/[:=,]/g, "-")}-${serial}`));
      serial++
    );
  }
  return { element, suggestName };
}

function gainWords({ wins, draws, losses, score, score_low: low, score_high: high }) {
  const record = `${wins} wins, ${draws} draws and ${losses} losses`;
  return `Against its untrained self it scores ${percent(score)} (95% interval ${percent(low)} to ${percent(high)}): ${record}.`;
}

export function train(context) {
  const { about, game, signal } = context;
  const form = newRunForm(context, choose);
  const curve = chart("Score against a fixed opponent, by games learned from");
  const [list, heading, figures, standing, actions] = ["runs", "row spread", "figures", "stack", "row"].map((name) =>
    h("div", { class: name }),
  );
  const [caption, losses] = [note(), chart("Error on the positions that it learns from")];
  const errors = h("div", { class: "errors" }, losses.element, note("Its error on the positions that it learns from."));
  let [chosen, runs, drawn] = [tab.get("train", game.name), [], {}];

  /** Buttons are made again only when they change, so that they keep the focus. */
  function whenChanged(element, key, ...content) {
    if (drawn[element.className] !== (drawn[element.className] = JSON.stringify(key))) fill(element, content);
  }

  function resume(run) {
    const spent = Math.ceil((100 * run.seconds) / 60) / 100;
    const minutes = minutesInput(about, run.minutes > spent ? run.minutes : Math.floor(spent) + 2, spent);
    const content = [field("Minutes in all", minutes), note(`It has learned for ${duration(run.seconds)} so far.`)];
    dialog(`Resume ${run.name}`, content, "Resume", async () => {
      await post(runPath(run, "resume"), { minutes: +minutes.value });
      await refresh();
    });
  }

  function drawRun(run) {
    const points = (run?.metrics ?? []).filter((row) => "score" in row);
    const isAlone = game.sides.length === 1; // its score is then the game's own, and no share
    const figure = (value, label) => h("div", null, h("strong", null, value), h("span", null, label));
    curve.show({
      points: points.map((row) => ({ x: row.games, y: row.score, low: row.score_low, high: row.score_high })),
      most: run?.games || 100,
      dots: true,
      top: isAlone ? Math.max(1, ...points.map((row) => row.score_high ?? row.score)) : undefined,
      empty: run ? "No match has been played yet" : "Start a run, and its curve grows here",
    });
    const lossPoints = (run?.metrics ?? []).filter((row) => row.loss > 0).map((row) => ({ x: row.games, y: row.loss }));
    errors.hidden = !lossPoints.length;
    losses.show({ points: lossPoints, most: run?.games || 100, top: Math.max(...lossPoints.map(({ y }) => y)) });
    fill(
      heading,
      h("h1", null, run?.name ?? `Teach it ${titled(game.name)}`),
      run && h("span", { class: `badge ${run.state}` }, run.state),
    );
    fill(
      figures,
      run && [
        figure(count(run.games), "games"),
        figure(duration(run.seconds), "of learning"),
        figure(points.length ? (isAlone ? number : percent)(points.at(-1).score) : "–", "latest score"),
        figure(run.model ?? "–", `by ${run.method}`),
      ],
    );
    fill(
      caption,
      points.length > 0 &&
        `Its score${isAlone ? "" : ` against ${points.at(-1).opponent}`}, with the 95% interval, by games learned from.`,
    );
    fill(
      standing,
      !run && note("It starts from the rules alone, and learns by playing. A run goes on when this page is closed."),
      run &&
        isActive(run) && [
          bar(0, run.progress?.share ?? 0),
          note(
            run.elsewhere ? ELSEWHERE : titled(run.progress?.words ?? "getting ready; the first time, it is compiled"),
          ),
        ],
      run?.verdict && h("h2", { class: "verdict-line" }, `${VERDICTS[run.verdict]} than plain tree search`),
      run?.summary && h("p", null, run.summary),
      run?.gain && game.sides.length > 1 && h("p", null, gainWords(run.gain)),
      run?.error && h("p", { class: "problem" }, run.error),
    );
    const play = () => handOver("play", game, { player: { kind: "best", run: run.name, time: 1 }, side: 0 });
    const stop = () => post(runPath(run, "stop")).then(refresh);
    whenChanged(
      actions,
      [run?.name, run?.state, run?.playable],
      run && [
        button("Play it", play, { symbol: "play", class: "primary", disabled: !run.playable }),
        isActive(run)
          ? button("Stop", stop, { symbol: "stop", disabled: run.state === "stopping" || run.elsewhere })
          : run.resumable &&
            button(
              run.state === "finished" ? "Learn more" : "Resume",
              () => resume(runs.find(({ name }) => name === run.name)),
              { symbol: "chart" },
            ),
      ],
    );
  }

  async function refresh() {
    const all = await get("runs");
    runs = all.filter((run) => [game.learned_as, null].includes(run.game));
    const current = runs.find((run) => run.name === chosen) ?? runs[0];
    const entry = (run) =>
      h(
        "button",
        { class: "run", "aria-pressed": `${run === current}`, onclick: () => choose(run.name) },
        h("span", null, run.name),
        h("span", { class: `badge ${run.state}` }, run.state),
      );
    form.suggestName(all);
    whenChanged(
      list,
      [current?.name, runs.map((run) => [run.name, run.state])],
      runs.length ? runs.map(entry) : note("None yet."),
    );
    drawRun(current);
  }

  function choose(name) {
    tab.set(["train", game.name], (chosen = name));
    return refresh();
  }

  keepAsking(() => refresh().then(() => (runs.some(isActive) ? POLL : 3 * POLL)), signal);
  const live = h(
    "section",
    { class: "card stack live" },
    heading,
    figures,
    curve.element,
    caption,
    errors,
    standing,
    actions,
  );
  return h(
    "div",
    { class: "train" },
    live,
    h("aside", { class: "stack" }, card("New run", form.element), card("Runs", list)),
  );
}
