//! Listing pages: each layout of records, among the things that a real page has around them.

use fastrand::Rng;

/// How one record is written, within what. `{name}`, `{n}`, `{price}`, `{words}` and `{parity}` are its own.
pub struct Layout {
    pub name: &'static str,
    outer: &'static str,
    record: &'static str,
    /// What goes around every four records, or between some of them.
    group: &'static str,
    stray: &'static str,
}

const fn layout(name: &'static str, outer: &'static str, record: &'static str) -> Layout {
    Layout { name, outer, record, group: "{}", stray: "" }
}

const CARD: &str = r#"<div class="tile"><a href="/p/{n}"><img src="/i/{n}.jpg"></a><h3><a href="/p/{n}">{name}</a></h3>
    <span class="cost">{price}</span><button>Add to cart</button></div>"#;
const CELLS: &str = r#"<tr class="{parity}"><td>A-{n}</td><td><a href="/p/{n}">{name}</a></td><td>{n} g</td><td>{price}</td></tr>"#;

pub const LAYOUTS: &[Layout] = &[
    layout("cards", "<div class=tiles>{}</div>", CARD),
    Layout { group: "<div class=row>{}</div>", ..layout("rows of cards", "<div>{}</div>", CARD) },
    Layout {
        group: "<section><h2>Range {n}</h2><div class=tiles>{}</div></section>",
        ..layout("headed groups", "{}", CARD)
    },
    Layout {
        stray: r#"<div class="tile tile-ad"><a href="/club"><img src="/club.png"></a><p>Join our club and get {n} points</p></div>"#,
        ..layout("adverts between", "<div class=tiles>{}</div>", CARD)
    },
    layout("table", "<table><tr><th>No.<th>Name<th>Size<th>Price</tr>{}</table>", CELLS),
    Layout {
        stray: "<tr><td colspan=4><b>More from range {n}</b></td></tr>",
        ..layout(
            "table with a plain header",
            "<table><tr><td>No.<td>Name<td>Size<td>Price</tr>{}</table>",
            CELLS,
        )
    },
    layout(
        "table without links",
        "<table><thead><tr><th>No.<th>Name<th>Price</thead>{}</table>",
        "<tr><td>{n}<td>{name}<td>{price}</tr>",
    ),
    Layout {
        group: "<tr>{}</tr>",
        ..layout(
            "grid of cells",
            "<table>{}</table>",
            r#"<td><a href="/p/{n}"><img src="/i/{n}.gif"></a><br><a href="/p/{n}">{name}</a><br><b>{price}</b></td>"#,
        )
    },
    layout(
        "two rows each",
        "<table>{}</table>",
        r#"<tr><td><a href="/p/{n}">{name}</a></td><td>{price}</td></tr><tr><td colspan=2>{words}</td></tr>"#,
    ),
    layout(
        "three rows each",
        "<table><tr><th>Rank<th>Product</tr>{}<tr><td colspan=2><a href=?p=2>More</a></tr></table>",
        r#"<tr class=lead><td>{n}.</td><td><a href="/p/{n}">{name}</a></td></tr>
           <tr><td></td><td class=sub><span>{price}</span> by <a href="/u/{n}">maker {n}</a></td></tr><tr class=gap></tr>"#,
    ),
    layout(
        "terms",
        "<dl>{}</dl>",
        r#"<dt><a href="/p/{n}">{name}</a></dt><dd>{words}</dd><dd class=amount>{price}</dd>"#,
    ),
    layout(
        "flat siblings",
        "<div><p>Our range:</p>{}</div>",
        r#"<h3><a href="/p/{n}">{name}</a></h3><p>{words}</p><div>{price}</div><hr>"#,
    ),
    layout(
        "own classes",
        "<ul>{}</ul>",
        r#"<li class="post-{n} kind-{word} {parity}" id="e{n}"><a href="/p/{n}"><img src="/i/{n}.jpg"><h2>{name}</h2>
           <span class="price"><del>$999.00</del> <ins>{price}</ins></span></a></li>"#,
    ),
    layout(
        "utility classes",
        r#"<div class="grid gap-4 md:grid-cols-3">{}</div>"#,
        r#"<div class="flex flex-col w-1/3 hover:shadow"><div class="relative"><img class="w-full" src="/i/{n}.jpg"></div>
           <div class="p-4"><a class="text-lg font-bold" href="/p/{n}">{name}</a><p class="text-sm">{words}</p><p class="text-lg">{price}</p></div></div>"#,
    ),
    layout(
        "with sizes",
        "<div>{}</div>",
        r#"<div class=family><img src="/i/{n}.jpg"><h2><a href="/p/{n}">{name}</a></h2><p>{words}</p><table>
           <tr><td>{n}-5G<td>5 g<td>{price}<tr><td>{n}-25G<td>25 g<td>$1{n}.00<tr><td>{n}-1KG<td>1 kg<td>$9{n}.00</table></div>"#,
    ),
    layout(
        "search hits",
        "<ol>{}</ol>",
        r#"<li><a href="/doc/{n}">{name}</a><p>{words}</p><cite>example.com/doc/{n}</cite></li>"#,
    ),
    layout(
        "articles",
        "{}",
        r#"<article><header><h2><a href="/a/{n}">{name}</a></h2><time>{n} days ago</time></header><p>{words}</p><p>{words}</p>
           <footer><a href="/t/{word}">{word}</a> <a href="/t/all">all</a></footer></article>"#,
    ),
    layout(
        "headlines",
        "<ul>{}</ul>",
        r#"<li><a href="/a/{n}">{name}</a> <span>{n} days ago</span><div>{words}</div><a href="/u/{n}">u{n}</a></li>"#,
    ),
    layout(
        "two linked rows each",
        "<table>{}</table>",
        r#"<tr><td><a href="/p/{n}">{name}</a><td>A-{n}<td>{price}</tr><tr><td colspan=3>{words} <a href="/p/{n}">more</a></tr>"#,
    ),
    layout(
        "a body each",
        "<table><thead><tr><th>Topic<th>Replies</thead>{}</table>",
        r#"<tbody id="t{n}"><tr><th><a href="/t/{n}">{name}</a><td><a href="/u/{n}">u{n}</a><td>{n}<td>{words}</tbody>"#,
    ),
    Layout {
        stray: r#"<li class="item decoy"><div class=inner><a href="/x">Zq8</a><p>Zq9</p></div></li>"#,
        ..layout(
            "decoys between",
            "<ul>{}</ul>",
            r#"<li class=item id="i{n}"><div class=inner><img src="/i/{n}.jpg"><a href="/p/{n}">{name}</a><p>{price}</p></div></li>"#,
        )
    },
    layout(
        "links as cards",
        "<div>{}</div>",
        r#"<a href="/p/{n}"><img src="/i/{n}.jpg"><span>{name}</span><span>{price}</span></a>"#,
    ),
    layout(
        "a table each",
        "{}",
        r#"<table><tr><td rowspan=2><img src="/i/{n}.gif"><td><a href="/p/{n}"><b>{name}</b></a><tr><td>{words}<br><font>{price}</font></table><br>"#,
    ),
];

