// The server reads every value. Whatever comes back is shown as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const fields = [...document.querySelectorAll("[data-feature]")];
const targets = [...document.querySelectorAll(".target")];
const model = document.body.dataset.model;
const SAMPLE_SECONDS = 20;
const TABLE_SECONDS = 180;
let sampleVersion = 0; // an answer to values that have since changed is dropped
let tableVersion = 0;

async function post(path, body, button, seconds) {
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: "Working…" });
  try {
    const headers = { Accept: "application/json", "X-Model": model };
    const signal = AbortSignal.timeout(1000 * seconds);
    return await (await fetch(path, { method: "POST", body, headers, signal })).json();
  } catch (error) {
    const within = error.name === "TimeoutError" ? ` within ${seconds} seconds` : "";
    return { error: `The server did not answer${within}. Is it still running?`, fields: {} };
  } finally {
    Object.assign(button, { disabled: false, textContent: label });
  }
}

function list(id, texts) {
  const items = texts.map((text) => Object.assign(document.createElement("li"), { textContent: text }));
  byId(id).replaceChildren(...items);
}

function complain(field, message) {
  byId(`${field.id}-error`).textContent = message;
  field.setAttribute("aria-invalid", Boolean(message));
}

// Four figures, or more where the interval is narrow, with the same decimals in all three numbers.
function formatter({ prediction, lower, upper }) {
  const size = Math.max(Math.abs(prediction), Math.abs(lower), Math.abs(upper)) || 1;
  const power = (value) => Math.floor(Math.log10(value));
  const decimals = Math.max(3 - power(size), Math.min(1 - power(upper - lower || size), 8 - power(size)));
  const plain = size > 1e-4 && size < 1e10;
  return (value) => (plain ? value.toFixed(Math.max(0, decimals)) : value.toExponential(3));
}

function clearResult() {
  sampleVersion += 1;
  const shown = ".prediction, .unit, .interval, #classes, #notes, #sample-error";
  for (const element of document.querySelectorAll(shown)) element.replaceChildren();
  byId("waiting").hidden = false;
}

function showTarget(target, answer, isClass) {
  const [prediction, lower, upper] = ["prediction", "lower", "upper"].map(
    (name) => answer[name + target.dataset.ending] ?? null,
  );
  const show = (part, text) => (target.querySelector(part).textContent = text);
  const write = isClass ? String : formatter({ prediction, lower, upper });
  if (prediction === null) return show(".prediction", "none");
  show(".prediction", write(prediction));
  show(".unit", target.dataset.unit);
  if (lower === null || upper === null) return;
  const percent = Number((100 * answer.level).toPrecision(6));
  show(".interval", `${percent}% interval: ${write(lower)} to ${write(upper)} ${target.dataset.unit}`.trim());
}

function showResult(answer) {
  const classes = JSON.parse(byId("classes").dataset.classes);
  byId("waiting").hidden = true;
  for (const target of targets) showTarget(target, answer, classes.length > 0);
  list("classes", classes.map((name) => `${name}: ${(100 * answer[`p_${name}`]).toFixed(1)}%`));
  list("notes", [...answer.notes, ...answer.notices]);
  byId("result").scrollIntoView({ block: "nearest" });
}

function showRefusal(answer) {
  const messages = new Map(Object.entries(answer.fields));
  const faulty = fields.filter((field) => messages.has(field.dataset.feature));
  for (const field of faulty) complain(field, messages.get(field.dataset.feature));
  if (!faulty.length) byId("sample-error").textContent = answer.error;
  faulty[0]?.focus({ preventScroll: true });
  (faulty[0]?.parentElement ?? byId("sample-error")).scrollIntoView({ block: "center" });
}

function refuseTable(message) {
  complain(byId("file"), message);
  byId("reading").open ||= message.includes(byId("reading").firstElementChild.textContent);
  byId("file-error").scrollIntoView({ block: "center" });
}

function clearTable() {
  tableVersion += 1;
  URL.revokeObjectURL(byId("download").href);
  byId("download").hidden = true;
  complain(byId("file"), "");
  list("table-notes", []);
}

function showTable(answer) {
  // The byte order mark tells Excel that the file is UTF-8.
  byId("download").href = URL.createObjectURL(new Blob(["\ufeff", answer.csv], { type: "text/csv" }));
  byId("download").hidden = false;
  list("table-notes", [`Rows predicted: ${answer.rows}. With a note: ${answer.noted}.`, ...answer.notices]);
  byId("download").click();
}

byId("sample").addEventListener("input", (event) => {
  clearResult();
  complain(event.target, "");
  history.replaceState({ model, values: fields.map((field) => field.value) }, "");
});

// What was typed comes back with the page, as after Back from a link.
if (history.state?.model === model) fields.forEach((field, at) => (field.value = history.state.values[at]));

byId("sample").addEventListener("submit", async (event) => {
  event.preventDefault();
  clearResult();
  for (const field of fields) complain(field, "");
  if (!fields.some((field) => field.value.trim())) {
    return showRefusal({ fields: { [fields[0].dataset.feature]: "Fill in at least one field." } });
  }
  const version = sampleVersion;
  const sample = Object.fromEntries(fields.map((field) => [field.dataset.feature, field.value]));
  const answer = await post("predict", JSON.stringify(sample), event.target.querySelector("button"), SAMPLE_SECONDS);
  if (version === sampleVersion) (answer.fields ? showRefusal : showResult)(answer);
});

byId("upload").addEventListener("input", clearTable);

// A browser does not report the choice of the same file again, so each choice starts empty.
byId("file").addEventListener("click", (event) => {
  event.target.value = "";
  clearTable();
});

// Reading options belong to one file. Those of a corrected file of the same name stay.
byId("file").addEventListener("input", ({ target }) => {
  const name = target.files[0]?.name;
  if (name && target.dataset.chosen && name !== target.dataset.chosen) {
    for (const input of byId("reading").querySelectorAll("input")) input.value = "";
    for (const select of byId("reading").querySelectorAll("select")) select.selectedIndex = 0;
  }
  target.dataset.chosen = name ?? target.dataset.chosen ?? "";
});

byId("upload").addEventListener("submit", async (event) => {
  event.preventDefault();
  clearTable();
  const [input, form, version] = [byId("file"), new FormData(event.target), tableVersion];
  const file = input.files[0];
  if (!file) return refuseTable("Choose a file first.");
  if (file.size > Number(input.dataset.mostBytes)) return refuseTable(input.dataset.tooLarge);
  try {
    form.set("file", new Blob([await file.arrayBuffer()]), file.name);
  } catch {
    input.value = ""; // the browser may read only the version that was chosen
    return refuseTable(`${file.name} has changed since you chose it. Choose it again.`);
  }
  const answer = await post("predict/table", form, event.target.querySelector("button"), TABLE_SECONDS);
  if (version !== tableVersion) return;
  if (answer.fields) refuseTable(answer.error);
  else showTable(answer);
});
