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
      window.Plotly.downloadImage(chart, { format, filename: fileName, width, height, scale });
    },
  });
  return {
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtonsToRemove: ["toImage", "select2d", "lasso2d", "autoScale2d"],
    modeBarButtonsToAdd: [download("svg"), download("png"), ...moreButtons],
  };
}
