// What in a drawn chart overlaps, is cut off, or has no room left.
(plot) => {
  const frame = plot.querySelector(".main-svg").getBoundingClientRect();

  // Labels may be slanted. A box of text has blank space above and below its letters.
  const corners = (node, blank) => {
    const { x, y, width, height } = node.getBBox();
    const [top, bottom] = [y + blank, y + height - blank];
    return [[x, top], [x + width, top], [x + width, bottom], [x, bottom]].map((at) =>
      new DOMPoint(...at).matrixTransform(node.getScreenCTM()),
    );
  };
  const isBeyondAnEdge = (one, other) =>
    one.some((a, at) => {
      const b = one[(at + 1) % 4];
      return other.every(({ x, y }) => (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x) <= 0);
    });
  const meet = (one, other) => !isBeyondAnEdge(one, other) && !isBeyondAnEdge(other, one);
  const words = [...plot.querySelectorAll("text")]
    .filter((node) => node.textContent.trim() && node.getBBox().width)
    .filter((node) => node.checkVisibility({ opacityProperty: true }))
    .map((node) => ({ node, name: node.textContent, box: corners(node, 2) }));
  const panels = [...plot.querySelectorAll(".nsewdrag")].map((node) => corners(node, 1));

  const faults = [];
  words.forEach(({ node, name, box }, at) => {
    const isOutside = ({ x, y }) =>
      x < frame.left - 1 || x > frame.right + 1 || y < frame.top - 1 || y > frame.bottom + 1;
    if (box.some(isOutside)) faults.push(`"${name}" is cut off`);
    for (const other of words.slice(at + 1))
      if (meet(box, other.box)) faults.push(`"${name}" overlaps "${other.name}"`);
    const isOverData = node.closest(".legend") && panels.some((panel) => meet(box, panel));
    if (isOverData && !(plot.layout.legend?.y < 0.1)) faults.push(`"${name}" covers the data`);
  });
  if (+plot.querySelector(".legend .scrollbar")?.getAttribute("height"))
    faults.push("the legend is cut short");
  const { w, h } = plot._fullLayout._size;
  if (w < 0.3 * frame.width || h < 0.3 * frame.height) faults.push(`the data has ${w} × ${h}`);
  return faults;
}
