// Figures that were computed in advance: loading them, drawing them, and playing their frames.

// Room for an axis. A figure asks for more to hold Plotly's own player, which is not drawn here.
const LARGEST_BOTTOM_MARGIN = 60;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// One setting's conclusion and figures. Its script leaves them on its own element, as gzip.
async function loadFrame(name) {
  const script = element("script", { src: `milviz/frames/${name}.js` });
  await new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => reject(new Error(`${script.getAttribute("src")} did not load.`));
    document.head.append(script);
  }).finally(() => script.remove());
  const bytes = Uint8Array.from(atob(script.packed), (letter) => letter.charCodeAt());
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked).json();
}

const sizeOf = (frame) => ({ width: frame.clientWidth, height: frame.clientHeight });

const resizing = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const [plot, size] = [target.firstChild, sizeOf(target)];
    const isSame = plot.layout?.width === size.width && plot.layout?.height === size.height;
    if (plot.layout && !isSame) Plotly.relayout(plot, size);
  }
});

function clearFigures() {
  resizing.disconnect();
  for (const frame of document.querySelectorAll("#figures > figure")) {
    Plotly.purge(frame.firstChild);
    frame.remove();
  }
  document.querySelector("#player").hidden = true;
}

async function drawFigures(figures, name) {
  clearFigures();
  const frames = figures.map((figure) =>
    element("figure", { className: figure.frames ? "animated" : "" }, element("div")),
  );
  document.querySelector("#figures").append(...frames);
  document.querySelector("#player").hidden = !figures.some((figure) => figure.frames);
  await Promise.all(figures.map((figure, at) => drawFigure(frames[at], figure, name)));
}

async function drawFigure(frame, { data, layout: { updatemenus, sliders, ...layout }, frames }, name) {
  const plot = frame.firstChild;
  const font = { color: "#1d2329", family: "system-ui, sans-serif" };
  const margin = { ...layout.margin, b: Math.min(layout.margin.b, LARGEST_BOTTOM_MARGIN) };
  // A finger on a figure must scroll the page, and a toolbar that never hides would cover the legend.
  const isTouch = matchMedia("(hover: none)").matches;
  layout = { ...layout, ...sizeOf(frame), ...(isTouch && { dragmode: false }), font, margin };
  const config = isTouch ? { displayModeBar: false } : chartConfig(name);
  await Plotly.newPlot(plot, { data, layout, frames, config });
  resizing.observe(frame);
  if (frames) connectPlayer(plot, updatemenus[0].buttons, sliders[0].steps);
}

// Plotly's own buttons and slider take no keys, so the page's stand in for them.
function connectPlayer(plot, buttons, steps) {
  const [row, label] = document.querySelector("#player").children;
  const [output, slider] = label.children;
  // Plotly rejects an animation that another one interrupts.
  const animate = ({ args }) => Plotly.animate(plot, ...structuredClone(args)).catch(() => {});
  const mark = (at) => {
    slider.value = at;
    output.value = slider.ariaValueText = steps[at].label;
  };
  row.replaceChildren(
    ...buttons.map((each) => element("button", { onclick: () => animate(each) }, each.label)),
  );
  slider.max = steps.length - 1;
  slider.oninput = () => animate(steps[slider.value]);
  mark(steps.length - 1);
  plot.on("plotly_animatingframe", ({ name }) => {
    if (name) mark(steps.findIndex((step) => step.label === name));
  });
}
