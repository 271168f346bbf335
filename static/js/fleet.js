// Keeps the fleet's filters in the address, and has the table follow them without a new page.
const filters = document.getElementById("fleet-filters");

function apply(event) {
  // Otherwise the form would be submitted, and the ticks and the focus lost.
  event.stopPropagation();
  if (event.type === "submit") event.preventDefault();
  const query = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value.trim()));
  const present = new URLSearchParams(location.search);
  if (present.has("ordering")) query.set("ordering", present.get("ordering"));
  present.delete("page");
  // Leaving the search box is a change too, and must not go back to the first page.
  if (String(query) === String(present)) return;
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  document.getElementById("fleet").dispatchEvent(new Event("filtered"));
}

for (const type of ["input", "change", "submit"]) filters?.addEventListener(type, apply);
