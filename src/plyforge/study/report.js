// Steps through the games of a report. A frame lists the parts of its picture, which are escaped already.
const parts = JSON.parse(document.getElementById("parts").textContent);

for (const game of document.querySelectorAll(".game")) {
  const frames = JSON.parse(game.querySelector("script").textContent);
  const slider = game.querySelector("input");

  const show = (number) => {
    slider.value = number;
    const frame = frames[slider.value];
    game.querySelector(".board").innerHTML = frame.parts.map((part) => parts[part]).join("");
    game.querySelector("output").textContent = frame.caption;
  };

  slider.addEventListener("input", () => show(slider.value));
  for (const button of game.querySelectorAll("button")) {
    button.addEventListener("click", () => show(Number(slider.value) + Number(button.dataset.step)));
  }
  show(frames.length - 1);
}
