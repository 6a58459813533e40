// @ts-check

/** @typedef {{address: string, status: number, planted: boolean, empty: boolean, posts: string[], faults: string[]}} Crawled */

/**
 * What no page may have, by a selector that finds it.
 * @type {Record<string, string>}
 */
var forbidden = {
  "markup that was planted": "marquee, [planted]",
  "a control that is hidden or disabled, not absent": "[hidden], :is(form, button, input, select, textarea)[disabled]",
  "a style or script in the page": "[style], style, script:not([src])",
  "something from elsewhere": "[src]:not([src^='/console/']), link:not([href^='/console/']), form[action]:not([action^='/console/'])",
  "a link that was refused as unsafe": "[href*='ZgotmplZ']",
  "a field without a label": ":is(input, select, textarea):not([type=hidden], [aria-label], [aria-labelledby], label *, [id])",
};

/** @param {Document} page */
function faultsOf(page) {
  const faults = Object.entries(forbidden).flatMap(([fault, selector]) =>
    [...page.querySelectorAll(selector)].slice(0, 1).map((found) => `${fault}: ${found.outerHTML.slice(0, 200)}`),
  );
  const ids = [...page.querySelectorAll("[id]")].map((element) => element.getAttribute("id"));
  faults.push(...ids.filter((id, i) => ids.indexOf(id) !== i).map((id) => `the id ${id} twice`));
  if (page.querySelectorAll("h1").length !== 1) faults.push("not one h1");
  return faults;
}

/**
 * Follows the links from the open page. Of the pages that differ only in their
 * values it takes a dozen, and more of those whose link has markup.
 * @returns {Promise<Crawled[]>}
 */
async function crawl() {
  const queue = new Set([location.href]);
  /** @type {Map<string, number>} */
  const taken = new Map();
  const pages = [];
  for (const address of queue) {
    const answer = await fetch(address, { headers: { Accept: "text/html" } });
    const text = await answer.text();
    if (answer.ok && !answer.headers.get("Content-Type")?.startsWith("text/html")) continue;
    const page = new DOMParser().parseFromString(text, "text/html");
    const shown = page.querySelector("main")?.textContent ?? "";
    pages.push({
      address,
      status: answer.status,
      planted: shown.includes("</svg><marquee planted=1>"),
      empty: !!page.querySelector("main .empty"),
      posts: [...page.querySelectorAll("form[method=post], [formaction]")].map(
        (form) => new URL(form.getAttribute("formaction") ?? form.getAttribute("action") ?? "", address).pathname,
      ),
      faults: answer.ok ? faultsOf(page) : [shown.trim()],
    });
    for (const link of page.querySelectorAll("a[href]")) {
      const to = new URL(link.getAttribute("href") ?? "", address);
      to.hash = "";
      const planted = /marquee|bloom|planted/.test((link.closest("tr, li, article") ?? link).textContent ?? "");
      const shape = [to.pathname.replace(/\d+$/, ""), planted, ...to.searchParams.keys()].join(" ");
      if (to.origin !== location.origin || queue.has(to.href) || (taken.get(shape) ?? 0) >= 12) continue;
      taken.set(shape, (taken.get(shape) ?? 0) + 1);
      queue.add(to.href);
    }
  }
  return pages;
}
