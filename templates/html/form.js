/** Runs a generated module, which is kept as data so that no text in it can end a script. */
function load(source) {
  const script = element("script");
  script.type = "module";
  script.textContent = `${source}
document.getElementById("data").dispatchEvent(
  new CustomEvent("loaded", { detail: { CLASSES, predict, predictProba } }),
);`;
  return new Promise((resolve) => {
    const receive = (event) => resolve(event.detail);
    document.getElementById("data").addEventListener("loaded", receive, { once: true });
    document.body.append(script);
  });
}

/** A value of the field's type that training never saw. */
function unseenValue({ type, values }) {
  const known = new Set(values);
  for (let attempt = 0; ; attempt++) {
    const value = type === "text" ? `other${attempt}` : attempt;
    if (!known.has(value)) return value;
  }
}

/** A labelled input, and a function that reads it. */
function control(field) {
  let input, read;
  if (field.values) {
    const other = field.type === "boolean" ? [] : ["(other)"];
    const values = [null, ...field.values, unseenValue(field)];
    input = element("select");
    refill(input, ["(missing)", ...field.texts, ...other].map((text) => new Option(text)));
    read = () => values[input.selectedIndex];
  } else {
    input = Object.assign(element("input"), { type: "number", step: "any", placeholder: "(missing)" });
    read = () => (input.value === "" ? null : Number(input.value));
  }
  input.dataset.column = field.name;
  const label = element("label", "", element("span", "", field.title), input);
  return { field, input, label, read };
}

start("row", (form) => {
  const MOST_CLASSES = 5;
  const answer = document.getElementById("answer");
  const controls = data.fields.map(control);
  const controlOf = new Map(controls.map((each) => [each.field.name, each]));
  let modules;

  async function loadModules() {
    return [await load(data.listings.JavaScript), await load(data.tracer)];
  }

  /** The tracer has the tree's splits, and gives the last node's position as a probability. */
  function pathOf(tracer, row) {
    const path = [];
    let position = Math.round(tracer.predictProba(row).get(1) * data.nodes.length);
    for (; position !== null; position = path.at(-1).parent) path.push(data.nodes[position]);
    return path.reverse();
  }

  function shareList(shares) {
    const largest = [...shares.entries()].filter(([, share]) => share).sort((a, b) => b[1] - a[1]);
    const items = largest.slice(0, MOST_CLASSES).map(([position, share]) =>
      element("li", "", classTag(position), `${(share * 100).toFixed(1)}%`));
    return element("ul", "shares", ...items);
  }

  function show(path, number, ...content) {
    const tested = new Set(path.map((node) => node.feature));
    for (const { field, label } of controls) label.classList.toggle("tested", tested.has(field.name));
    answer.replaceChildren(...content);
    document.dispatchEvent(new CustomEvent("path", { detail: { path, number } }));
  }

  function say(message, path = []) {
    show(path, null, element("p", "hint", message));
  }

  async function update() {
    const [predictor, tracer] = await (modules ??= loadModules());
    const faulty = controls.find(({ input }) => input.validity.badInput);
    if (faulty) return say(`${faulty.field.title} needs a number.`);
    const row = Object.fromEntries(controls.map(({ field, read }) => [field.name, read()]));
    const label = predictor.predict(row);
    const path = pathOf(tracer, row);
    if (label === null) {
      const end = path.findIndex(({ feature }) =>
        row[feature] !== null && controlOf.get(feature).field.values?.includes(row[feature]) === false);
      const { title } = controlOf.get(path[end].feature).field;
      return say(`No prediction: training never saw that value of ${title}.`, path.slice(0, end + 1));
    }
    const { rule: number } = path.at(-1);
    const rule = data.rules.find((each) => each.number === number);
    show(
      path, number,
      element("p", "verdict", classTag(predictor.CLASSES.indexOf(label)), element("span", "aside", `rule ${number}`)),
      shareList([...predictor.predictProba(row).values()]),
      conditionList(rule),
    );
  }

  const invite = () => say("Enter values to see the answer, and its path in the tree.");
  refill(document.getElementById("fields"), controls.map(({ label }) => label));
  form.addEventListener("input", update);
  form.addEventListener("reset", invite);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    update();
  });
  invite();
});
