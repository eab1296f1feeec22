// The whole site. The address's fragment says what to show, and only the files that this needs are loaded.
// It is a classic script, and its data is in scripts too, because a page on a disk may load nothing else.
"use strict";

/** @typedef {string | (string | Tagged)[]} Rich */
/** @typedef {{0: string, 1: Rich, 2?: string | Record<string, string>}} Tagged A tag, its content, and the item that it links to or its attributes. */
/** @typedef {[file: string | null, data: string | null, caption: Rich | null]} Picture */
/** @typedef {string | {kind: "was" | "list", lead_in: string, compared: string, own: string}} PriceLine */
/** @typedef {[sku: string, size: string, prices: PriceLine[], notice: string | null]} Package */
/**
 * @typedef {object} Listing
 * @property {string} item
 * @property {string} kind
 * @property {Rich} [name]
 * @property {[label: string | null, text: Rich][]} fields
 * @property {Picture[]} [images]
 * @property {Package[]} [packages]
 * @property {[item: string, name: Rich]} [target]
 */
/** @typedef {[section: number, heads: Listing[], products: Listing[], isContinued: boolean]} Card */
/** @typedef {[item: string, place: {section?: number, card?: number}]} Place */
/**
 * @typedef {object} Section
 * @property {Listing | null} listing
 * @property {number | null} parent
 * @property {{start: number, end: number}[]} cards
 * @property {[letter: string, position: number][]} letters
 * @property {number} products
 */
/**
 * @typedef {object} Contents
 * @property {Record<string, string>} words
 * @property {Section[]} sections
 * @property {number} cards
 * @property {number} cardsInFile
 * @property {number} keysInFile
 * @property {string[]} firstItems
 */
/** @typedef {{title: string, section?: number, nodes: (Node | false)[]}} View */
/** @typedef {Record<string, string | number>} Address */

const CARDS_ON_A_PAGE = 25;
/** A shorter section is taken in without letters. */
const FEWEST_FOR_LETTERS = 2 * CARDS_ON_A_PAGE;
const TYPING_PAUSE = 200;

const assets = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const menu = /** @type {HTMLElement} */ (document.querySelector("nav"));
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const input = /** @type {HTMLInputElement} */ (form.querySelector("input"));
const catalogTitle = document.title;
const numbers = new Intl.NumberFormat(document.documentElement.lang);

/** @type {Contents} */
let contents;

// Loading

/** @type {Map<string, Promise<any[]>>} */
const loaded = new Map();

/**
 * The list in one data file, which leaves it on its own script element.
 * @param {string} series
 * @param {number} number
 * @param {(value: any) => unknown} [prepare]
 * @returns {Promise<any[]>}
 */
function load(series, number, prepare = (value) => value) {
  const name = `${series}/${number}.js`;
  const list = loaded.get(name) ?? new Promise((resolve, reject) => {
    /** @type {HTMLScriptElement & {list?: unknown[]}} */
    const script = document.createElement("script");
    script.src = new URL(name, assets).href;
    script.onload = script.onerror = () => {
      script.remove();
      if (script.list) return resolve(script.list.map(prepare));
      loaded.delete(name);
      reject(new Error(`cannot load ${name}`));
    };
    document.head.append(script);
  });
  loaded.set(name, list);
  return list;
}

/**
 * @param {number} number
 * @returns {Promise<Card>}
 */
async function loadCard(number) {
  return (await load("cards", Math.floor(number / contents.cardsInFile)))[number % contents.cardsInFile];
}

// Searching

/**
 * Text without its case, accents and width. The marks of kana and of Indic scripts make other letters, and stay.
 * @param {string} text
 */
function fold(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\u00ad]/g, "");
  return plain.replace(/[\u2010-\u2015\u2212]/g, "-").replace(/[\u2019\u2032]/g, "'").replaceAll("ß", "ss").replaceAll("ς", "σ");
}

/**
 * For each card, its folded keys or text, with a line feed before and after each line.
 * @param {string} series
 * @returns {Promise<string[]>}
 */
async function loadAll(series) {
  const files = Array.from({ length: Math.ceil(contents.cards / contents.keysInFile) }, (_, number) =>
    load(series, number, (lines) => `\n${fold(lines)}\n`));
  return (await Promise.all(files)).flat();
}

/**
 * The numbers of the cards that have every word of the query, the best first.
 * @param {string} query
 * @param {boolean} inText
 */
