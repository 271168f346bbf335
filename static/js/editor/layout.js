// Takes what has been typed for one group of pods along to prefill and decode, and decode's the other way.

const isTyped = (field) =>
  field.matches("select") ? !field.selectedOptions[0].defaultSelected : field.value !== field.defaultValue;

document.addEventListener("input", ({ target }) => {
  if (target.name !== "layout") return;
  const [single, prefill, decode] = [...document.querySelectorAll(".role")].map((role) =>
    [...role.querySelectorAll(".field > [name]:not([type=hidden])")],
  );
  const [source, others] = target.value === "split" ? [single, [prefill, decode]] : [decode, [single]];
  for (const fields of others) {
    fields.forEach((field, index) => {
      if (isTyped(source[index]) && !isTyped(field)) field.value = source[index].value;
    });
  }
}, true);
