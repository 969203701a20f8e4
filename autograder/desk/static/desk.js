// Every action is a link or a form that works without this file. It adds keys, and swaps the page in place.
"use strict";

const $ = (selector) => document.querySelector(selector);
let queue = Promise.resolve();
let waiting = 0;

// One at a time and in order, so that a key pressed early acts on the page that the key before it brings.
function inTurn(step) {
  waiting += 1;
  queue = queue.then(step).catch(() => {
    warn("The desk did not answer, so your last change may not be saved. Check that it is running, then reload.");
  }).finally(() => {
    waiting -= 1;
    document.body.classList.toggle("busy", waiting > 0);
  });
}

function warn(text) {
  $("#alert").textContent = text;
  $("#alert").hidden = !text;
}

async function show(url, options) {
  document.body.classList.add("busy");
  const response = await fetch(url, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) return warn(page.querySelector("#problem")?.textContent ?? response.statusText);
  warn("");
  const address = page.querySelector("main").dataset.address ?? response.url;
  const moved = new URL(address, location).pathname !== location.pathname;
  const open = [...document.querySelectorAll("details[id][open]")].map((each) => each.id);
  const focused = document.activeElement.id;
  $("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  history[moved ? "pushState" : "replaceState"](null, "", address);
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  if (moved) scrollTo(0, 0);
  else if (document.getElementById(focused)?.matches("button, a, summary")) document.getElementById(focused).focus();
}

function send(form, button) {
  const data = new FormData(form, button);
  const size = [...data.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (size > Number(form.dataset.most)) return warn(form.dataset.tooLarge);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  return show(button?.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", body });
}

function press(target) {
  if (!target || target.disabled) return;
  if (target.matches("summary")) return void (target.parentElement.open = !target.parentElement.open);
  if (target.matches("textarea, input, select")) return target.focus();
  if (target.matches("[data-dialog]")) return openDialog(target);
  if (target.matches("a")) return show(target.href);
  return send(target.form, target);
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
  // An earlier action may replace the page before this one has its turn.
  inTurn(() => (form.isConnected ? send(form, button) : press(document.getElementById(button?.id))));
});

addEventListener("click", (event) => {
  const opener = event.target.closest("[data-dialog]");
  if (opener) inTurn(() => openDialog(opener));
  const reuse = event.target.closest("[data-comment]");
  if (reuse) {
    const box = $("#comment");
    box.value = [box.value.trim(), reuse.dataset.comment].filter(Boolean).join("\n");
    inTurn(() => press($("#save")));
  }
  const copy = event.target.closest("[data-copy]");
  if (copy) navigator.clipboard.writeText(copy.dataset.copy).then(() => (copy.textContent = "Copied"));
});

addEventListener("keydown", (event) => {
  const dialog = $("dialog[open]");
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.target.blur();
      event.target.form.requestSubmit(event.target.form.querySelector("button"));
    }
  } else if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) {
    return;
  } else if (dialog) {
    if (event.key === dialog.dataset.key) dialog.close();
  } else {
    const selector = `:not(dialog)[data-key="${CSS.escape(event.key)}"]`;
    if (!$(selector)) return;
    event.preventDefault();
    inTurn(() => press($(selector)));
  }
});

addEventListener("popstate", () => location.reload());
addEventListener("beforeunload", (event) => {
  const box = $("#comment");
  if (box && box.value !== box.defaultValue) event.preventDefault();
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
