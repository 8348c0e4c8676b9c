// The page of a blank sheet: it remembers what is typed, and saves it with table.js.

const KEY = `micrograd-course sheet ${document.body.dataset.key}`;
const fields = [...document.querySelectorAll("input")];
const idField = document.querySelector("header input");
const saveButton = document.getElementById("save");
const status = document.getElementById("status");

function remember() {
  const typed = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  try {
    localStorage.setItem(KEY, JSON.stringify(typed));
  } catch {
    status.textContent = "This browser will forget your answers. Save them before you leave.";
  }
}

function recalled() {
  try {
    return JSON.parse(localStorage.getItem(KEY)) ?? {};
  } catch {
    return {}; // storage is refused, which `remember` reports
  }
}

// A number may be asked for twice, in the graph and in its equation.
function write(name, text) {
  for (const field of document.getElementsByName(name)) {
    if (field.value !== text) field.value = text;
    field.style.setProperty("--length", text.length);
  }
}

function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
  link.download = name;
  link.click();
}

function typedIn(answer) {
  return [...answer.querySelectorAll("input")].map((field) => field.value);
}

function save() {
  const student = idField ? idField.value.trim() : document.getElementById("student").textContent;
  if (!student) {
    status.textContent = "Type your ID at the top of the sheet, then save again.";
    idField.focus();
    return;
  }
  const answers = [...document.querySelectorAll(".answer")];
  const columns = answers.map((answer) => answer.dataset.column);
  const cells = answers.map((answer) => cellOf(typedIn(answer), Number(answer.dataset.rowLength)));
  if (saveButton.dataset.stamp) {
    // It comes last, so that the answers line up with those of a table that has no stamp.
    columns.push("homework");
    cells.push(asText(saveButton.dataset.stamp));
  }
  const name = fileName(document.title, student);
  download(name, csvOf(student, columns, cells));

  const entries = answers.flatMap(typedIn);
  const filled = entries.filter(withoutSpaces).length;
  status.textContent = `Saved ${name}, with ${filled} of ${entries.length} numbers filled in.`;
}

for (const [name, text] of Object.entries(recalled())) write(name, text);
document.addEventListener("input", ({ target }) => {
  status.textContent = ""; // a file that was saved is now out of date
  write(target.name, target.value);
  remember();
});
// A finished entry is shown as it will be saved, so that "1 1/2" does not become 11/2 unseen.
document.querySelector("main").addEventListener("change", ({ target }) => {
  write(target.name, withoutSpaces(target.value));
  remember();
});
saveButton.addEventListener("click", save);
