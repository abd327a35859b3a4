// Loads plotly.js, once. browser.py puts PLOTLY_ADDRESS before this text.
window.loadPlotly = () =>
  (window.plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: PLOTLY_ADDRESS });
    script.onload = resolve;
    script.onerror = () => reject(new Error("Plotly did not load. Reload the page."));
    document.head.append(script);
  }));

// While the server is still making the first figure. The landing page has none.
if (!location.pathname.endsWith("/")) addEventListener("load", loadPlotly);