const WORDS: [&str; 3] = [
    "steel glass amber narrow flask beaker funnel clamp sterile graduated conical pipette stand valve washer brush",
    "ステンレス ガラス 褐色 細口 フラスコ ビーカー 漏斗 クランプ 滅菌 目盛付 三角 ピペット 台 弁",
    "стальной стекло янтарный узкий колба стакан воронка зажим стерильный мерный пипетка штатив",
];

pub struct Sample {
    pub html: String,
    /// The name of each record.
    pub names: Vec<String>,
}

struct Writer {
    random: Rng,
    language: usize,
    serial: usize,
    names: Vec<String>,
}

impl Writer {
    fn words(&mut self, count: std::ops::Range<usize>) -> String {
        let all = Vec::from_iter(WORDS[self.language].split(' '));
        Vec::from_iter((0..self.random.usize(count)).map(|_| all[self.random.usize(..all.len())])).join(" ")
    }

    fn fill(&mut self, template: &str) -> String {
        self.serial += 1;
        let (name, amount) = (format!("{} X{}Z", self.words(2..5), self.serial), self.random.u32(2..900));
        let price = [format!("${amount}.50"), format!("¥{amount},800"), format!("{amount},90 ₽")];
        let mut text = template.replace("{name}", &name).replace("{price}", &price[self.language]);
        text = text
            .replace("{n}", &self.serial.to_string())
            .replace("{parity}", ["odd", "even"][self.serial % 2]);
        self.names.push(name);
        while text.contains("{words}") {
            text = text.replacen("{words}", &self.words(8..25), 1);
        }
        text.replace("{word}", &self.words(1..2)).replace("{label}", &self.words(1..3))
    }

