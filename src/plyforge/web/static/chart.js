// A curve, drawn at the size that it is given.

import { fill, h, s } from "./dom.js";
import { percent } from "./words.js";

const MARGIN = { left: 42, right: 12, top: 10, bottom: 24 };
const compact = new Intl.NumberFormat("en", { notation: "compact" });

function ticks(most, room) {
  const rough = Math.max(most / room, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, at) => at * step);
}

/** `show` takes points with `x`, `y`, and perhaps `low`, `high` and `mark`. `y` is a share, unless there is a `top`. `onpick` gets the x of a click. */
export function chart(label, onpick) {
  const element = h("div", { class: `chart${onpick ? " picks" : ""}`, role: "img", "aria-label": label });
  let shown = { points: [], most: 1 };

  function draw() {
    const [{ clientWidth: width, clientHeight: height }, { points, cursor, dots, empty, top }] = [element, shown];
    if (!width) return;
    const [most, span] = [Math.max(shown.most, 1), width - MARGIN.left - MARGIN.right];
    const x = (value) => MARGIN.left + (span * value) / most;
    const y = (value) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - value / (top ?? 1));
    const base = y(top ? 0 : 0.5);
    const trace = (list, key) => list.map((point) => `${x(point.x)},${y(point[key])}`).join(" ");
    const under =
      points[0]?.low === undefined
        ? points.length && `${x(points[0].x)},${base} ${trace(points, "y")} ${x(points.at(-1).x)},${base}`
        : `${trace(points, "high")} ${trace([...points].reverse(), "low")}`;
    const onclick = (event) => {
      const along = (event.clientX - element.getBoundingClientRect().left - MARGIN.left) / span;
      onpick?.(Math.round(Math.min(Math.max(along, 0), 1) * shown.most));
    };
    const parts = [
      (top ? [0, top] : [0, 0.5, 1]).map((share) => [
        s("line", { x1: x(0), x2: x(most), y1: y(share), y2: y(share), class: "grid" }),
        s("text", { x: x(0) - 6, y: y(share) + 4, "text-anchor": "end" }, top ? +share.toPrecision(2) : percent(share)),
      ]),
      ticks(most, span / 70).map((at) =>
        s("text", { x: x(at), y: height - 5, "text-anchor": "middle" }, compact.format(at)),
      ),
      points.length > 0 && [
        s("polygon", { points: under, class: "band" }),
        s("polyline", { points: trace(points, "y"), class: "curve" }),
      ],
      cursor !== undefined && s("line", { x1: x(cursor), x2: x(cursor), y1: y(0), y2: y(1), class: "cursor" }),
      points
        .filter((point) => dots || point.mark || points.length === 1)
        .map((point) => s("circle", { cx: x(point.x), cy: y(point.y), r: 4, "data-mark": point.mark })),
      !points.length && empty && s("text", { x: x(most / 2), y: y(0.7), "text-anchor": "middle" }, empty),
    ];
    fill(element, s("svg", { width, height, onclick }, parts));
  }

  new ResizeObserver(draw).observe(element);
  return { element, show: (data) => draw((shown = data)) };
}
