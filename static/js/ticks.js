// The bar of actions for a table's ticked rows. Only rows that are shown count, so nothing unseen is acted on.
const bar = document.getElementById("ticked");
const boxes = () => [...document.querySelectorAll("input[form=ticked]")];

function question(button, ticked) {
  const names = ticked.slice(0, 8).map((box) => box.ariaLabel);
  if (ticked.length > names.length) names.push(`and ${ticked.length - names.length} more`);
  const drifted = ticked.filter((box) => "drifted" in box.dataset).length;
  const notes = ["It makes one change. Where no approval is needed, that happens at once."];
  if (drifted) notes.push(`It overwrites the drift of ${drifted} of them.`);
  const subject = ticked.length === 1 ? "this service" : `these ${ticked.length} services`;
  const note = "atOnce" in button.dataset ? "It happens at once." : notes.join(" ");
  return `${button.dataset.asks} ${subject}?\n\n${names.join("\n")}\n\n${note}`;
}

function show() {
  const all = boxes();
  const ticked = all.filter((box) => box.checked);
  const tickAll = document.getElementById("tick-all");
  if (tickAll) {
    tickAll.checked = ticked.length > 0 && ticked.length === all.length;
    tickAll.indeterminate = ticked.length > 0 && !tickAll.checked;
  }
  bar.hidden = !ticked.length;
  const [status, text] = [bar.querySelector("[role=status]"), `${ticked.length} ticked`];
  if (status.textContent !== text) status.textContent = text;
  for (const button of bar.querySelectorAll("[data-asks]")) button.dataset.confirm = question(button, ticked);
}

function tick(isWanted) {
  for (const box of boxes()) box.checked = isWanted(box);
  show();
}

document.addEventListener("change", ({ target }) => (target.id === "tick-all" ? tick(() => target.checked) : show()));
document.addEventListener("live:updated", show);
// A browser puts the ticks back when it returns to the page.
window.addEventListener("pageshow", show);
bar.addEventListener("reset", () => tick(() => false));
bar.addEventListener("submit", () => (bar.elements.back.value = location.pathname + location.search));
tick((box) => box.checked || bar.dataset.ticked.split(",").includes(box.value));
