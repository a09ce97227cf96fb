// The page shows what its fragment says, such as #words?lang=hi&q=घर. Controls only write that.
const PAGE = 25;
const byId = (id) => document.getElementById(id);
const [query, more, main] = [byId("query"), byId("more"), document.querySelector("main")];
const controls = [...query.form.elements];
const tabs = [...document.querySelectorAll("nav a")];
let searching = new AbortController();
let isTyping = false;

// A link may come from another report, so a choice that this one lacks becomes the first it has.
function currentState() {
  const [, asked, settings] = /^#?([^?]*)(.*)/s.exec(location.hash);
  const given = new URLSearchParams(settings);
  const chosen = (choices, value) => (choices.includes(value) ? value : choices[0] ?? "");
  const state = {
    view: chosen(tabs.map((tab) => tab.dataset.view), asked),
    morpheme: given.get("morpheme") ?? "",
    rows: Math.max(PAGE, parseInt(given.get("rows")) || 0),
  };
  for (const { name, options } of controls) {
    const value = given.get(name) ?? "";
    state[name] = options ? chosen([...options].map((option) => option.value), value) : value;
  }
  return state;
}

const addressOf = (state) => address({ ...state, rows: state.rows > PAGE && state.rows });

function drawResults(state, { morphemes, alike, rows, byTier, total, isAll }) {
  const { lang, view } = state;
  const sought = new Set(morphemes.map((morpheme) => morpheme.name));
  byId("entries").replaceChildren(
    morphemes.length === 1 ? entry(lang, morphemes[0], alike) : summaries(lang, morphemes),
  );
  byId("rows").replaceChildren(...(view === "words" ? rows.map((row) => wordRow(lang, row, sought)) : []));
  byId("inventory").replaceChildren(...(view === "words" ? [] : rows.map((row) => morphemeRow(lang, row))));
  const tiers = [...byTier].filter(([, size]) => size).reverse();
  byId("found").value = `${number(total)} ${isAll ? "in all" : "found"}`;
  byId("tally").replaceChildren(...tiers.map(([tier, size]) => element("span", "", tierLabel(tier), ` ${number(size)}`)));
  byId("shares").replaceChildren(...tiers.map(([tier, size]) => share(tier, size)));
  const text = cleaned(state.q);
  const wider = link({ ...state, rows: 0, by: "letters" }, "", `Look for the letters “${text}” anywhere`);
  byId("hint").replaceChildren(
    state.morpheme && !morphemes.length ? `This report has no morpheme ${state.morpheme}.`
    : text && state.by !== "letters" ? wider
    : "",
  );
  more.hidden = rows.length >= total;
}

// Resolves to false if a later state has overtaken this one.
async function show(state) {
  searching.abort();
  const { signal } = (searching = new AbortController());
  main.ariaBusy = true;
  for (const part of document.querySelectorAll("[data-views]")) {
    part.hidden = !pieces(part.dataset.views).includes(state.view);
  }
  for (const tab of tabs) {
    tab.href = address({ view: tab.dataset.view, lang: state.lang });
    tab.ariaCurrent = tab.dataset.view === state.view ? "page" : null;
  }
  query.lang = state.lang;
  const find = { words: findWords, morphemes: findMorphemes }[state.view];
  try {
    const results = await find?.(state, signal);
    signal.throwIfAborted();
    if (results) drawResults(state, results);
  } catch (fault) {
    if (signal.aborted) return false;
    throw fault;
  }
  main.ariaBusy = false;
  return true;
}

// After a link, Back or Forward. The link that was followed is gone, so the focus needs a place.
async function arrive(event) {
  const state = currentState();
  isTyping = false;
  for (const control of controls) control.value = state[control.name];
  if (!(await show(state))) return;
  const { scroll = 0, followed } = history.state ?? {};
  const start = query.form.contains(document.activeElement) ? document.activeElement
    : (state.view === "words" && document.querySelector(".entry a")) || tabs.find((tab) => tab.ariaCurrent);
  if (event) (document.links[followed] ?? start).focus({ preventScroll: true });
  scrollTo(0, scroll);
}

// All the keys of one search are one step for Back.
function search({ target }) {
  const state = { ...currentState(), [target.name]: target.value, rows: PAGE };
  if (["lang", "q", "by"].includes(target.name)) state.morpheme = "";
  if (addressOf(state) === addressOf(currentState())) return;
  history[isTyping && target === query ? "replaceState" : "pushState"](null, "", addressOf(state));
  isTyping = target === query;
  show(state);
}

query.form.addEventListener("input", (event) => event.isComposing || search(event));
query.addEventListener("compositionend", search);
query.addEventListener("blur", () => (isTyping = false));
query.form.addEventListener("submit", (event) => {
  event.preventDefault();
  isTyping = false;
});
more.addEventListener("click", async () => {
  const before = currentState();
  const state = { ...before, rows: before.rows + 4 * PAGE };
  history.replaceState(null, "", addressOf(state));
  if (await show(state)) document.querySelector(`.listing tr:nth-child(${before.rows + 1}) a`)?.focus();
});
addEventListener("click", ({ target }) => {
  const followed = [...document.links].indexOf(target.closest("a"));
  if (followed >= 0) history.replaceState({ scroll: scrollY, followed }, "");
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== query && !byId("explorer").hidden) {
    event.preventDefault();
    query.focus();
    query.select();
  }
});
addEventListener("hashchange", arrive);
history.scrollRestoration = "manual";
arrive();
