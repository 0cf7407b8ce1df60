// What is drawn on a board besides the position: the last move, where one may go, and arrows.

import { s } from "./dom.js";
import { percent } from "./words.js";

/** Each spot of a picture by name, with its centre and size. */
export function spotsOf(svg) {
  const entries = [...svg.querySelectorAll("[data-spot]")].map((element) => {
    const [left, top, width, height] = ["x", "y", "width", "height"].map((name) => +element.getAttribute(name));
    const box = { x: left, y: top, width, height };
    const shape = {
      x: left + width / 2,
      y: top + height / 2,
      size: Math.min(width, height),
      tall: height > 1.5 * width,
    };
    return [element.dataset.spot, { element, box, ...shape }];
  });
  return new Map(entries);
}

export function piecesOf(svg) {
  return [...svg.querySelectorAll("[data-at]")].map((element) => {
    const [x, y] = element.getAttribute("transform").slice("translate(".length, -1).split(" ").map(Number);
    return { element, x, y, ...element.dataset };
  });
}

export const wash = (spot, kind) => s("rect", { ...spot.box, rx: spot.tall ? 16 : 6, class: kind });
export const ring = ({ x, y }, r, kind) => s("circle", { cx: x, cy: y, r, class: kind });

export function target(spot, occupied, placing) {
  if (spot.tall && placing) return s("path", { d: `M${spot.x - 11} ${spot.box.y - 12}h22l-11 14z`, class: "drop" });
  if (spot.tall) return wash(spot, "lane");
  return occupied ? ring(spot, 0.45 * spot.size, "capture") : ring(spot, 0.14 * spot.size, "dot");
}

export function arrow(from, to, kind) {
  if (!from) return to.tall ? wash(to, `lane ${kind}`) : ring(to, 0.36 * to.size, `aim ${kind}`);
  const [dx, dy, unit] = [to.x - from.x, to.y - from.y, to.size / 100];
  const [end, head, shaft] = [Math.hypot(dx, dy), 24 * unit, 8 * unit];
  const neck = end - 1.5 * head;
  const d = `M${15 * unit} ${-shaft}H${neck}V${-head}L${end} 0L${neck} ${head}V${shaft}H${15 * unit}z`;
  const transform = `translate(${from.x} ${from.y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return s("path", { d, transform, class: `arrow ${kind}` });
}

/** The marks of the last move: those under the pieces, and those over them. */
export function lastMove(steps, spots, pieces) {
  const [under, over] = [[], []];
  const isPassed = (name) => spots.get(name).tall && steps.some(([from]) => from === name);
  for (const [from, to] of steps.filter(([, name]) => spots.has(name) && !isPassed(name))) {
    const [spot, standing] = [spots.get(to), pieces.filter(({ at }) => at === to)];
    // A dropped piece is the highest of its column, and a stacked one the last drawn.
    const newest = from ? standing.at(-1) : (standing.sort((a, b) => a.y - b.y)[0] ?? spot);
    if (spots.has(from) && !spot.tall) under.push(from, to);
    else if (newest) over.push(ring(newest, 0.09 * spot.size, "newest"));
  }
  return [[...new Set(under)].map((name) => wash(spots.get(name), "last")), over];
}

/** A number on each spot that a policy would play to. */
export function priorMarks(priors, spots) {
  const sums = new Map();
  for (const { steps, prior } of priors) {
    const name = steps[0]?.[1];
    if (spots.has(name)) sums.set(name, (sums.get(name) ?? 0) + prior);
  }
  return [...sums]
    .filter(([, prior]) => prior >= 0.01)
    .map(([name, prior]) => {
      const { x, y, size } = spots.get(name);
      return s("text", { x, y: y + 0.11 * size, "font-size": 0.32 * size, class: "prior" }, percent(prior));
    });
}
