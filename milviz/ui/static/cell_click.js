// Reports clicks in the chart whose Streamlit key is data.chart.
export default function ({ data, setTriggerValue }) {
  let chart = null;
  const report = ({ points: [{ x, y, xaxis, yaxis }] }) => {
    // Strips along the margins have axes of their own.
    if (xaxis._id === "x" && yaxis._id === "y") setTriggerValue("point", { x, y });
  };
  const leave = () => chart?.removeListener?.("plotly_click", report);
  const follow = () => {
    const current = document.querySelector(`.st-key-${data.chart} .js-plotly-plot`);
    // Streamlit replaces the chart, or its listeners, whenever the figure changes.
    if (!current?.on || current._ev?.listeners("plotly_click").includes(report)) return;
    leave();
    chart = current;
    chart.on("plotly_click", report);
    chart.dataset.clickable = "true";
  };
  follow();
  const timer = setInterval(follow, 100);
  return () => {
    clearInterval(timer);
    leave();
  };
}
