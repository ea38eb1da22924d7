start("rules", (table) => {
  const PAGE = 100;
  const more = document.getElementById("more-rules");
  const headings = [...table.tHead.rows[0].cells];
  const rules = data.rules.map((rule) => ({ ...rule, length: rule.conditions.length }));
  let limit = PAGE;
  let lit = null;

  function row(rule) {
    if (rule.row) return rule.row;
    rule.row = element(
      "tr", "",
      element("td", "number", String(rule.number)),
      element("td", "", rule.length ? conditionList(rule) : "always"),
      element("td", "", classTag(rule.answer)),
      element("td", "number", rule.rowsText),
      element("td", "number", rule.confidenceText),
    );
    return rule.row;
  }

  function draw(count = limit) {
    refill(table.tBodies[0], rules.slice(0, count).map(row));
    more.hidden = count >= rules.length;
    more.lastChild.textContent = `${grouped(count)} of ${grouped(rules.length)} rules`;
  }

  function sortBy(heading) {
    const key = heading.dataset.key;
    const before = heading.getAttribute("aria-sort");
    // For a count or a share, the largest are the ones that people look for.
    const descending = before ? before === "ascending" : key === "rows" || key === "confidence";
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    rules.sort((a, b) => (descending ? b[key] - a[key] : a[key] - b[key]) || a.number - b.number);
    draw();
  }

  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
  more.firstChild.addEventListener("click", () => draw((limit *= 2)));
  addEventListener("beforeprint", () => draw(rules.length));
  addEventListener("afterprint", () => draw());
  document.addEventListener("path", ({ detail: { number } }) => {
    lit?.row.removeAttribute("aria-current");
    lit = rules.find((rule) => rule.number === number);
    if (lit) row(lit).setAttribute("aria-current", "true");
  });
  draw();
});
