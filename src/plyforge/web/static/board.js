// A board that takes moves by click, drag or key. It knows no game: the server says which gestures are legal.

import { post, upTo } from "./api.js";
import { button, fill, h, picture, s } from "./dom.js";
import { arrow, lastMove, piecesOf, priorMarks, ring, spotsOf, target, wash } from "./marks.js";
import { animate } from "./motion.js";
import { percent } from "./words.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_BUTTONS = 48;
const SMALL_SPOT = 50; // whose preview shows what lies around it too
const DOUBLE_CLICK = 500; // milliseconds
const FEW_PIECES = 4; // if no more can move, they are ringed

export class Board {
  /** `onmove` gets a whole move's name, and `onpart` the steps of one that is partly played. */
  constructor({ onmove, onpart, onfail } = {}) {
    Object.assign(this, { onmove, onpart, onfail, pieces: [], spots: new Map(), hints: [], priors: [], serial: 0 });
    this.frame = h("div", { class: "board", role: "group", "aria-label": "Board" });
    this.choices = h("div", { class: "choices" });
    this.element = h("div", { class: "board-box" }, this.frame, this.choices);
    this.frame.addEventListener("pointerdown", (event) => this.press(event));
    this.frame.addEventListener("pointermove", (event) => this.carry(event));
    this.frame.addEventListener("pointerup", (event) => this.release(event));
    this.frame.addEventListener("pointercancel", () => this.putBack());
    this.frame.addEventListener("keydown", (event) => this.key(event));
  }

  /** Gives what the server says of the position, or nothing if another has been shown meanwhile. */
  async show(line, { flipped = false, interactive = false, taken = [] } = {}) {
    const serial = ++this.serial;
    this.frame.setAttribute("aria-busy", "true");
    const wasLive = this.live;
    this.live = false;
    const view = await post("board", { ...upTo(line), flipped, interactive, taken }).catch((error) => {
      if (serial !== this.serial || !this.view) throw error;
      this.live = wasLive; // the picture stays, and can be tried again
      this.frame.setAttribute("aria-busy", "false");
      throw error;
    });
    if (serial !== this.serial) return null;
    const still = flipped !== this.flipped;
    Object.assign(this, { line, view, flipped, taken, hints: [], priors: [], drag: null, live: interactive });
    const sources = new Set(view.gestures.map((gesture) => gesture.from));
    const isHeld = taken.length || sources.has(view.last.at(-1)?.[1]); // the last ply may have picked it up
    this.forced = isHeld && sources.size === 1 ? [...sources][0] : null;
    this.selected = this.forced;
    if (taken.length && view.buttons.length === 1 && !view.gestures.length) {
      this.finish(view.buttons[0].move);
      return view;
    }
    this.draw(still);
    this.drawChoices();
    this.frame.setAttribute("aria-busy", "false");
    return view;
  }

  draw(still) {
    const [svg, before, focused] = [
      picture(this.view.picture),
      this.pieces,
      this.frame.contains(document.activeElement),
    ];
    const layer = svg.querySelector("[data-layer=pieces]");
    Object.assign(this, { svg, spots: spotsOf(svg), pieces: piecesOf(svg), under: s("g"), over: s("g") });
    layer.before(this.under);
    layer.after(this.over);
    const { width, height } = svg.viewBox.baseVal;
    this.element.style.setProperty("--aspect", width / height);
    this.element.style.setProperty("--widest", `${Math.max(1.2 * width, 460)}px`);
    fill(this.frame, svg);
    const steps = this.taken.length ? this.taken : this.view.last;
    const chained = steps.length && steps.every(([from], at) => from && (!at || from === steps[at - 1][1]));
    if (!still)
      animate(before, this.pieces, this.spots, chained ? [steps[0][0], ...steps.map(([, to]) => to)] : [], layer);
    if (this.onmove) {
      for (const { element } of this.spots.values()) element.setAttribute("role", "button");
      const first = this.view.gestures[0];
      this.point(
        [this.cursor, first?.from ?? first?.to, ...this.spots.keys()].find((name) => this.spots.has(name)),
        focused,
      );
    }
    this.mark();
  }