async function search(query, inText) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  const phrase = words.join(" ");
  const [keys, texts] = await Promise.all([loadAll("keys"), inText ? loadAll("text") : []]);
  /** @type {((keys: string) => boolean)[]} */
  const ranks = [
    (keys) => keys.startsWith(`\n${phrase}\n`),
    (keys) => keys.includes(`\n${phrase}\n`),
    (keys) => keys.startsWith(`\n${phrase}`),
    (keys) => keys.includes(phrase),
    (keys) => words.every((word) => keys.includes(word)),
    () => true,
  ];
  /** @type {number[][]} */
  const found = ranks.map(() => []);
  keys.forEach((own, card) => {
    if (words.every((word) => own.includes(word) || texts[card]?.includes(word))) {
      found[ranks.findIndex((holds) => holds(own))].push(card);
    }
  });
  return found.flat();
}

// Elements. Data enters them only as text.

/**
 * @param {string} name A tag, and perhaps `.class`.
 * @param {(Node | string | false | null | undefined)[]} children
 */
function make(name, ...children) {
  const [tag, className] = name.split(".");
  const element = document.createElement(tag);
  if (className) element.className = className;
  children.forEach((child) => child && element.append(child));
  return element;
}

/** @param {Address} address */
function fragment(address) {
  return `#${new URLSearchParams(Object.entries(address).map(([key, value]) => [key, String(value)]))}`;
}

/**
 * @param {Address} address
 * @param {(Node | string)[]} children
 */
