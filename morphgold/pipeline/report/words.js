// The word list. A language is one long string of lines, which is searched as it is: making an
// object of each of half a million words would take seconds.
const PAGE = 25;
const [language, query, tier, found, rows, more] =
  ["language", "query", "tier", "found", "rows", "more"].map((id) => document.getElementById(id));
const unpacked = new Map();
let wanted = PAGE;
let latest = 0;

function text(script) {
  if (!unpacked.has(script)) {
    const bytes = Uint8Array.fromBase64?.(script.textContent) ??
      Uint8Array.from(atob(script.textContent), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(script, new Response(stream).text());
  }
  return unpacked.get(script);
}

function* matches(lines, asked) {
  const literal = asked.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(literal || `\\t${tier.value || "\\d"}\\t\\d+\\t\\d+\\n`, "giu");
  const lower = asked.toLowerCase();
  for (let match; (match = pattern.exec(lines)); ) {
    const end = lines.indexOf("\n", match.index);
    const cells = lines.slice(lines.lastIndexOf("\n", match.index) + 1, end).split("\t");
    pattern.lastIndex = end + 1;
    const fits = cells[0].toLowerCase().includes(lower) || cells[4].toLowerCase().split(" ").includes(lower);
    if (fits && (!tier.value || cells[5] === tier.value)) yield cells;
  }
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function row([word, segments, canonical, roles, root, level, confidence, count]) {
  const morphs = (forms) =>
    forms.split(" ").flatMap((form, n) => (form ? element("b", `morph ${roles[n]}`, form) : []));
  const name = tier.options[Number(level) + 1].text;
  return element(
    "tr",
    "",
    element("td", "", word),
    element("td", "", ...(segments ? morphs(segments) : ["?"])),
    element("td", "", ...morphs(canonical)),
    element("td", "", (root || word).replaceAll(" ", " + ")),
    element("td", "", element("i", `key ${name}`), name),
    element("td", "n", (confidence / 100).toFixed(2)),
    element("td", "n", Number(count).toLocaleString("en")),
  );
}

async function show() {
  const turn = ++latest;
  const asked = query.value.trim().normalize("NFC").replace(/\s+/g, " ");
  const hits = [];
  search: for (const script of document.querySelectorAll(`script[data-lang="${language.value}"]`)) {
    const lines = await text(script);
    if (turn !== latest) return;
    // The word itself comes first, however many commoner words it is a part of.
    const start = asked ? `\n${lines}`.indexOf(`\n${asked}\t`) : -1;
    const itself = start < 0 ? "" : lines.slice(start, lines.indexOf("\n", start) + 1);
    hits.unshift(...matches(itself, asked));
    for (const cells of hits.length > wanted ? [] : matches(lines, asked)) {
      if (cells[0] !== asked && hits.push(cells) > wanted) {
        if (!asked) break search;
        break;
      }
    }
  }
  rows.lang = language.value;
  rows.replaceChildren(...hits.slice(0, wanted).map(row));
  more.hidden = hits.length <= wanted;
  found.value = more.hidden ? `${hits.length} found` : `the commonest ${wanted}`;
}

query.form.addEventListener("submit", (event) => event.preventDefault());
query.form.addEventListener("input", () => ((wanted = PAGE), show()));
more.addEventListener("click", () => ((wanted += 4 * PAGE), show()));
show();
