// One Plotly chart. Streamlit calls the default export again when the figure or the theme changes.
// figures.py puts chartConfig before this text.

// Figures' heights are chosen for a 1280 × 720 window, less what a page needs around them.
const SMALL_WINDOW = { width: 1280, height: 720 };
const SURROUNDINGS = { width: 330, height: 160 };

const FULL_SCREEN = {
  name: "full screen",
  title: "Full screen",
  icon: {
    width: 10,
    height: 10,
    path: "M0 0h4v1H1v3H0zM6 0h4v4H9V1H6zM0 6h1v3h3v1H0zM9 6h1v4H6V9h3z",
  },
  click: (plot) =>
    document.fullscreenElement ? document.exitFullscreen() : plot.parentElement.requestFullscreen(),
};

function growth() {
  const room = (side, size) =>
    (size - SURROUNDINGS[side]) / (SMALL_WINDOW[side] - SURROUNDINGS[side]);
  return Math.max(1, Math.min(room("width", innerWidth), room("height", innerHeight)));
}

class Chart {
  constructor(parent) {
    this.frame = Object.assign(document.createElement("div"), { className: "milviz-chart" });
    this.plot = this.frame.appendChild(document.createElement("div"));
    parent.append(this.frame);
    this.queue = Promise.resolve();
    this.resize = () => {
      this.setHeight();
      this.later(() => this.restyle());
    };
    this.observer = new ResizeObserver(this.resize);
    this.observer.observe(this.frame);
    addEventListener("resize", this.resize);
  }

  show(data, report) {
    Object.assign(this, { data, report });
    this.setHeight();
    const isDrawn = () => ["figure", "drags"].every((key) => this.drawn?.[key] === this.data[key]);
    return this.later(() => (isDrawn() ? this.restyle() : this.draw()));
  }

  remove() {
    // Streamlit also cleans up after a call that a newer one has overtaken.
    if (this.frame.isConnected) return;
    this.observer.disconnect();
    removeEventListener("resize", this.resize);
    this.later(() => window.Plotly.purge(this.plot));
  }

  // Plotly must finish one change before it is given the next.
  later(change) {
    const done = this.queue.then(window.loadPlotly).then(change);
    this.queue = done.catch(() => {});
    return done;
  }

  setHeight() {
    const { height, grows } = this.data;
    this.frame.style.height = `${Math.round(height * (grows ? growth() : 1))}px`;
  }

  // What the page decides about the layout.
  surroundings() {
    const style = getComputedStyle(this.frame);
    const theme = (name) => style.getPropertyValue(`--st-${name}`);
    const [text, background] = [theme("text-color"), theme("background-color")];
    return {
      width: this.frame.clientWidth,
      height: this.frame.clientHeight,
      font: { color: text, family: theme("font") },
      paper_bgcolor: background,
      plot_bgcolor: background,
      hoverlabel: { bgcolor: background, font: { color: text } },
    };
  }

  async draw() {
    const { figure, name, draggable } = this.data;
    // The page has moved on while Plotly was loading.
    if (!this.frame.isConnected) return;
    const { data, layout, frames } = JSON.parse(figure);
    // Moving a mark, such as the frame on a clicked cell, must not undo the user's zoom.
    const unmarked = JSON.stringify([data, { ...layout, shapes: null }, this.data.drags]);
    const isRemarked = this.drawn && !frames && unmarked === this.unmarked;
    this.unmarked = unmarked;
    if (isRemarked) {
      this.drawn = this.data;
      await window.Plotly.relayout(this.plot, { shapes: layout.shapes ?? [] });
      return this.restyle();
    }
    this.applied = this.surroundings();
    this.config ??= chartConfig(name, [FULL_SCREEN]);
    const config = { ...this.config, edits: { annotationPosition: draggable } };
    if (layout.dragmode === "lasso") {
      config.modeBarButtonsToRemove = config.modeBarButtonsToRemove.filter((b) => b !== "lasso2d");
    }
    // An update would leave an animation running on the frames of the figure before.
    const isNew = !this.drawn || frames || this.isAnimated;
    const whole = { data, layout: { ...layout, ...structuredClone(this.applied) }, frames, config };
    [this.drawn, this.isAnimated] = [this.data, Boolean(frames)];
    await window.Plotly[isNew ? "newPlot" : "react"](this.plot, whole);
    if (isNew) this.listen();
  }

  // Unlike drawing, this keeps the user's zoom and the animation's frame.
  async restyle() {
    const wanted = this.surroundings();
    const isSame = JSON.stringify(wanted) === JSON.stringify(this.applied);
    if (!this.drawn || !wanted.width || isSame) return;
    this.applied = wanted;
    await window.Plotly.relayout(this.plot, structuredClone(wanted));
  }

  listen() {
    this.plot.on("plotly_click", ({ points: [{ x, y, xaxis, yaxis, customdata, data }] }) => {
      // Strips along a heatmap's margins have axes of their own, and are not cells.
      const isCell = data.type === "box" || (xaxis._id === "x" && yaxis._id === "y");
      if (this.data.clickable && isCell) this.report("clicked", { x, y, picked: [customdata] });
    });
    // Drawing around points is a click on all of them.
    this.plot.on("plotly_selected", (selection) => {
      const points = selection?.points.filter((point) => point.customdata !== undefined) ?? [];
      if (!this.data.clickable || !points.length) return;
      const [{ x, y }] = points;
      this.report("clicked", { x, y, picked: points.map((point) => point.customdata) });
    });
    this.plot.on("plotly_relayout", (change) => {
      const [, index] = Object.keys(change).join().match(/annotations\[(\d+)\]\.x/) ?? [];
      const [x, y] = ["x", "y"].map((axis) => change[`annotations[${index}].${axis}`]);
      if (index) this.report("dragged", { index, x, y });
    });
  }
}

const charts = new WeakMap();

export default async function ({ data, parentElement, setTriggerValue }) {
  if (!charts.has(parentElement)) charts.set(parentElement, new Chart(parentElement));
  const chart = charts.get(parentElement);
  // Streamlit shows a failure here in the chart's place.
  await chart.show(data, setTriggerValue);
  return () => chart.remove();
}
