// Plotly's settings for a chart in the app or the report. Its own button saves one format only.
function chartConfig(fileName, moreButtons = []) {
  const download = (format) => ({
    name: format,
    title: `Download as ${format.toUpperCase()}`,
    icon: {
      svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 16"><text x="10" y="12"
        text-anchor="middle" textLength="20" lengthAdjust="spacingAndGlyphs"
        font-size="12" font-weight="bold" fill="#8a8f98">${format.toUpperCase()}</text></svg>`,
    },
    click: (chart) => {
      const { width, height } = chart._fullLayout;
      const scale = format === "png" ? 2 : 1;
      const options = { format, filename: fileName, width, height, scale };
      window.Plotly.downloadImage(withoutCursor(chart), options);
    },
  });
  const forPrint = {
    name: "print",
    title: "Download for print, at a chosen size",
    icon: { width: 10, height: 10, path: "M2 0h6v2H2zM0 3h10v5H9V6H1v2H0zM2 7h6v3H2z" },
    click: (chart) => askForPrintSize(chart, fileName),
  };
  return {
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d", "autoScale2d"],
    modeBarButtonsToAdd: [download("svg"), download("png"), forPrint, ...moreButtons],
  };
}

// A shape that shows what was clicked is no part of the figure.
function withoutCursor({ data, layout }, look = {}) {
  const shapes = (layout.shapes ?? []).filter(({ name }) => name !== "cursor");
  return { data, layout: { ...layout, shapes, ...look } };
}

const MM_AN_INCH = 25.4;
// The theme's ticks and legends have this size.
const TEXT_PIXELS = 13;

// One dialog serves every chart, so that a paper's figures keep the same settings.
function askForPrintSize(chart, fileName) {
  const field = (name, label, value, min, max) =>
    `<label style="display: flex; justify-content: space-between; gap: 1em; margin: 0.5em 0">
      ${label} <input name="${name}" type="number" value="${value}" min="${min}" max="${max}"
      step="any" required style="width: 5em"></label>`;
  let dialog = document.getElementById("milviz-print");
  if (!dialog) {
    dialog = Object.assign(document.createElement("dialog"), { id: "milviz-print" });
    dialog.style = "color-scheme: light; border: 1px solid #8a8f98; border-radius: 0.5em";
    dialog.innerHTML = `<form method="dialog"><b>Download for print, on white</b>
      ${field("width", "Width (mm)", 170, 40, 300)}${field("height", "Height (mm)", 100, 30, 300)}
      ${field("points", "Text size (pt)", 8, 5, 14)}${field("dpi", "PNG (dpi)", 300, 72, 600)}
      <button value="svg">Save SVG</button> <button value="png">Save PNG</button>
      <button formnovalidate>Cancel</button></form>`;
    document.body.append(dialog);
  }
  // Until the user sets a height, a tall figure gets room for all its lines of text.
  const { height, points } = dialog.firstElementChild.elements;
  const tall = (chart.layout.height * points.value * MM_AN_INCH) / (72 * TEXT_PIXELS);
  height.defaultValue = Math.min(Math.max(100, Math.round(tall)), height.max);
  dialog.onsubmit = async ({ target, submitter: { value: format } }) => {
    if (!format) return;
    const size = Object.fromEntries([...new FormData(target)].map(([key, text]) => [key, +text]));
    const href = URL.createObjectURL(await printable(chart, format, size));
    Object.assign(document.createElement("a"), { href, download: `${fileName}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  dialog.showModal();
}

// The figure is laid out anew, so that its text has the chosen size on paper.
async function printable(chart, format, { width, height, points, dpi }) {
  const pixelsAnInch = (72 * TEXT_PIXELS) / points;
  const [across, down] = [width, height].map((mm) => (mm / MM_AN_INCH) * pixelsAnInch);
  const paper = { paper_bgcolor: "white", plot_bgcolor: "white", updatemenus: [], sliders: [] };
  const font = { color: "black", family: "Arial, Helvetica, sans-serif" };
  const figure = withoutCursor(chart, { ...paper, font, ...fitted(chart.layout, across) });
  const scale = format === "png" ? dpi / pixelsAnInch : 1;
  const options = { format, width: across, height: down, scale, imageDataOnly: true };
  const image = await window.Plotly.toImage(figure, options);
  if (format === "png") {
    const bytes = Uint8Array.from(atob(image), (letter) => letter.charCodeAt());
    return withResolution(bytes, dpi);
  }
  const drawing = new DOMParser().parseFromString(image, "image/svg+xml").documentElement;
  drawing.setAttribute("width", `${width}mm`);
  drawing.setAttribute("height", `${height}mm`);
  return new Blob([new XMLSerializer().serializeToString(drawing)]);
}

// As in saving.py: long titles go in lines, and a narrow figure has its legend below.
function fitted(layout, width) {
  const { title, margin, legend, showlegend } = layout;
  const lines = (text, most) =>
    text.split("<br>").flatMap((line) => line.match(RegExp(`(.{1,${most}}|\\S+)( |$)`, "g")) ?? "");
  const [look, parts] = [{}, lines(title?.text ?? "", Math.floor((width - 80) / 8))];
  if (parts.length > 1) {
    look.title = { ...title, text: parts.join("<br>"), y: 1, yanchor: "top", pad: { t: 19 } };
    look.margin = { ...margin, t: margin.t + 19 * (parts.length - 1) };
  }
  if (width >= 600) return look;
  for (const [key, axis] of Object.entries(layout).filter(([key]) => key.startsWith("xaxis"))) {
    const text = lines(axis.title?.text ?? "", 26).join("<br>");
    look[key] = { ...axis, title: { ...axis.title, text } };
  }
  if (showlegend && legend?.y === undefined)
    look.legend = { ...legend, x: 1, xanchor: "right", y: 0, yref: "container", maxheight: 0.75 };
  return look;
}

// A browser writes no pHYs chunk, without which a document would place the PNG at 96 dpi.
function withResolution(png, dpi) {
  const headerBytes = 33;
  const chunk = new Uint8Array(21);
  const view = new DataView(chunk.buffer);
  view.setUint32(0, 9);
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  for (const at of [8, 12]) view.setUint32(at, Math.round((1000 * dpi) / MM_AN_INCH));
  chunk[16] = 1; // The unit is the metre.
  let crc = ~0;
  for (const byte of chunk.subarray(4, 17)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  view.setInt32(17, ~crc);
  return new Blob([png.subarray(0, headerBytes), chunk, png.subarray(headerBytes)]);
}
