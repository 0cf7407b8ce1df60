// Moves the pieces from where one picture had them to where the next has them.

const STEP = 190; // milliseconds
const place = ({ x, y }, scale = 1) => ({ transform: `translate(${x}px, ${y}px) scale(${scale})` });
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const missingFrom = (others) => (piece) =>
  !others.some((other) => other.kind === piece.kind && !distance(other, piece));

/** `route` is the names of the spots that the last move went through, if it was one piece's. */
export function animate(before, after, spots, route, layer) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const [gone, come] = [before.filter(missingFrom(after)), after.filter(missingFrom(before))];
  let duration = STEP;
  for (const piece of come) {
    const routed = piece.at === route.at(-1) && gone.find((old) => old.at === route[0]);
    const alike = gone.filter((old) => old.kind === piece.kind && !come.some((other) => !distance(other, old)));
    const origin = routed || alike.sort((a, b) => distance(a, piece) - distance(b, piece))[0];
    const spot = spots.get(piece.at);
    if (origin) {
      const stops = routed && !origin.dragged ? route.slice(1, -1).flatMap((name) => spots.get(name) ?? []) : [];
      gone.splice(gone.indexOf(origin), 1);
      duration = STEP * (1 + stops.length);
      if (!spot.tall) layer.append(piece.element);
      piece.element.animate(
        [origin, ...stops, piece].map((at) => place(at)),
        { duration, easing: "ease-in-out" },
      );
    } else if (spot.tall && !gone.length) {
      piece.element.animate([place({ x: piece.x, y: spot.box.y }), place(piece)], {
        duration: 1.5 * STEP,
        easing: "ease-in",
      });
    } else {
      piece.element.animate([place(piece, 0.3), place(piece)], { duration: 1.5 * STEP, easing: "ease-out" });
    }
  }
  for (const { element } of gone) {
    element.removeAttribute("data-at");
    layer.prepend(element);
    element.animate({ opacity: [1, 1, 0] }, duration + STEP).onfinish = () => element.remove();
  }
}
