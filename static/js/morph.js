// Makes an element's content match new HTML while keeping the elements that stay, and with them the focus,
// scroll positions, typed text, ticked boxes and open folds.

/** Elements with the same key stand for the same thing. A focused button must never turn into another one. */
function keyOf(element) {
  if (element.id) return `${element.tagName}#${element.id}`;
  const purpose = element.matches("button, [type=checkbox], [type=radio]") ? element.value : element.getAttribute("href");
  return [element.tagName, element.classList[0], element.getAttribute("name"), purpose].join(" ");
}

function update(old, fresh) {
  if ("keep" in fresh.dataset || old.isEqualNode(fresh)) return;
  const isOwn = (name) => name === "open" && old.matches("details, dialog");
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isOwn(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !isOwn(name)) old.setAttribute(name, value);
  }
  updateChildren(old, fresh);
}

function updateChildren(parent, fresh) {
  const spare = new Map();
  for (const child of parent.children) {
    const key = keyOf(child);
    spare.has(key) ? spare.get(key).push(child) : spare.set(key, [child]);
  }
  const wanted = [...fresh.childNodes].map((node) => {
    const old = node instanceof Element && spare.get(keyOf(node))?.shift();
    if (old) update(old, node);
    return old || node;
  });
  // Removing first means that what stays is moved only when its order has changed.
  const staying = new Set(wanted);
  for (const node of [...parent.childNodes]) if (!staying.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** `fresh` is a fragment or an element, and is used up. */
export function morph(parent, fresh) {
  const focused = document.activeElement;
  updateChildren(parent, fresh);
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}
