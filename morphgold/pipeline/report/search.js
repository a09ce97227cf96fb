// Which words and morphemes a state of the page asks for.
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const isSame = (one, other) => one.toLowerCase() === other.toLowerCase();
const holds = (text, part) => text.toLowerCase().includes(part.toLowerCase());
const cleaned = (query) => query.replaceAll("\u25cc", "").normalize("NFC").trim().replace(/\s+/g, " ");
const searchesBy = (state, way) => !state.by || state.by === way;

const KINDS = {
  roots: ({ role }) => role === "r",
  affixes: ({ role }) => role !== "r",
  prefixes: ({ role }) => role === "p",
  suffixes: ({ role }) => role === "s",
  clitics: ({ role }) => role === "c",
  derivational: (morpheme) => morpheme.function === "d",
  inflectional: (morpheme) => morpheme.function === "i",
  decided: ({ grounds }) => grounds !== "",
};

// A name as the command line reads it: un# or un-, #er or -er, =ne, #er:infl, bank:2.
function parsedName(name) {
  const [, opens, form, closes, tag, number] =
    /^([-#=]?)(.+?)([-#]?)(?::(infl|deriv)\w*)?(:\d+)?$/su.exec(name);
  const role = opens === "=" ? "c" : opens ? (closes ? "j" : "s") : closes && "p";
  return { form, role, function: tag?.[0], number };
}

const isNamed = (morpheme, wanted) =>
  [morpheme.form, ...pieces(morpheme.allomorphs)].some((form) => isSame(form, wanted.form)) &&
  (!wanted.role || morpheme.role === wanted.role) &&
  (!wanted.function || morpheme.function === wanted.function) &&
  (!wanted.number || morpheme.name.endsWith(wanted.number));

// A test is a pattern, which finds the lines that are worth reading, and what it `admits` of them.
const anyOf = (tests) => ({
  pattern: tests.map((test) => test.pattern).join("|") || "(?!)",
  admits: (row) => tests.some((test) => test.admits(row)),
});
const EVERYTHING = { pattern: "", admits: () => true };

const wordTest = (text) => ({ pattern: `^${escaped(text)}\\t`, admits: ({ word }) => isSame(word, text) });
const lettersTest = (text, cell) => ({ pattern: escaped(text), admits: (row) => holds(row[cell], text) });
const nameTest = (name) => ({ pattern: `^${escaped(name)}\\t`, admits: (row) => row.name === name });
const useTest = (name) => ({ pattern: ` ${escaped(name)} `, admits: ({ names }) => names.includes(` ${name} `) });
const spellingTest = (wanted) => ({ pattern: escaped(wanted.form), admits: (row) => isNamed(row, wanted) });

// By whole words, so that "art" does not find "earth".
function glossTest(text) {
  const edge = "[\\p{L}\\p{M}\\p{N}_]";
  const whole = new RegExp(`(?<!${edge})${escaped(text)}(?!${edge})`, "iu");
  return { pattern: escaped(text), admits: ({ gloss }) => whole.test(gloss) };
}

const morphemeTests = (state, text) => [
  ...(searchesBy(state, "morpheme") ? [spellingTest(parsedName(text))] : []),
  ...(searchesBy(state, "gloss") ? [glossTest(text)] : []),
];

async function every(table, lang, test, signal) {
  const rows = [];
  await scan(table, lang, test.pattern, (row) => void (test.admits(row) && rows.push(row)), signal);
  return rows;
}

// The first rows that pass, with the number of all of them in each tier.
async function listed(table, state, test, narrowing, signal) {
  const isCounted = test === EVERYTHING && !narrowing;
  const byTier = isCounted ? sizeByTier(table, state.lang) : new Map(TIERS.map((tier) => [tier, 0]));
  const text = cleaned(state.q);
  const exact = [];
  const others = [];
  await scan(table, state.lang, test.pattern, (row) => {
    if (!test.admits(row) || (narrowing && !narrowing(row))) return false;
    if (!isCounted) byTier.set(row.tier, byTier.get(row.tier) + 1);
    if (state.tier && row.tier !== state.tier) return false;
    // What was typed comes first, however many commoner words are built on it.
    if ((row.word ?? row.form) === text) exact.push(row);
    else if (others.length < state.rows) others.push(row);
    return isCounted && others.length === state.rows;
  }, signal);
  const total = state.tier ? byTier.get(state.tier) : [...byTier.values()].reduce((a, b) => a + b);
  return { rows: [...exact, ...others].slice(0, state.rows), byTier, total, isAll: isCounted && !state.tier };
}

// Words, with the morphemes through which they were found, and any that are spelled `alike`.
async function findWords(state, signal) {
  const { lang, morpheme: name } = state;
  const text = cleaned(state.q);
  let [morphemes, alike, test] = [[], [], EVERYTHING];
  if (name) {
    morphemes = await every("morphemes", lang, nameTest(name), signal);
    for (const { form } of morphemes) {
      const spelled = await every("morphemes", lang, spellingTest({ form }), signal);
      alike = spelled.filter((other) => other.name !== name);
    }
    test = useTest(name);
  } else if (text && state.by === "letters") {
    test = lettersTest(text, "word");
  } else if (text) {
    const tests = morphemeTests(state, text);
    morphemes = tests.length ? await every("morphemes", lang, anyOf(tests), signal) : [];
    const uses = morphemes.map((morpheme) => useTest(morpheme.name));
    test = anyOf(searchesBy(state, "word") ? [wordTest(text), ...uses] : uses);
  }
  const narrowing = state.reached && ((word) => word.reached === state.reached);
  return { morphemes, alike, ...(await listed("words", state, test, narrowing, signal)) };
}

// A word finds the morphemes that it is made of.
async function findMorphemes(state, signal) {
  const text = cleaned(state.q);
  let test = EVERYTHING;
  if (text && state.by === "letters") {
    test = lettersTest(text, "form");
  } else if (text) {
    const words = searchesBy(state, "word") ? await every("words", state.lang, wordTest(text), signal) : [];
    const names = words.flatMap((word) => pieces(word.names.trim()));
    test = anyOf([...morphemeTests(state, text), ...names.map(nameTest)]);
  }
  const narrowing = state.kind && KINDS[state.kind];
  return { morphemes: [], alike: [], ...(await listed("morphemes", state, test, narrowing, signal)) };
}