  drawChoices() {
    const { buttons, probabilities } = this.view;
    const end = this.spots.has(this.taken.at(-1)?.[1]) && this.taken.at(-1)[1];
    const choice = ({ move, label, picture: text }, at) => {
      const odds = probabilities && `chance ${percent(probabilities[at])}`;
      // The second click of a double one would land on the next position's button.
      const onclick = (event) => this.live && event.detail < 2 && this.finish(move);
      const element = button(label, onclick, { class: "choice", title: odds });
      if (text && end) {
        const preview = picture(text);
        const { box } = spotsOf(preview).get(end);
        const margin = box.width < SMALL_SPOT ? 2 * box.width : 0;
        const frame = [box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin];
        preview.setAttribute("viewBox", frame.join(" "));
        preview.querySelector("[data-layer=spots]").remove();
        element.prepend(preview);
      }
      return element;
    };
    const many = buttons.length > MOST_BUTTONS;
    const menu =
      many &&
      h(
        "select",
        { "aria-label": "Move" },
        buttons.map(({ move, label }) => h("option", { value: move }, label)),
      );
    this.choices.classList.toggle(
      "above",
      buttons.some((each) => each.picture),
    );
    // The focus stays with the game, even across the opponent's turn, when there is no button to hold it.
    const active = document.activeElement;
    this.hadFocus = this.element.contains(active) || (this.hadFocus && active === document.body);
    fill(
      this.choices,
      many
        ? [menu, button("Play", () => this.live && this.finish(menu.value), { class: "choice" })]
        : buttons.map(choice),
      this.taken.length > 0 && button("Start the move again", () => this.retake([]), { symbol: "undo" }),
    );
    if (this.hadFocus && this.view.gestures.length) this.point(this.cursor, true);
    else if (this.hadFocus) this.choices.querySelector("button")?.focus({ preventScroll: true });
  }

  mark() {
    const gestures = this.view.gestures.filter(({ from, to }) => this.spots.has(to) && (!from || this.spots.has(from)));
    const [under, over] = lastMove(this.taken.length ? [] : this.view.last, this.spots, this.pieces);
    const sources = new Set(gestures.map(({ from }) => from).filter(Boolean));
    const targets = gestures.filter(({ from }) => from === this.selected);
    for (const [name, spot] of this.spots) {
      const reached = targets.some(({ to }) => to === name);
      const top = this.pieces.findLast((piece) => piece.at === name);
      spot.element.setAttribute("class", reached ? "target" : sources.has(name) ? "source" : "");
      if (reached) over.push(target(spot, top, !this.selected));
      if (name === this.selected) under.push(wash(spot, "selected"));
      else if (sources.has(name) && !this.selected && (spot.tall || sources.size <= FEW_PIECES)) {
        (spot.tall ? over : under).push(ring(top ?? spot, 0.45 * spot.size, "movable"));
      }
    }
    for (const [rank, steps] of this.hints.entries()) {
      const known = steps.filter(([, to]) => this.spots.has(to));
      over.push(known.map(([from, to]) => arrow(this.spots.get(from), this.spots.get(to), rank ? "other" : "best")));
    }
    over.push(priorMarks(this.priors, this.spots));
    this.frame.classList.toggle("grabs", sources.size > 0);
    fill(this.under, under);
    fill(this.over, over);
  }

  /** Arrows for these moves, each a list of steps, the best first. `priors` are shown as numbers. */
  suggest(moves, priors = []) {
    this.priors = this.taken?.length ? [] : priors;
    this.hints = this.taken?.length ? [] : moves;
    if (this.view) this.mark();
  }

  finish(move) {
    this.live = false;
    this.frame.setAttribute("aria-busy", "true");
    return this.onmove(move);
  }

  retake(taken) {
    this.onpart?.(taken);
    const shown = this.show(this.line, { flipped: this.flipped, interactive: true, taken });
    return this.onfail ? shown.catch(this.onfail) : shown;
  }

