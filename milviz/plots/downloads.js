// Plotly's toolbar saves one format, and Python cannot add buttons to it, so this script does.
function addButtons(toolbar) {
  const chart = toolbar.closest(".js-plotly-plot");
  const group = document.createElement("div");
  group.className = "modebar-group milviz-downloads";
  for (const format of ["svg", "png"]) {
    const button = document.createElement("button");
    button.className = "modebar-btn";
    button.style.cssText = "width: auto; font: 600 11px sans-serif; color: #8a8f98; padding: 4px";
    button.textContent = format.toUpperCase();
    button.setAttribute("aria-label", `Download as ${format.toUpperCase()}`);
    button.onclick = () => {
      const { width, height } = chart._fullLayout;
      const { filename, scale } = chart._context.toImageButtonOptions;
      window.Plotly.downloadImage(chart, { format, filename, width, height, scale });
    };
    group.append(button);
  }
  toolbar.prepend(group);
}

export default function addDownloadButtons() {
  const update = () =>
    document.querySelectorAll(".modebar:not(:has(.milviz-downloads))").forEach(addButtons);
  // Charts come and go. Polling costs less than watching every change that an animation makes.
  const timer = setInterval(update, 250);
  return () => clearInterval(timer);
}
