// The drawing board. It changes the drawing at once, and then tells the server.
// milviz/datasets/drawn.py describes the text that a drawing travels as.

const DRAG_PIXELS = 4;
// A point that is dropped this far outside the board is deleted.
const DROP_MARGIN = 0.4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const letter = (position) => String.fromCharCode(65 + position);

const fromText = (text) =>
  (text ? text.split(";") : []).map((bag) => {
    const [label, points] = bag.split(":");
    return { label: Number(label), points: points.split(" ").map((p) => p.split(",").map(Number)) };
  });

const toText = (bags) => bags.map((bag) => `${bag.label}:${bag.points.join(" ")}`).join(";");

function bagButton(position, label, className = "") {
  const button = Object.assign(document.createElement("button"), { className });
  button.textContent = letter(position);
  Object.assign(button.dataset, { bag: position, label });
  return button;
}

// What Undo goes back through, for each sheet. Streamlit drops a board when its tab is left.
const histories = (window.milvizHistories ??= new Map());

// On a narrow screen the sidebar lies over the page, and a tap beside it closes it.
function isCoveredBySidebar(element) {
  const sidebar = document.querySelector('[data-testid="stSidebar"]');
  return sidebar?.getBoundingClientRect().right > element.getBoundingClientRect().left;
}

const isHintOpen = () => document.querySelector('[data-testid="stPopoverBody"]') !== null;

