// A lesson's controls, as the browser's own inputs, which work by keyboard and by touch.
// Each is an element with `get` and `set` for its value.

function controlFor(control) {
  return control.sliding ? sliderFor(control) : buttonsFor(control);
}

function sliderFor({ name, label, values, labels }) {
  const input = element("input", { type: "range", name, min: 0, max: values.length - 1 });
  const output = element("output");
  input.ariaLabel = label;
  const get = () => values[input.value];
  const set = (value) => {
    input.value = values.indexOf(value);
    output.value = input.ariaValueText = labels[input.value];
  };
  return element("label", { get, set }, `${label}: `, output, input);
}

function buttonsFor({ name, label, values, labels }) {
  const inputs = values.map((value) => element("input", { type: "radio", name, value }));
  const get = () => inputs.find((input) => input.checked).value;
  const set = (value) => (inputs[values.indexOf(value)].checked = true);
  const buttons = inputs.map((input, at) => element("label", {}, input, labels[at]));
  return element("fieldset", { get, set }, element("legend", {}, label), ...buttons);
}
