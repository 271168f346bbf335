// Dialogs, menus and copy buttons, by their attributes, so that they also work in parts that arrive later.

const NOTICE_MILLISECONDS = 2500;

async function copy(button) {
  const source = document.getElementById(button.dataset.copies);
  const label = button.querySelector("span");
  // A live update may take the attribute away before the time is up.
  const resting = (button.dataset.label ??= label.textContent);
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = "Copied";
  } catch {
    // Browsers give no clipboard to a page that is served over plain HTTP.
    window.getSelection().selectAllChildren(source);
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it with the keyboard";
  }
  setTimeout(() => (label.textContent = resting), NOTICE_MILLISECONDS);
}

export function openDialog(id) {
  const dialog = document.getElementById(id);
  if (!dialog || dialog.open) return;
  dialog.showModal();
  dialog.dispatchEvent(new Event("dialog:opened", { bubbles: true }));
}

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
  const button = target.closest("button");
  if (!button) return;
  if (button.dataset.opens) openDialog(button.dataset.opens);
  if ("closes" in button.dataset) button.closest("dialog").close();
  if (button.dataset.copies) copy(button);
  if (button.id === "menu-button") button.ariaExpanded = String(button.ariaExpanded !== "true");
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector("details.menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// On a phone the present tab may lie beyond the edge.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.clientWidth / 2;
