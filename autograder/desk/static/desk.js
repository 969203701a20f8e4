// Every action is a link or a form that works without this file. It adds keys, and swaps the page in place.
"use strict";

const $ = (selector) => document.querySelector(selector);
const BOX = "textarea, select, input:not([type=checkbox])";
let queue = Promise.resolve();
let waiting = 0;
let refusals = 0;

// One at a time and in order, so that a key pressed early acts on the page that the key before it brings.
// If that one is refused, the keys after it were meant for a page that never came.
function inTurn(step) {
  const before = refusals;
  waiting += 1;
  document.body.classList.add("busy");
  queue = queue.then(() => refusals === before && step()).catch(() => {
    warn("The desk did not answer, so your last change may not be saved. Check that it is running, then try again.");
  }).finally(() => {
    waiting -= 1;
    document.body.classList.toggle("busy", waiting > 0);
  });
}

function warn(text) {
  refusals += Boolean(text);
  $("#alert").textContent = text;
  $("#alert").hidden = !text;
}

const place = () => $("main").dataset.address;
const unsaved = () => [...document.querySelectorAll("#comment, #points")].filter((box) => box.value !== box.defaultValue);
const mayLeave = () => !unsaved().length || confirm("What you typed is not saved. Go on without it?");

// `typed` are boxes whose text the new page gets, if it shows the same answer.
async function show(url, options, typed = []) {
  const response = await fetch(url, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) return warn(page.querySelector("#problem")?.textContent ?? `The desk said ${response.status}.`);
  warn("");
  const address = new URL(page.querySelector("main").dataset.address ?? response.url, location);
  const moved = address.pathname !== location.pathname;
  const open = [...document.querySelectorAll("details[id][open]")].map((each) => each.id);
  const [focused, last] = [document.activeElement.id, place()];
  $("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  history[moved ? "pushState" : "replaceState"](null, "", address);
  refusals += Boolean($("[data-refused]"));
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  if (moved || place() !== last) return scrollTo(0, 0);
  for (const box of typed) document.getElementById(box.id).value = box.value;
  if (document.getElementById(focused)?.matches("button, a, summary")) document.getElementById(focused).focus();
}

function send(form, button) {
  const data = new FormData(form, button);
  const size = [...data.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (size > Number(form.dataset.most)) return warn(form.dataset.tooLarge);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  if (button?.id === "undo" && !mayLeave()) return void (refusals += 1);
  const typed = unsaved().filter((box) => box.form !== form);
  return show(button?.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", body }, typed);
}

function press(target) {
  if (!target || target.disabled) return;
  if (target.matches("summary")) return void (target.parentElement.open = !target.parentElement.open);
  if (target.matches(BOX)) return enter(target);
  if (target.matches("[data-dialog]")) return openDialog(target);
  if (target.matches("a")) return mayLeave() ? show(target.href) : void (refusals += 1);
  return send(target.form, target);
}

// Typing adds to a comment, and replaces anything else.
function enter(box) {
  box.focus();
  box.setSelectionRange(box.matches("textarea") ? box.value.length : 0, box.value.length);
}

async function openDialog(button) {
  const dialog = document.getElementById(button.dataset.dialog);
  if (button.dataset.from) {
    const response = await fetch(button.dataset.from);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    dialog.querySelector(".content").replaceChildren(...page.querySelector("main").childNodes);
  }
  dialog.dataset.key = button.dataset.key ?? "";
  dialog.showModal();
}

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  const { target: form, submitter: button } = event;
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) return;
  // An earlier action may replace the page before this one has its turn. A click is never for another answer.
  const clicked = place();
  inTurn(() => (form.isConnected ? send(form, button) : clicked && clicked === place() && press(document.getElementById(button?.id))));
});

addEventListener("click", (event) => {
  const opener = event.target.closest("[data-dialog]");
  if (opener) inTurn(() => openDialog(opener));
  const reuse = event.target.closest("[data-comment]");
  if (reuse) {
    const clicked = place();
    inTurn(() => {
      if (clicked !== place()) return;
      const lines = $("#comment").value.trim().split("\n").filter((line) => line !== reuse.dataset.comment);
      $("#comment").value = [...lines, reuse.dataset.comment].join("\n").trim();
      return press($("#save"));
    });
  }
  // A box that is clicked during a save is about to be replaced.
  if (waiting && event.target.matches("#comment, #points")) inTurn(() => press(document.getElementById(event.target.id)));
  const copy = event.target.closest("[data-copy]");
  if (copy) navigator.clipboard.writeText(copy.dataset.copy).then(() => (copy.textContent = "Copied"));
});

const shortcut = (key) => $(`:not(dialog)[data-key="${CSS.escape(key)}"]`);

// Does with a key what the browser would have done, had the page been ready for it.
function replay(key, control) {
  const [box, dialog] = [document.activeElement, $("dialog[open]")];
  if (dialog) return (key === "Escape" || key === dialog.dataset.key) && dialog.close();
  if (!box.matches(BOX)) return press(shortcut(key));
  if (key === "Escape") return box.blur();
  if (key === "Enter" && (control || !box.matches("textarea"))) {
    box.blur();
    return box.form.reportValidity() && send(box.form, box.form.querySelector("button"));
  }
  const [start, end] = [box.selectionStart, box.selectionEnd];
  if (key === "Backspace") box.setRangeText("", start === end ? Math.max(start - 1, 0) : start, end, "end");
  else box.setRangeText(key === "Enter" ? "\n" : key, start, end, "end");
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const control = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.altKey || (control && key !== "Enter")) return;
  const isAhead = waiting && place() && (key.length === 1 || ["Enter", "Escape", "Backspace"].includes(key));
  const isOurs = $("dialog[open]") ? key === $("dialog[open]").dataset.key
    : target.matches(BOX) ? key === "Escape" || (key === "Enter" && (control || target.id === "points"))
    : shortcut(key);
  if (!isAhead && !isOurs) return;
  event.preventDefault();
  if (!event.repeat) inTurn(() => replay(key, control));
});

addEventListener("popstate", () => location.reload());
addEventListener("beforeunload", (event) => {
  if (unsaved().length) event.preventDefault();
});

// A page with a running task follows it, without disturbing a form that is being filled in.
setInterval(async () => {
  if (!$("#task[data-running]") || waiting) return;
  const text = await fetch(location.href).then((response) => response.text(), () => "");
  const task = new DOMParser().parseFromString(text, "text/html").querySelector("#task");
  if (task?.hasAttribute("data-running")) $("#task")?.replaceWith(task);
  else inTurn(() => show(location.href));
}, 500);

// Tells the desk that this answer is still being read, so that it is handed to nobody else.
setInterval(() => {
  if ($("[data-hold]")) fetch($("[data-hold]").dataset.hold, { method: "POST" }).catch(() => {});
}, 30000);