class Board {
  constructor(root, { drawing, edits, sheet }) {
    if (!histories.has(sheet)) histories.set(sheet, []);
    const earlier = histories.get(sheet);
    Object.assign(this, { root, drawing, edits, earlier, bags: fromText(drawing) });
    // One past the last bag stands for a new bag of class `label`, which has no point yet.
    Object.assign(this, { chosen: 0, label: 0, isErasing: false });
    this.plane = this.find(".plane");
    this.listening = new AbortController();
    const { signal } = this.listening;
    addEventListener("milviz-verdict", () => this.drawVerdict(), { signal });
    // On the window, because a click on the plane leaves the focus nowhere.
    addEventListener("keydown", (event) => this.undoByKey(event), { signal });
    const notice = (event) => {
      const closesHint = isHintOpen() && event.composedPath()[0] === this.plane;
      this.wasCovered = closesHint || isCoveredBySidebar(root);
    };
    addEventListener("pointerdown", notice, { signal, capture: true });
    // A click by keyboard has no detail, and no pointer that could have closed the sidebar.
    root.addEventListener("click", (event) => (this.wasCovered && event.detail) || this.click(event));
    root.addEventListener("keydown", (event) => this.press(event));
    this.plane.addEventListener("pointerdown", (event) => this.wasCovered || this.grab(event));
    // Chromium takes a quick drag for a fling, and would spend the next tap on stopping it.
    const claim = (event) => this.isDragging && event.preventDefault();
    this.plane.addEventListener("touchmove", claim, { passive: false });
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  show(data, report) {
    if (data.session !== this.data?.session) this.edits = data.edits;
    Object.assign(this, { data, report });
    // Until the server has seen the last edit, its drawing is an old one.
    if (data.edits >= this.edits && data.drawing !== this.drawing) {
      this.earlier.push(this.drawing);
      this.replace(data.drawing);
      this.drawing = data.drawing;
    }
    if (!this.isDragging) this.draw();
  }

  remove() {
    if (!this.root.isConnected) this.listening.abort();
  }

  replace(drawing) {
    this.bags = fromText(drawing);
    this.chosen = Math.max(0, Math.min(this.chosen, this.bags.length - 1));
  }

  // Ends every change to this.bags.
  commit({ isUndo = false } = {}) {
    this.chosen -= this.bags.slice(0, this.chosen).filter((bag) => !bag.points.length).length;
    this.bags = this.bags.filter((bag) => bag.points.length);
    const drawing = toText(this.bags);
    if (drawing !== this.drawing) {
      if (!isUndo) this.earlier.push(this.drawing);
      this.drawing = drawing;
      this.report("edit", { drawing, number: ++this.edits, session: this.data.session });
    }
    this.draw();
  }

  use(tool) {
    const bag = this.bags[this.chosen];
    this.isErasing = tool === "erase" ? !this.isErasing : this.isErasing && tool === "undo";
    if (tool.startsWith("new")) [this.chosen, this.label] = [this.bags.length, Number(tool.at(-1))];
    if (tool === "swap") bag.label = 1 - bag.label;
    if (tool === "remove") this.replace(toText(this.bags.filter((other) => other !== bag)));
    if (tool === "clear") this.replace("");
    if (tool === "restart") this.replace(this.data.start);
    if (tool === "undo" && this.earlier.length) this.replace(this.earlier.pop());
    this.commit({ isUndo: tool === "undo" });
  }

  click(event) {
    const { tool, bag, point } = event.target.dataset;
    if (tool) return tool === "copy" ? this.copyLink() : this.use(tool);
    if (event.target === this.plane && !this.isErasing && this.obstacle() === undefined) {
      this.bags[this.chosen] ??= { label: this.label, points: [] };
      this.bags[this.chosen].points.push(this.snapped(this.place(event)));
    } else if (point && this.isErasing) {
      this.bags[bag].points.splice(point, 1);
    } else if (bag) {
      [this.chosen, this.isErasing] = [Number(bag), false];
    } else return;
    this.commit();
  }

  // From the drawing here, which the address may not have caught up with.
  copyLink() {
    const link = new URL(location);
    link.searchParams.set("points", this.drawing);
    const field = Object.assign(this.find(".link"), { value: link, hidden: false });
    field.select();
    // A classroom's server is often plain HTTP, where navigator.clipboard does not exist.
    const isCopied = document.execCommand("copy");
    this.find(".copied").textContent = isCopied ? "Copied." : "Copy this:";
  }

  undoByKey(event) {
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
    const isTyping = event.composedPath()[0].matches("input:not([readonly], [type=radio]), textarea");
    if (!isUndo || isTyping || this.isDragging || !this.root.isConnected) return;
    event.preventDefault();
    this.use("undo");
  }

  press(event) {
    const { bag, point } = event.target.dataset;
    const points = this.bags[bag]?.points;
    if (point && ["Delete", "Backspace"].includes(event.key)) points.splice(point, 1);
    else if (point && event.key in ARROWS) {
      points[point] = this.snapped(points[point].map((at, k) => at + ARROWS[event.key][k] / 5));
    } else return;
    event.preventDefault();
    this.commit();
  }

  grab(start) {
    const marker = start.target;
    if (!marker.dataset.point || this.isErasing || this.isDragging || start.button) return;
    const { bag, point } = marker.dataset;
    const { points } = this.bags[bag];
    const [origin, middle] = [points[point], this.data.side / 2];
    let [isMoved, isOutside] = [false, false];
    const move = (event) => {
      isMoved ||= Math.hypot(event.x - start.x, event.y - start.y) > DRAG_PIXELS;
      if (!isMoved) return;
      const place = this.place(event);
      isOutside = place.some((at) => Math.abs(at - middle) > middle + DROP_MARGIN);
      [points[point], this.chosen] = [this.snapped(place), Number(bag)];
      // The marker itself stays, as a finger's drag ends when what it touched is replaced.
      this.put(marker, points[point]);
      marker.classList.toggle("leaving", isOutside);
      this.drawLinks();
    };
    const end = ({ type }) => {
      this.isDragging = false;
      marker.onpointermove = marker.onpointerup = marker.onpointercancel = null;
      if (type === "pointercancel") points[point] = origin;
      else if (isOutside) points.splice(point, 1);
      if (isMoved) this.commit();
    };
    this.isDragging = true;
    marker.setPointerCapture(start.pointerId);
    Object.assign(marker, { onpointermove: move, onpointerup: end, onpointercancel: end });
  }

  place({ clientX, clientY }) {
    const { left, bottom, width } = this.plane.getBoundingClientRect();
    return [clientX - left, bottom - clientY].map((pixels) => (pixels / width) * this.data.side);
  }

  snapped(place) {
    return place.map((at) => Math.round(10 * Math.min(Math.max(at, 0), this.data.side)) / 10);
  }

  put(marker, [x, y]) {
    marker.style.left = `${(100 * x) / this.data.side}%`;
    marker.style.top = `${100 - (100 * y) / this.data.side}%`;
    marker.ariaLabel = `Instance of bag ${marker.textContent} at ${x}, ${y}`;
  }

  // Why no point can be added now, if none can.
  obstacle() {
    const { mostBags, mostPoints } = this.data;
    if (this.chosen >= mostBags) return `The board holds at most ${mostBags} bags.`;
    const count = this.bags.flatMap((bag) => bag.points).length;
    if (count >= mostPoints) return `The board holds at most ${mostPoints} points.`;
  }

  status() {
    if (this.isErasing) return "Click a point to delete it. Press Erase again to draw.";
    const name = letter(this.chosen);
    const advice = this.bags[this.chosen]
      ? `Click to add to bag ${name}. Drag a point to move it, or off the board to delete it.`
      : `Click to start bag ${name}, of class ${this.label}.`;
    return this.obstacle() ?? advice;
  }

  draw() {
    const focused = this.root.getRootNode().activeElement?.dataset;
    const markers = this.bags.flatMap(({ label, points }, bag) =>
      points.map((place, point) => {
        const marker = bagButton(bag, label, bag === this.chosen ? "point chosen" : "point");
        marker.dataset.point = point;
        this.put(marker, place);
        return marker;
      }),
    );
    const buttons = this.bags.map(({ label }, bag) => bagButton(bag, label));
    const isNew = !this.bags[this.chosen];
    if (isNew && !this.obstacle()) buttons.push(bagButton(this.chosen, this.label));
    buttons.forEach((button, bag) => {
      button.ariaPressed = bag === this.chosen;
      button.ariaLabel = `Bag ${letter(bag)}, class ${button.dataset.label}`;
    });
    this.find(".points").replaceChildren(...markers);
    this.find(".bags").replaceChildren(...buttons);
    [...markers, ...buttons]
      .find(({ dataset }) => dataset.bag === focused?.bag && dataset.point === focused?.point)
      ?.focus({ preventScroll: true });
    const tool = (name) => this.find(`[data-tool="${name}"]`);
    tool("erase").ariaPressed = this.isErasing;
    tool("undo").disabled = !this.earlier.length;
    tool("restart").disabled = this.drawing === this.data.start;
    tool("copy").disabled = !this.drawing;
    tool("swap").disabled = tool("remove").disabled = isNew;
    this.plane.classList.toggle("erasing", this.isErasing);
    this.find(".status").textContent = this.status();
    const field = this.find(".link");
    field.hidden ||= new URL(field.value).searchParams.get("points") !== this.drawing;
    if (field.hidden) this.find(".copied").textContent = "";
    this.drawLinks();
    this.drawVerdict();
  }

  // Lines from the chosen bag's mean to its instances.
  drawLinks() {
    const { side } = this.data;
    const { label, points = [] } = this.bags[this.chosen] ?? {};
    const [x, y] = [0, 1].map((k) => points.reduce((sum, at) => sum + at[k], 0) / points.length);
    const line = (end) => `<line x1="${x}" y1="${side - y}" x2="${end[0]}" y2="${side - end[1]}"/>`;
    const links = this.find(".links");
    links.setAttribute("viewBox", `0 0 ${side} ${side}`);
    links.dataset.label = label;
    links.innerHTML = points.map(line).join("");
  }

  // A verdict on another drawing marks no bag. Its surface fades, which is calmer than blinking.
  drawVerdict() {
    const { drawing, judge, wrong = [], surface } = window.milvizVerdict ?? {};
    const isSameJudge = judge === this.data.judge;
    const isCurrent = isSameJudge && drawing === this.drawing;
    this.find(".surface").style.backgroundImage = isSameJudge && surface ? `url(${surface})` : "";
    this.find(".surface").classList.toggle("stale", !isCurrent);
    for (const each of this.root.querySelectorAll("[data-bag]")) {
      each.classList.toggle("wrong", isCurrent && wrong.includes(Number(each.dataset.bag)));
    }
  }
}

const boards = new WeakMap();

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".board");
  if (!boards.has(root)) boards.set(root, new Board(root, data));
  const board = boards.get(root);
  board.show(data, setStateValue);
  return () => board.remove();
}