  gesture(from, to) {
    return this.view.gestures.find((each) => each.from === from && each.to === to);
  }

  /** A click on a spot. Gives whether it picked a piece up. */
  choose(name) {
    const gesture = this.gesture(this.selected, name) ?? this.gesture(null, name);
    if (gesture) return void this.retake([...this.taken, ...gesture.steps]);
    this.selected = this.view.gestures.some(({ from }) => from === name) ? name : this.forced;
    this.mark();
    return this.selected === name;
  }

  // The pointer

  at(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const inside = ([, { box }]) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
    return { x, y, name: [...this.spots].findLast(inside)?.[0] };
  }

  /** Whether this is the second half of a double click, whose first made a move that earned another. */
  isEcho(event) {
    const { name, time, plies } = this.lastPress ?? {};
    this.lastPress = { name: this.at(event).name, time: event.timeStamp, plies: this.line.moves.length };
    return name === this.lastPress.name && event.timeStamp - time < DOUBLE_CLICK && this.lastPress.plies === plies + 1;
  }

  press(event) {
    if (!this.live || event.button || this.isEcho(event)) return;
    event.preventDefault();
    document.activeElement?.blur();
    this.hadFocus = false;
    const [start, before] = [this.at(event), this.selected];
    const isSource = this.view.gestures.some(({ from }) => from === start.name) && !this.gesture(before, start.name);
    // Anything but picking up waits for the release, since a finger may only want to scroll.
    const piece = isSource && this.choose(start.name) && this.pieces.findLast(({ at }) => at === start.name);
    this.drag = { start, piece, isSource, again: before === start.name };
    this.frame.setPointerCapture(event.pointerId);
  }

  carry(event) {
    if (!this.drag?.piece) return;
    const [{ x, y }, { start, piece }] = [this.at(event), this.drag];
    if (!this.drag.moved && Math.hypot(x - start.x, y - start.y) < this.spots.get(start.name).size / 6) return;
    if (!this.drag.moved) this.over.after(piece.element);
    this.drag.moved = true;
    piece.element.setAttribute("transform", `translate(${x} ${y}) scale(1.12)`);
  }

  release(event) {
    if (!this.drag || !this.live) return;
    const [{ x, y, name }, { start, piece, isSource, moved, again }] = [this.at(event), this.drag];
    if (isSource && name !== start.name && this.gesture(start.name, name)) {
      if (moved) Object.assign(piece, { x, y, dragged: true });
      this.drag = null;
      return this.choose(name);
    }
    if (again && !moved) this.selected = this.forced;
    this.putBack();
    if (!isSource && name === start.name) this.choose(name);
  }

  putBack() {
    const { piece, moved } = this.drag ?? {};
    if (moved) {
      piece.element.setAttribute("transform", `translate(${piece.x} ${piece.y})`);
      this.svg.querySelector("[data-layer=pieces]").append(piece.element);
    }
    this.drag = null;
    this.mark();
  }

  // The keyboard

  point(name, focus) {
    if (name === undefined) return;
    this.spots.get(this.cursor)?.element.removeAttribute("tabindex");
    const { element } = this.spots.get((this.cursor = name));
    element.setAttribute("tabindex", 0);
    if (focus) element.focus({ preventScroll: true });
  }

  key(event) {
    const [direction, here] = [DIRECTIONS[event.key], this.spots.get(this.cursor)];
    if (direction) {
      const cost = ([, { x, y }]) => {
        const [dx, dy] = [x - here.x, y - here.y];
        const ahead = dx * direction[0] + dy * direction[1];
        return ahead > 1 ? ahead + 1.5 * Math.abs(dx * direction[1] - dy * direction[0]) : Infinity;
      };
      this.point(
        [...this.spots].filter((entry) => cost(entry) < Infinity).sort((a, b) => cost(a) - cost(b))[0]?.[0],
        true,
      );
    } else if (event.key === "Enter" || event.key === " ") {
      if (this.live) this.choose(this.cursor);
    } else if (event.key === "Escape") {
      if (this.live) this.choose(undefined);
    } else return;
    event.preventDefault();
  }
}
