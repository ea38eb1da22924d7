// The outline is a flat list of the lines that are unfolded, so depth and size cost little.
start("tree", (tree) => {
  const nodes = data.nodes;
  for (const node of nodes) {
    node.above = nodes[node.parent];
    node.depth = node.above ? node.above.depth + 1 : 0;
    node.children = [];
    node.place = node.above ? node.above.children.push(node) : 1;
    node.leaves = 0;
  }
  for (const node of [...nodes].reverse()) {
    node.leaves ||= 1;
    if (node.above) node.above.leaves += node.leaves;
  }
  const nodeOfLine = new Map();
  let shown = [];
  let current = nodes[0];
  let lit = [];

  function bar(node) {
    const made = element("span", "bar");
    const total = node.counts.reduce((sum, [, count]) => sum + count, 0);
    let end = 0;
    const stops = node.counts.map(([position, count]) => {
      end += (100 * count) / total;
      return `${data.classes[position].colour} 0 ${end}%`;
    });
    if (total) made.style.backgroundImage = `linear-gradient(90deg, ${stops})`;
    made.title = node.counts
      .map(([position, count]) => `${data.classes[position].name}: ${count}`)
      .join("\n");
    return made;
  }

  function line(node) {
    if (node.line) return node.line;
    const isLeaf = !node.children.length;
    const words = element(
      "span", "words",
      element("span", "test", node.test),
      node.aside && element("span", "aside", node.aside),
      isLeaf && classTag(node.answer),
      isLeaf && element("span", "aside", node.rule ? `rule ${node.rule}` : "never reached"),
      node.stops && element("span", "aside", `(else ${data.classes[node.answer].name})`),
      !isLeaf && element("span", "folded", node.leaves > 1 ? `${grouped(node.leaves)} leaves` : "1 leaf"),
    );
    const rows = element("span", "rows", node.rows);
    node.line = element("div", "", element("span", "indent"), words, rows, bar(node));
    node.line.style.setProperty("--depth", node.depth);
    node.line.tabIndex = -1;
    node.line.setAttribute("role", "treeitem");
    node.line.setAttribute("aria-level", node.depth + 1);
    node.line.setAttribute("aria-posinset", node.place);
    node.line.setAttribute("aria-setsize", node.above?.children.length ?? 1);
    nodeOfLine.set(node.line, node);
    return node.line;
  }

  function draw() {
    for (const node of nodes) node.shown = !node.above || (node.above.shown && node.above.open);
    for (const node of shown) if (!node.shown) node.line.remove();
    shown = nodes.filter((node) => node.shown);
    // Lines that stay are not moved, so that the one with the focus keeps it.
    let next = tree.firstChild;
    for (const node of shown) {
      if (line(node) === next) next = next.nextSibling;
      else tree.insertBefore(node.line, next);
      if (node.children.length) node.line.setAttribute("aria-expanded", node.open);
    }
    tree.classList.toggle("long", shown.length > 300);
    if (!current.shown) select(nodes[0]);
  }

  function select(node) {
    line(current).tabIndex = -1;
    current = node;
    line(current).tabIndex = 0;
  }

  function moveTo(node) {
    if (!node) return;
    select(node);
    node.line.focus();
  }

  function toggle(node) {
    node.open = node.children.length > 0 && !node.open;
    draw();
  }

  function openAll(open) {
    for (const node of nodes) node.open = node.children.length > 0 && (open || !node.above);
    draw();
  }

  const keys = {
    ArrowDown: () => moveTo(shown[shown.indexOf(current) + 1]),
    ArrowUp: () => moveTo(shown[shown.indexOf(current) - 1]),
    ArrowRight: () => (current.open ? moveTo(current.children[0]) : toggle(current)),
    ArrowLeft: () => (current.open ? toggle(current) : moveTo(current.above)),
    Home: () => moveTo(shown[0]),
    End: () => moveTo(shown.at(-1)),
    Enter: () => toggle(current),
    " ": () => toggle(current),
  };
  tree.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  tree.addEventListener("click", (event) => {
    const node = nodeOfLine.get(event.target.closest("[role=treeitem]"));
    if (!node) return;
    select(node);
    if (getSelection().isCollapsed) toggle(node);
  });
  document.getElementById("expand").addEventListener("click", () => openAll(true));
  document.getElementById("collapse").addEventListener("click", () => openAll(false));
  document.getElementById("else-hint").hidden = !nodes.some((node) => node.stops);

  document.addEventListener("path", ({ detail: { path } }) => {
    for (const node of lit) node.line.removeAttribute("aria-current");
    lit = path;
    for (const node of path.slice(0, -1)) node.open = true;
    draw();
    for (const node of path) node.line.setAttribute("aria-current", "true");
    // Only where the form stays in view beside the tree.
    if (matchMedia("(width > 60rem)").matches) path.at(-1)?.line.scrollIntoView({ block: "nearest" });
  });

  select(nodes[0]);
  draw();
});
