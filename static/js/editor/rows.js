// Adds and removes the rows of a list, such as tolerations. A row keeps its number, which ties it to the document.

const announce = (list) => list.dispatchEvent(new Event("input", { bubbles: true }));

document.addEventListener("click", ({ target }) => {
  const list = target.closest(".service-form .list");
  if (!list) return;
  if (target.closest("[data-adds-row]")) {
    const row = list.querySelector("template").content.firstElementChild.cloneNode(true);
    const number = `[${list.dataset.next++}]`;
    row.dataset.row = row.dataset.row.replace("[NEW]", number);
    for (const cell of row.querySelectorAll("[name]")) cell.name = cell.name.replace("[NEW]", number);
    list.querySelector("ul").append(row);
    row.querySelector("input").focus();
  } else if (target.closest("[data-removes-row]")) {
    const row = target.closest("[data-row]");
    const mark = { type: "hidden", name: `${row.dataset.row}.removed`, value: "on" };
    list.append(Object.assign(document.createElement("input"), mark));
    row.remove();
    list.querySelector("[data-adds-row]").focus();
    announce(list);
  }
});

// A toleration's value and its operator must agree.
document.addEventListener("input", ({ target }) => {
  const row = target.closest(".tolerations [data-row]");
  if (!row) return;
  const [operator, value] = ["operator", "value"].map((cell) => row.querySelector(`[name$=".${cell}"]`));
  if (target === value && value.value && operator.value === "Exists") operator.selectedIndex = 1;
  if (target === operator && operator.value === "Exists") value.value = "";
}, true);