    fn repeat(&mut self, template: &str, count: std::ops::Range<usize>) -> String {
        (0..self.random.usize(count)).map(|_| self.fill(template)).collect()
    }

    /// Half of all pages give their parts no telling tags or names.
    fn part(&mut self, tag: &str, content: &str, is_plain: bool) -> String {
        if is_plain {
            format!("<div class=z{tag:.1}{}>{content}</div>", tag.len())
        } else {
            format!("<{tag}>{content}</{tag}>")
        }
    }

    fn menu(&mut self, columns: usize) -> String {
        let column = |_| {
            let links = self.repeat(r#"<li><a href="/c/{n}">{label}</a></li>"#, 4..25);
            self.fill(&format!(r#"<li><a href="/c/{{n}}">{{label}}</a><div><ul>{links}</ul></div></li>"#))
        };
        format!("<ul>{}</ul>", String::from_iter((0..columns).map(column)))
    }

    fn records(&mut self, layout: &Layout, count: usize) -> (String, Vec<String>) {
        let start = self.names.len();
        let records = Vec::from_iter((0..count).map(|_| self.fill(layout.record)));
        let names = self.names[start..].to_vec();
        let groups = records.chunks(4).map(|four| {
            let stray = if four.len() == 4 { self.fill(layout.stray) } else { String::new() };
            self.fill(layout.group).replace("{}", &four.concat()) + &stray
        });
        (layout.outer.replace("{}", &String::from_iter(groups)), names)
    }
}

pub fn sample(layout: &Layout, seed: u64) -> Sample {
    let mut random = Rng::with_seed(seed);
    let (language, is_plain, count) =
        (random.usize(..3), random.bool(), [2, 3, 5, 9, 14, 24][seed as usize % 6]);
    let mut writer = Writer { random, language, serial: 0, names: Vec::new() };
    let [menu, footer] = [9, 4].map(|columns| writer.menu(columns));
    let ranges =
        writer.repeat(r#"<li><a href="?max={n}">{price} - {price}</a> <span>({n})</span></li>"#, 4..9);
    let brands =
        writer.repeat(r#"<li><label><input type=checkbox> {label} <span>{n}</span></label></li>"#, 5..30);
    let offers =
        writer.repeat(r#"<li><img src="/t/{n}.jpg"><a href="/p/{n}">{name}</a><b>{price}</b></li>"#, 0..4);
    let offers_title = ["Best sellers", "ランキング", "Хиты продаж"][language];
    let side = format!(
        "<h4>Price</h4><ul>{ranges}</ul><h4>Brand</h4><ul>{brands}</ul><h4>{offers_title}</h4><ul>{offers}</ul>"
    );
    let (records, names) = writer.records(layout, count);
    let related = writer.repeat(CARD, 0..11);
    let related_title = ["You may also like", "おすすめ商品", "Похожие товары"][language];
    let pager = r#"<div><b>1</b> <a href="?p=2">2</a> <a href="?p=3">3</a></div>"#;
    let html = format!(
        "<!doctype html><meta charset=utf-8><title>Shop</title>{}<div>{}<div><h1>Laboratory</h1><div>{records}</div>{}
         <div><h2>{related_title}</h2><div class={}>{related}</div></div></div></div>{}",
        writer.part("nav", &menu, is_plain),
        writer.part("aside", &side, is_plain),
        if count > 5 { pager } else { "" },
        if is_plain { "tiles" } else { "carousel" },
        writer.part("footer", &footer, is_plain),
    );
    Sample { html, names }
}
