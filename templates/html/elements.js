const data = JSON.parse(document.getElementById("data").textContent);
const grouped = new Intl.NumberFormat("en").format;

/** An element. Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) if (child) made.append(child);
  return made;
}

function classTag(position) {
  const made = element("span", "class", data.classes[position].name);
  made.style.setProperty("--colour", data.classes[position].colour);
  return made;
}

function conditionList(rule) {
  const items = rule.conditions.map((position) => {
    const [test, aside] = data.conditions[position];
    return element("li", "", test, aside && " ", aside && element("span", "aside", aside));
  });
  return element("ul", "conditions", ...items);
}

function refill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

/** Starts a part of the page, unless the user's template has left its block out. */
function start(id, part) {
  const root = document.getElementById(id);
  if (root) part(root);
}
