// A student's answers as a table of one row, which a spreadsheet opens without changing them.

const PLAIN_NUMBER = /^[-+−]?[\d.,]+(e[-+−]?\d+)?$/i;
const STARTS_A_FORMULA = /^\s*[-+=@]/;
const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel does not take the file for UTF-8

function withoutSpaces(typed) {
  return typed.replace(/\s/g, "");
}

// One answer's cell: 3, [a; b] or [a b; c d], with ? for an entry that was left empty.
function cellOf(typed, rowLength) {
  const entries = typed.map(withoutSpaces);
  if (entries.every((entry) => entry === "")) return "";
  // Any other lone entry keeps its brackets: 1/2 would become a date, and =1+1 a formula.
  if (entries.length === 1 && PLAIN_NUMBER.test(entries[0])) return entries[0];
  const rows = [];
  for (let start = 0; start < entries.length; start += rowLength) {
    const row = entries.slice(start, start + rowLength);
    rows.push(row.map((entry) => entry || "?").join(" "));
  }
  return `[${rows.join("; ")}]`;
}

// To a spreadsheet, an apostrophe says that text follows.
function asText(words) {
  return STARTS_A_FORMULA.test(words) ? `'${words}` : words;
}

function csvOf(student, columns, cells) {
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const line = (row) => row.map(quoted).join(",") + "\r\n";
  return BYTE_ORDER_MARK + line(["id", ...columns.map(asText)]) + line([asText(student), ...cells]);
}

// Letters and digits of any script, and few enough of them for every file system.
function fileName(title, student) {
  const safe = (words, longest) => {
    const runs = words.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
    return [...runs.join("-")].slice(0, longest).join("");
  };
  return [safe(title, 32) || "answers", safe(student, 24)].filter(Boolean).join("-") + ".csv";
}

