// One action is one step of history. Streamlit adds a step each time that it writes the path or the
// query, so here only the first write after an action adds one, and the others amend it.
(() => {
  let [isActionPending, hasConnected] = [false, false];
  const push = history.pushState.bind(history);

  history.pushState = (...entry) => {
    if (isActionPending) push(...entry);
    else history.replaceState(...entry);
    isActionPending = false;
  };

  window.WebSocket = class extends WebSocket {
    constructor(...details) {
      super(...details);
      // The server may have forgotten this tab. As after Back, it then starts from the address.
      this.addEventListener("open", () => {
        if (hasConnected) setTimeout(() => dispatchEvent(new PopStateEvent("popstate")));
        hasConnected = true;
      });
    }

    // Each action is sent to the server. So are a new connection's first request, and Back.
    send(message) {
      isActionPending = this.hasSent && window.event?.type !== "popstate";
      this.hasSent = true;
      super.send(message);
    }
  };
})();