function link(address, ...children) {
  const element = make("a", ...children);
  element.setAttribute("href", fragment(address));
  return element;
}

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}]/u;
/** A code, a number or a size, with its sign. */
const CODE = /(?:(?<!\p{L})[-+−±])?[\p{sc=Latin}\d](?:[^\p{sc=Hebrew}\p{sc=Arabic}()]*[\p{sc=Latin}\d%°])?(?:(?<=\d)["″])?/gu;

/**
 * @param {Rich} text
 * @param {boolean} [isMixed] Whether it or the page has right-to-left text, beside which a browser would show 12-AB as AB-12.
 * @returns {(Node | string)[]}
 */
function rich(text, isMixed = document.body.dir === "rtl" || RIGHT_TO_LEFT.test(JSON.stringify(text))) {
  if (typeof text === "string") return [isMixed ? text.replace(CODE, "\u200E$&\u200E") : text];
  return text.flatMap((inline) => {
    if (typeof inline === "string") return rich(inline, isMixed);
    const { 0: tag, 1: content, 2: more } = inline;
    if (typeof more === "string") return link({ item: more }, ...rich(content));
    const element = make(tag, ...rich(content, isMixed));
    Object.entries(more ?? {}).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  });
}

// The page's direction is fixed first, since a mark at the start of the title would turn it.
document.body.dir = getComputedStyle(document.body).direction;
document.getElementById("title")?.replaceChildren(...rich(catalogTitle));

/** @param {Rich} text */
function plain(text) {
  const element = make("span", ...rich(text));
  element.querySelectorAll("br, p, li, caption, th, td").forEach((line) => line.after(" "));
  return element.textContent?.trim() ?? "";
}

/** @param {Picture} picture */
function figure([file, data, caption]) {
  const image = new Image();
  // The export has a PNG image beside each file that browsers cannot show.
  const ending = /\.(tiff?|pdf)$/i.test(file ?? "") ? ".png" : "";
  const path = `images/${file?.split("/").map(encodeURIComponent).join("/")}${ending}`;
  image.loading = "lazy";
  image.alt = "";
  // A browser goes by an image's bytes, whatever type is named.
  image.src = data ? `data:image/png;base64,${data}` : new URL(path, assets).href;
  return make("figure", image, caption && make("figcaption", ...rich(caption)));
}

/** @param {Listing} listing */
function fields(listing) {
  return listing.fields.map(([label, text]) => make("div.field", label && make("span.label", `${label} `), ...rich(text)));
}

/** @param {PriceLine} line */
function priceLine(line) {
  if (typeof line === "string") return make("div", line);
  const compared = make(line.kind === "was" ? "del" : "span.list", line.compared);
  const own = make(line.kind === "was" ? "span.sale" : "span.net", line.own);
  return make("div", line.lead_in && `${line.lead_in} `, compared, " ", own);
}

/** @param {Listing} listing */
function offers({ packages }) {
  const rows = packages?.map(([sku, size, prices, notice]) => {
    const price = make("td.price", notice && make("i", notice), ...prices.map(priceLine));
    return make("tr", make("th", make("bdi", sku.startsWith("~") ? "" : sku)), make("td", ...rich(size)), price);
  });
  return rows && make("table", ...rows);
}

/**
 * @param {Listing} listing
 * @param {string} tag
 */
function heading({ item, kind, name, target }, tag) {
  if (target) {
    const see = make("small", ` ${contents.words["galley.see"]} `);
    return make(tag, ...rich(name ?? item), see, link({ item: target[0] }, ...rich(target[1])));
  }
  if (!name && (kind === "text" || kind === "image")) return null;
  const number = name && kind === "product" && make("span.number", " ", make("bdi", item));
  return make(tag, link({ item }, ...rich(name ?? item)), number);
}

/**
 * @param {Card} card
 * @param {{chosen?: string, hasTrail?: boolean}} options `chosen` is an item, or a SKU, to point out.
 */
function showCard([section, heads, products, isContinued], { chosen, hasTrail }) {
  const tops = heads.map((head) => {
    const top = make("div.head", ...(head.images ?? []).map(figure), heading(head, "h2"), ...fields(head), offers(head));
    top.classList.add(head.kind === "image" ? "image" : "listing");
    return top;
  });
  if (isContinued) tops.at(-1)?.querySelector("h2")?.append(make("small", ` (${contents.words["galley.continued"]})`));
  const rows = products.map((product) => {
    const about = make("div", ...(product.images ?? []).map(figure), heading(product, "h3"), ...fields(product));
    const row = make("div.product", about, offers(product));
    const names = [product.item, ...(product.packages ?? []).map(([sku]) => sku)];
    row.classList.toggle("chosen", names.some((name) => fold(name) === fold(chosen?.trim() ?? "")));
    return row;
  });
  return make("article", hasTrail && trail(section), ...tops, ...rows);
}

/**
 * A section and those above it, from the outermost, without the whole catalog.
 * @param {number | null | undefined} section
 * @returns {number[]}
 */
function lineage(section) {
  return section ? [...lineage(contents.sections[section].parent), section] : [];
}

/** @param {number} section */
function sectionName(section) {
  const { listing } = contents.sections[section];
  return listing?.name ?? (section && listing ? listing.item : catalogTitle);
}

/** @param {number} section */
function sectionAddress(section) {
  const { listing } = contents.sections[section];
  const isFirst = contents.sections.findIndex((other) => other.listing?.item === listing?.item) === section;
  return /** @type {Address} */ (listing && isFirst ? { section: listing.item } : { place: section });
}

/** @param {number | null} section */
function trail(section) {
  const links = lineage(section).map((it) => link(sectionAddress(it), ...rich(sectionName(it))));
  return links.length > 0 && make("div.trail", ...links);
}

/** @param {number} parent */
function subsections(parent) {
  return contents.sections.flatMap((section, number) => (section.parent === parent ? [number] : []));
}

/**
 * The sections within `parent`, opened down to the current one.
 * @param {number} parent
 * @param {number[]} open
 * @returns {HTMLElement | false}
 */
function outline(parent, open) {
  const items = subsections(parent).map((section) => {
    const own = link(sectionAddress(section), ...rich(sectionName(section)));
    if (section === open.at(-1)) own.setAttribute("aria-current", "page");
    return make("li", own, open.includes(section) && outline(section, open));
  });
  return items.length > 0 && make("ul", ...items);
}

/**
 * One page of cards, and the way to the others.
 * @param {number[]} cards
 * @param {Address} address
 * @param {number} from
 * @param {{chosen?: string, hasTrail?: boolean}} options
 */
async function page(cards, address, from, options) {
  const start = from < cards.length ? from : 0;
  const end = Math.min(start + CARDS_ON_A_PAGE, cards.length);
  const shown = await Promise.all(cards.slice(start, end).map(loadCard));
  const pager = make(
    "div.pager",
    start > 0 && link({ ...address, from: Math.max(start - CARDS_ON_A_PAGE, 0) }, contents.words["web.previous"]),
    make("bdi", `${numbers.format(start + 1)}–${numbers.format(end)} / ${numbers.format(cards.length)}`),
    end < cards.length && link({ ...address, from: end }, contents.words["web.next"]),
  );
  return [...shown.map((card) => showCard(card, options)), shown.length < cards.length && pager];
}

// Views

/** @returns {View} */
function nothingFound() {
  return { title: contents.words["web.nothing_found"], nodes: [make("p", contents.words["web.nothing_found"])] };
}

/**
 * @param {number} section
 * @param {number} from
 * @returns {Promise<View>}
 */
async function sectionView(section, from) {
  if (!contents.sections[section]) return nothingFound();
  const { listing, parent, cards, letters } = contents.sections[section];
  const address = sectionAddress(section);
  const own = cards.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at));
  const tiles = subsections(section).map((it) => {
    const { products } = contents.sections[it];
    return link(sectionAddress(it), make("span", ...rich(sectionName(it))), make("small", products > 0 && numbers.format(products)));
  });
  const jumps = letters.map(([letter, from]) => link({ ...address, from }, letter));
  const about = listing ? [...(listing.images ?? []).map(figure), ...fields(listing), offers(listing)] : [];
  const nodes = [
    make("div.head", trail(parent), make("h1", ...rich(sectionName(section))), ...about),
    tiles.length > 0 && make("div.tiles", ...tiles),
    own.length >= FEWEST_FOR_LETTERS && jumps.length > 1 && make("div.letters", ...jumps),
    ...(await page(own, address, from, {})),
  ];
  return { title: plain(sectionName(section)), section, nodes };
}

