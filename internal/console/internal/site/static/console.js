// @ts-check
// Pages are whole without this script. It keeps them up to date, and sends forms
// without leaving the page, so that a refusal loses nothing that was typed.
"use strict";

/** @typedef {{go?: string, title?: string, secret?: string, code?: string, detail?: string}} Outcome */

const root = document.documentElement;
const fromScript = { "Moot-Console": "1" };

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} [theme] is kept, if given. */
function applyTheme(theme) {
  try {
    if (theme) localStorage.setItem("theme", theme);
    theme = localStorage.getItem("theme") ?? undefined;
  } catch {
    // A browser that stores nothing keeps the theme for one page.
  }
  if (theme) root.style.colorScheme = theme;
}
applyTheme();

/**
 * Makes a node like another, and leaves alone what the person has begun:
 * focus, open details, and forms that are typed in or on their way.
 * @param {Node} have
 * @param {Node} want
 */
function morph(have, want) {
  if (!(have instanceof Element && want instanceof Element)) {
    if (have.nodeValue !== want.nodeValue) have.nodeValue = want.nodeValue;
    return;
  }
  if (have instanceof HTMLFormElement && touched.has(have)) return;
  const own = (/** @type {string} */ name) => name === "open" && have instanceof HTMLDetailsElement;
  for (const { name } of [...have.attributes]) if (!own(name) && !want.hasAttribute(name)) have.removeAttribute(name);
  for (const { name, value } of want.attributes) if (!own(name) && have.getAttribute(name) !== value) have.setAttribute(name, value);

  // A form's field named id hides its property of that name.
  const key = (/** @type {Node} */ node) => (node instanceof Element && node.getAttribute("id")) || "";
  const wanted = new Set([...want.childNodes].map(key));
  /** @type {Map<string, ChildNode>} */
  const keyed = new Map();
  for (const child of [...have.childNodes]) {
    if (key(child) && wanted.has(key(child))) keyed.set(key(child), child);
    else if (key(child)) child.remove();
  }
  let at = have.firstChild;
  for (const child of [...want.childNodes]) {
    let match = keyed.get(key(child));
    keyed.delete(key(child));
    // What stands before a kept node goes, since moving that would take its focus.
    while (match && at && at !== match && !key(at)) at = drop(at);
    if (!key(child) && at && !key(at) && at.nodeName === child.nodeName) match = at;
    if (match === at && at) at = at.nextSibling;
    else have.insertBefore(match ?? child, at);
    if (match) morph(match, child);
  }
  while (at) at = drop(at);
}

/** Removes a node, and gives the next. @param {ChildNode} node */
function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

/** @type {WeakSet<HTMLFormElement>} */
const touched = new WeakSet();
/** @type {EventSource | undefined} */
let source;
let sourceAddress = "";
let timer = 0;
let drawing = false;
let outdated = false;
let leaving = false;

/**
 * A form with data-steady decides at one press. When a drawing moves it, it fades
 * in and takes none meanwhile: that press was meant for what stood there before.
 */
const steadyPlaces = () => new Map([...document.querySelectorAll("form[data-steady]")].map((form) => [form, form.getBoundingClientRect().top]));

/** Draws the page again, one drawing at a time. */
async function draw() {
  outdated = true;
  if (drawing || document.hidden) return;
  drawing = true;
  outdated = false;
  const began = performance.now();
  let trouble = "";
  try {
    const answer = await fetch(location.href, { headers: fromScript, signal: AbortSignal.timeout(20000) });
    if ([401, 403, 404].includes(answer.status)) {
      // A form that deletes the page's subject leads elsewhere, and a reload would overtake it.
      if (!leaving && !document.querySelector("form[aria-busy]")) return location.reload();
    } else if (answer.ok) {
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
      const end = document.querySelector("[data-follow]") && root.scrollHeight - scrollY - innerHeight < 80;
      const places = steadyPlaces();
      morph(byId("page"), /** @type {HTMLElement} */ (fresh.getElementById("page")));
      for (const [form, top] of steadyPlaces()) if (Math.abs(top - (places.get(form) ?? Infinity)) > 30) form.animate({ opacity: [0.2, 1] }, 700);
      document.title = fresh.title;
      if (end) scrollTo(0, root.scrollHeight);
    } else {
      trouble = "The swarm cannot answer now, so this page may be out of date. Trying again…";
    }
  } catch {
    trouble = "This node does not answer, so this page may be out of date. Trying again…";
  }
  byId("offline").textContent = trouble;
  // A page that is slow to draw takes at most a fifth of the node's time.
  await new Promise((resume) => setTimeout(resume, Math.min(1000, 150 + 4 * (performance.now() - began))));
  drawing = false;
  follow(trouble ? 1000 : 0);
  if (outdated) draw();
}

/**
 * Listens and sets the timer as the page asks. A hidden page does neither:
 * browsers allow six connections to a host.
 * @param {number} retry is the time after which to draw in any case, or 0.
 */
