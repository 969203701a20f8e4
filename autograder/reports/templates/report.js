const PAGE = 100; // rows drawn at a time, which keeps a class of thousands quick
const $ = (selector) => document.querySelector(selector);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const headings = [...document.querySelectorAll("#students thead th")];
const dialog = $("dialog");

const students = JSON.parse($("#rows").textContent).map((row, index) => ({
  ...row,
  index,
  label: row.name || row.key,
  words: plain([row.key, row.name, row.also, row.status].join(" ")),
}));
const view = { cohort: null, label: "", column: 0, direction: 1, limit: PAGE, rows: [] };
let parts, opened;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) node.append(child);
  return node;
}

function compare(a, b) {
  if (view.column === 0) return collator.compare(a.label, b.label) * view.direction;
  if (view.column === headings.length - 1) return collator.compare(a.status, b.status) * view.direction;
  const [x, y] = [a, b].map((student) => student.points[view.column - 1]);
  // No grade is not a low grade: it goes last either way.
  return x === "" || y === "" ? (x === "") - (y === "") : (x - y) * view.direction;
}

function tableRow(student) {
  const link = element("a", { href: `#student=${encodeURIComponent(student.key)}` }, student.label);
  const key = student.name && element("span", { className: "quiet" }, ` ${student.key}`);
  const cells = student.points.map((points, column) => {
    const lost = column > 0 && points !== "" && +points < +headings[column + 1].dataset.possible;
    return element("td", { className: lost ? (+points ? "some" : "none") : "" }, points || "–");
  });
  const look = student.look ? element("span", { className: "tag" }, "needs a look") : "";
  const status = element("td", {}, `${student.status} `, look);
  return element("tr", {}, element("th", { scope: "row" }, link, key), ...cells, status);
}

function draw(changes) {
  Object.assign(view, { limit: PAGE }, changes);
  const terms = plain($("#search").value).split(/\s+/);
  view.rows = (view.cohort ?? students).filter((s) => terms.every((term) => s.words.includes(term))).sort(compare);
  $("#students tbody").replaceChildren(...view.rows.slice(0, view.limit).map(tableRow));
  $("#shown").textContent = `${view.rows.length} of ${students.length}${view.label && `: ${view.label}`}`;
  $("#everyone").hidden = !view.cohort;
  $("#more").hidden = view.rows.length <= view.limit;
  headings.forEach((heading, column) => {
    heading.ariaSort = column !== view.column ? null : view.direction > 0 ? "ascending" : "descending";
  });
}

async function unpack(student) {
  parts ??= $("#parts").textContent.split("\n");
  const bytes = Uint8Array.from(atob(parts[student.index]), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function listing({ title, text, blamed }) {
  const pre = element("pre", {});
  text.split("\n").forEach((line, at) => pre.append(element(blamed.includes(at + 1) ? "mark" : "span", {}, `${line}\n`)));
  return element("div", {}, element("h3", {}, title), text && pre);
}

async function followAddress() {
  const key = new URLSearchParams(location.hash.slice(1)).get("student");
  const student = (opened = students.find((each) => each.key === key));
  if (!student) return dialog.close();
  const { html, code } = await unpack(student);
  if (student !== opened) return;
  $("#student-name").textContent = student.name ? `${student.name} (${student.key})` : student.key;
  $("#feedback").href = `feedback/${encodeURIComponent(student.key)}.html`;
  $("#result").innerHTML = html; // escaped when it was rendered
  const card = element("section", { className: "card" }, element("h2", {}, "Code"), ...code.map(listing));
  $("#code").replaceChildren(code.length ? card : "");
  $("#previous").disabled = !neighbour(-1);
  $("#next").disabled = !neighbour(1);
  const stepping = dialog.open && document.activeElement.matches("dialog button:enabled");
  if (!dialog.open) dialog.showModal();
  if (!stepping) $("#close").focus();
  dialog.scrollTop = 0;
}

function neighbour(step) {
  return view.rows.includes(opened) && view.rows[view.rows.indexOf(opened) + step];
}

for (const [button, step] of [["#previous", -1], ["#next", 1]]) {
  $(button).onclick = () => neighbour(step) && location.replace(`#student=${encodeURIComponent(neighbour(step).key)}`);
}
$("#close").onclick = () => dialog.close();
dialog.onclose = () => dialog.open || history.replaceState(null, "", location.href.split("#")[0]);
$("#search").oninput = () => draw();
$("#everyone").onclick = () => {
  draw({ cohort: null, label: "" });
  $("#search").focus();
};
$("#more").onclick = () => {
  const drawn = view.limit;
  draw({ limit: drawn + 5 * PAGE });
  $("#students tbody").rows[drawn].querySelector("a").focus();
};
headings.forEach((heading, column) => {
  heading.onclick = () => draw({ column, direction: column === view.column ? -view.direction : 1 });
});
for (const button of document.querySelectorAll("[data-cohort]")) {
  button.onclick = () => {
    $("#search").value = "";
    draw({ cohort: button.dataset.cohort.split(",").map((index) => students[index]), label: button.dataset.label });
    $("#everyone").focus({ preventScroll: true });
    $("#students").scrollIntoView();
  };
}
addEventListener("hashchange", followAddress);
draw();
followAddress();
