// Reports one kind of event from the chart whose Streamlit key is data.chart.
const readers = {
  // Strips along a heatmap's margins have axes of their own, and are not cells.
  plotly_click: ({ points: [{ x, y, xaxis, yaxis }] }) =>
    xaxis._id === "x" && yaxis._id === "y" && { x, y },
  plotly_relayout: (change) => {
    const [, index] = Object.keys(change).join().match(/annotations\[(\d+)\]\.x/) ?? [];
    const moved = `annotations[${index}]`;
    return index && { index, x: change[`${moved}.x`], y: change[`${moved}.y`] };
  },
};

export default function ({ data, setTriggerValue }) {
  let chart = null;
  const report = (event) => {
    const point = readers[data.event](event);
    if (point) setTriggerValue("point", point);
  };
  const leave = () => chart?.removeListener?.(data.event, report);
  const follow = () => {
    const current = document.querySelector(`.st-key-${data.chart} .js-plotly-plot`);
    // Streamlit replaces the chart, or its listeners, whenever the figure changes.
    if (!current?.on || current._ev?.listeners(data.event).includes(report)) return;
    leave();
    chart = current;
    chart.on(data.event, report);
    chart.dataset.clickable = "true";
  };
  follow();
  const timer = setInterval(follow, 100);
  return () => {
    clearInterval(timer);
    leave();
  };
}
