// The Train view: start a run, watch its curve, then play it.

import { get, pause, post } from "./api.js";
import { chart } from "./chart.js";
import { bar, button, card, dialog, field, fill, h, note, select } from "./dom.js";
import { handOver, tab } from "./store.js";
import { count, duration, percent, titled } from "./words.js";

const POLL = 700; // milliseconds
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
  const [method, model, minutes] = [select(Object.keys(game.methods)), h("select"), minutesInput(about, 1)];
  const [[recordsRow, records], problem] = [recordsField(game), h("p", { class: "problem", role: "alert" })];
  method.onchange = () => {
    const offered = game.methods[method.value];
    fill(model, [...select(offered.models, offered.model).options]);
    model.value = offered.model;
    recordsRow.hidden = !offered.records;
  };
  method.onchange();
  const onsubmit = async (event) => {
    event.preventDefault();
    const asked = {
      name: name.value.trim(),
      game: game.name,
      method: method.value,
      model: model.value,
      minutes: +minutes.value,
    };
    try {
      await post("runs", { ...asked, records: (!recordsRow.hidden && records.value) || null });
      fill(problem);
      onstart(asked.name);
    } catch (error) {
      fill(problem, error.message);
    }
  };
  const pairs = [
    [field("Name", name), field("Minutes", minutes)],
    [field("Method", method), field("Model", model)],
  ];
  const rows = pairs.map((pair) => h("div", { class: "pair" }, pair));
  const element = h(
    "form",
    { class: "stack", onsubmit },
    rows,
    recordsRow,
    problem,
    h("button", { class: "primary" }, "Start learning"),
  );
  function suggestName(runs) {
    const taken = (text) => runs.some((run) => run.name === text);
    if (document.activeElement === name || (name.value && !taken(name.value))) return;
    for (let serial = 1; taken((name.value = `${game.name.toLowerCase().replace(/[:=,]/g, "-")}-${serial}`)); serial++);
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
    const [recordsRow, records] = recordsField(game);
    const content = [
      field("Minutes in all", minutes),
      run.from_records && recordsRow,
      note(`It has learned for ${duration(run.seconds)} so far.`),
    ];
    dialog(`Resume ${run.name}`, content, "Resume", async () => {
      await post(runPath(run, "resume"), { minutes: +minutes.value, records: run.from_records ? records.value : null });
      await refresh();
    });
  }

  function drawRun(run) {
    const points = (run?.metrics ?? []).filter((row) => "score" in row);
    const figure = (value, label) => h("div", null, h("strong", null, value), h("span", null, label));
    curve.show({
      points: points.map((row) => ({ x: row.games, y: row.score, low: row.score_low, high: row.score_high })),
      most: run?.games || 100,
      dots: true,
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
        figure(points.length ? percent(points.at(-1).score) : "–", "latest score"),
        figure(run.model ?? "–", `by ${run.method}`),
      ],
    );
    fill(
      caption,
      points.length ? `Its score against ${points.at(-1).opponent}, with the 95% interval, by games learned from.` : "",
    );
    fill(
      standing,
      !run && note("It starts from the rules alone, and learns by playing. A run goes on when this page is closed."),
      run &&
        isActive(run) && [
          bar(0, run.progress?.share ?? 0),
          note(titled(run.progress?.words ?? "getting ready; the first time, it is compiled")),
        ],
      run?.gain && h("p", null, gainWords(run.gain)),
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
          ? button("Stop", stop, { symbol: "stop", disabled: run.state === "stopping" })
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
    runs = all.filter((run) => run.game === game.name);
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

  (async () => {
    for (;;) await refresh().then(() => pause(runs.some(isActive) ? POLL : 3 * POLL, signal));
  })();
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
