// The server reads every value. Whatever comes back is shown as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const fields = [...document.querySelectorAll("[data-feature]")];
let sampleVersion = 0; // an answer to values that have since changed is dropped
let tableVersion = 0;

async function post(path, body) {
  try {
    const response = await fetch(path, { method: "POST", body, headers: { Accept: "application/json" } });
    return await response.json();
  } catch {
    return { error: "The server did not answer. Is it still running?", fields: {} };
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
  for (const id of ["prediction", "interval", "notes", "sample-error"]) byId(id).replaceChildren();
  byId("waiting").hidden = false;
}

function showResult(answer) {
  const write = formatter(answer);
  const percent = Number((100 * answer.level).toPrecision(6));
  byId("waiting").hidden = true;
  byId("prediction").textContent = answer.prediction === null ? "none" : write(answer.prediction);
  if (answer.lower !== null && answer.upper !== null) {
    byId("interval").textContent = `${percent}% interval: ${write(answer.lower)} to ${write(answer.upper)}`;
  }
  list("notes", [...answer.note.split("; ").filter(Boolean), ...answer.notices]);
  byId("result").scrollIntoView({ block: "nearest" });
}

function showRefusal(answer) {
  const messages = new Map(Object.entries(answer.fields));
  const faulty = fields.filter((field) => messages.has(field.dataset.feature));
  for (const field of faulty) complain(field, messages.get(field.dataset.feature));
  if (faulty.length) faulty[0].focus();
  else byId("sample-error").textContent = answer.error;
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
});

byId("sample").addEventListener("submit", async (event) => {
  event.preventDefault();
  clearResult();
  for (const field of fields) complain(field, "");
  if (!fields.some((field) => field.value.trim())) {
    return showRefusal({ fields: { [fields[0].dataset.feature]: "Fill in at least one field." } });
  }
  const version = sampleVersion;
  const sample = Object.fromEntries(fields.map((field) => [field.dataset.feature, field.value]));
  const answer = await post("predict", JSON.stringify(sample));
  if (version === sampleVersion) (answer.fields ? showRefusal : showResult)(answer);
});

byId("upload").addEventListener("input", clearTable);

byId("upload").addEventListener("submit", async (event) => {
  event.preventDefault();
  clearTable();
  const [input, button, version] = [byId("file"), event.target.querySelector("button"), tableVersion];
  if (!input.files.length) return complain(input, "Choose a file first.");
  if (input.files[0].size > Number(input.dataset.mostBytes)) return complain(input, input.dataset.tooLarge);
  button.disabled = true;
  const answer = await post("predict/table", new FormData(event.target));
  button.disabled = false;
  if (version !== tableVersion) return;
  if (answer.fields) complain(input, answer.error);
  else showTable(answer);
});