/**
 * @param {string} item
 * @returns {Promise<View>}
 */
async function itemView(item) {
  const file = contents.firstItems.findLastIndex((first) => first <= item);
  /** @type {Place[]} */
  const places = file < 0 ? [] : await load("places", file);
  const { section, card } = places.find(([id]) => id === item)?.[1] ?? {};
  if (card === undefined) return section === undefined ? nothingFound() : sectionView(section, 0);
  // A group or a long family goes on over the cards that follow.
  const cards = [await loadCard(card)];
  while (cards.length < CARDS_ON_A_PAGE && card + cards.length < contents.cards) {
    const next = await loadCard(card + cards.length);
    if (!next[1].some((head) => head.item === item)) break;
    cards.push(next);
  }
  const [within, heads] = cards[0];
  const position = contents.sections[within].cards.reduce((sum, it) => sum + Math.max(Math.min(it.end, card) - it.start, 0), 0);
  const more = link({ ...sectionAddress(within), from: position + cards.length }, contents.words["web.next"]);
  const shown = cards.map((it) => showCard(it, { chosen: item, hasTrail: true }));
  const named = heads.find((head) => head.item === item) ?? heads.at(-1);
  const nodes = [...shown, cards.length === CARDS_ON_A_PAGE && make("div.pager", more)];
  return { title: plain(named?.name ?? item), section: within, nodes };
}

/**
 * The descriptions of a large catalog are many megabytes, so they are loaded only on request or for want of a result.
 * @param {string} q
 * @param {boolean} asksForText
 * @param {number} from
 * @returns {Promise<View>}
 */
async function searchView(q, asksForText, from) {
  const byKeys = asksForText || contents.cards <= contents.keysInFile ? [] : await search(q, false);
  const cards = byKeys.length > 0 ? byKeys : await search(q, true);
  /** @type {Address} */
  const address = asksForText ? { q, text: 1 } : { q };
  const title = make("h1", contents.words["web.results"], make("small", numbers.format(cards.length)));
  title.setAttribute("role", "status");
  const nodes = [
    title,
    cards.length === 0 && make("p", contents.words["web.nothing_found"]),
    byKeys.length > 0 && make("p", link({ q, text: 1 }, contents.words["web.search_text"])),
    ...(await page(cards, address, from, { chosen: q, hasTrail: true })),
  ];
  return { title: q, nodes };
}

/** @param {URLSearchParams} address */
async function view(address) {
  [contents] = await load("contents", 0);
  const [q, item, section] = ["q", "item", "section"].map((key) => address.get(key));
  const from = Math.max(Number.parseInt(address.get("from") ?? "") || 0, 0);
  if (q?.trim()) return searchView(q, address.has("text"), from);
  if (item) return itemView(item);
  if (section) return sectionView(contents.sections.findIndex((it) => it.listing?.item === section), from);
  return sectionView(Number(address.get("place")), from);
}

let latest = 0;

/** Shows what the address says, unless the reader has moved on by the time that is loaded. */
async function show() {
  const [turn, address] = [++latest, new URLSearchParams(location.hash.slice(1))];
  main.setAttribute("aria-busy", "true");
  const shown = await view(address).catch((error) => console.error(error));
  if (turn !== latest) return;
  main.removeAttribute("aria-busy");
  if (!shown) return main.replaceChildren(make("p", main.dataset.failed));
  main.replaceChildren(...shown.nodes.filter((node) => node !== false));
  const sections = outline(0, lineage(shown.section));
  menu.replaceChildren(...(sections ? [make("h2", contents.words["galley.contents"]), sections] : []));
  document.title = shown.title === catalogTitle ? catalogTitle : `${shown.title} · ${catalogTitle}`;
  scrollTo(0, 0);
  if (address.has("item")) main.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

function follow() {
  clearTimeout(typing);
  input.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  show();
}

/** One search is one step of the history, however many letters it took. */
function submit() {
  clearTimeout(typing);
  const isSearching = new URLSearchParams(location.hash.slice(1)).has("q");
  history[isSearching ? "replaceState" : "pushState"](null, "", fragment({ q: input.value }));
  show();
}

let typing = 0;

input.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(submit, TYPING_PAUSE);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
addEventListener("hashchange", () => {
  follow();
  main.focus({ preventScroll: true });
});
follow();