function follow(retry) {
  const { live = "", every = "0" } = document.hidden ? {} : byId("page").dataset;
  if (live !== sourceAddress) {
    source?.close();
    sourceAddress = live;
    source = live ? new EventSource(live) : undefined;
    source?.addEventListener("message", draw);
    source?.addEventListener("error", () => {
      source?.close();
      sourceAddress = "";
      clearTimeout(timer);
      timer = setTimeout(draw, 1000);
    });
  }
  clearTimeout(timer);
  if (retry || Number(every)) timer = setTimeout(draw, retry || Number(every));
}

let toastTimer = 0;

/** @param {string} text */
function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 4000);
}

/** The key of each form whose last sending had no known outcome. @type {WeakMap<HTMLFormElement, {key: string, content: string}>} */
const unanswered = new WeakMap();

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @param {Record<string, string>} [more] are further fields.
 */
async function send(form, button, more = {}) {
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (form.hasAttribute("aria-busy") || (question && !confirm(question))) return;
  const data = new FormData(form, button);
  for (const [name, value] of Object.entries(more)) data.set(name, value);
  const fields = new URLSearchParams();
  for (const [name, value] of data) fields.append(name, typeof value === "string" ? value : value.name + value.lastModified);
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const content = address + fields;
  const last = unanswered.get(form);
  const key = last?.content === content ? last.key : crypto.getRandomValues(new Uint32Array(4)).join("-");
  unanswered.set(form, { key, content });
  touched.add(form);
  form.setAttribute("aria-busy", "true");
  form.querySelector(".refusal")?.remove();

  /** @type {Outcome} */
  let outcome;
  try {
    const body = form.getAttribute("enctype") === "multipart/form-data" ? data : fields;
    const answer = await fetch(address, { method: "POST", body, headers: { ...fromScript, "Idempotency-Key": key } });
    const guarded = [403, 421].includes(answer.status) && answer.headers.get("Content-Type")?.startsWith("text/plain");
    outcome = guarded ? { code: "denied", detail: await answer.text() } : await answer.json();
  } catch {
    outcome = { code: "outcome_unknown" };
  }
  form.removeAttribute("aria-busy");
  if (outcome.code === "outcome_unknown") outcome.detail = "No answer came, so this may or may not be done. Send it again unchanged: it is done only once.";
  else unanswered.delete(form);
  if (outcome.code) {
    const refusal = Object.assign(document.createElement("p"), { className: "note bad refusal", role: "alert", textContent: outcome.detail });
    form.append(refusal);
    refusal.scrollIntoView({ block: "nearest" });
    if (!form.isConnected) toast(outcome.detail ?? "");
    return;
  }
  touched.delete(form);
  leaving = !!outcome.go;
  if (outcome.go) return location.assign(outcome.go);
  HTMLFormElement.prototype.reset.call(form);
  const fold = form.closest("details.action");
  // Folding would drop the focus, and a keyboard would start again from the top.
  if (fold?.contains(document.activeElement)) fold.querySelector("summary")?.focus();
  fold?.removeAttribute("open");
  if (outcome.secret) {
    byId("reveal-title").textContent = outcome.title ?? "";
    byId("reveal-secret").textContent = outcome.secret;
    /** @type {HTMLDialogElement} */ (byId("reveal")).showModal();
  } else {
    toast(button?.dataset.done ?? form.dataset.done ?? "Done");
  }
  draw();
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.getAnimations().length) toast("The page has just moved, so nothing was sent. Look, and press again.");
  else send(form, event.submitter);
});

// Enter in a field presses a form's first button, and no choice among several should come about that way.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && target instanceof HTMLInputElement && (target.form?.querySelectorAll("button[name]").length ?? 0) > 1) event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  const form = /** @type {HTMLInputElement} */ (target).form;
  if (form) touched.add(form);
});

document.addEventListener("click", async ({ target }) => {
  const { copy, theme } = (target instanceof Element && target.closest("button")?.dataset) || {};
  if (theme !== undefined) {
    const dark = (root.style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    applyTheme(dark ? "light" : "dark");
  }
  if (copy) {
    getSelection()?.selectAllChildren(byId(copy));
    await navigator.clipboard?.writeText(byId(copy).textContent ?? "");
  }
});

/** Signs in by the secret in the address, which then leaves the history. */
function useLink() {
  const form = document.getElementById("signin");
  if (!(form instanceof HTMLFormElement) || location.pathname !== "/signin" || location.hash.length < 2) return;
  /** @type {HTMLInputElement} */ (form.elements.namedItem("secret")).value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  send(form, null, { unasked: "true" });
}

addEventListener("hashchange", useLink);
addEventListener("pageshow", () => (leaving = false));
document.addEventListener("visibilitychange", () => (!document.hidden && Number(byId("page").dataset.every) ? draw() : follow(0)));
document.addEventListener("DOMContentLoaded", () => {
  const onward = document.getElementById("onward");
  if (onward instanceof HTMLAnchorElement) return location.replace(onward.href);
  byId("reveal").addEventListener("close", () => (byId("reveal-secret").textContent = ""));
  if (document.querySelector("[data-follow]") && !location.hash) scrollTo(0, root.scrollHeight);
  useLink();
  follow(0);
});
