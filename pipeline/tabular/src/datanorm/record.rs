//! What each kind of DATANORM record says, and in which of its fields. Fields are counted from 0.

use galley_model::{Diagnostic, Place, quoted};

use super::{Article, Delivery, Header, Line, Price, PriceKind, Prices, Version};
use crate::Result;

pub struct Record<'a> {
    pub fields: Vec<&'a str>,
    pub header: &'a Header,
    pub file: &'a str,
    pub line: u32,
}

/// The fields of one article in a price change of version 4, which has up to three.
const PRICE_CHANGE_WIDTH: usize = 9;

impl Record<'_> {
    pub fn add_to(&self, delivery: &mut Delivery) -> Result<()> {
        match (self.field(0), self.header.version) {
            ("A" | "B", _) if self.field(1) == "X" => {
                let remedy = "ask the supplier for all articles under their new numbers";
                Err(self
                    .problem("the record renumbers an article, which Galley does not do".to_owned(), remedy))
            }
            ("A" | "B", _) if self.field(1) == "L" => {
                // In version 4, this B deletes only the further details.
                let deletes = self.field(0) == "A" || self.header.version == Version::Five;
                self.article(delivery)?.is_deleted |= deletes;
                Ok(())
            }
            ("A", _) => self.main(delivery),
            ("B", Version::Four) => {
                let article = self.article(delivery)?;
                self.set([
                    (&mut article.gtin, 9),
                    (&mut article.group, 11),
                    (&mut article.pack_quantity, 13),
                ]);
                article.has_surcharge |= self.field(8).contains(|c| matches!(c, '1'..='9'));
                Ok(())
            }
            ("P", _) => self.price_change(delivery),
            ("T" | "D", _) => self.text(delivery),
            ("S", _) => {
                self.group(delivery);
                Ok(())
            }
            ("Z", _) => self.surcharge(delivery),
            ("V", _) => Err(self.problem("a second header starts here".to_owned(), "split the file there")),
            // The rest are discounts, working times, sets and the like, which a catalog does not print.
            _ => Ok(()),
        }
    }

    fn main(&self, delivery: &mut Delivery) -> Result<()> {
        let is_four = self.header.version == Version::Four;
        let price_at = if is_four { 9 } else { 8 };
        if !matches!(self.field(1), "N" | "A") {
            return Err(self.invalid(1, "`N`, `A` or `L`"));
        } else if self.fields.len() <= price_at + 1 {
            return Err(self.problem("the article's record is cut short".to_owned(), "get the file again"));
        }
        let position = delivery.main_records;
        delivery.main_records += 1;
        let article = self.article(delivery)?;
        article.position.get_or_insert(position);
        article.is_deleted = false;
        let [first, second] = &mut article.names;
        if is_four {
            self.set([(first, 4), (second, 5), (&mut article.unit, 8), (&mut article.main_group, 11)]);
            self.set([(&mut article.text_key, 12)]);
            // Version 4 gives the power of ten.
            article.per = match self.number(7)? {
                Some(power @ 0..=3) => Some(10_u64.pow(power as u32)),
                Some(_) => return Err(self.invalid(7, "a price unit from 0 to 3")),
                None => article.per,
            };
        } else {
            self.set([(first, 3), (second, 4), (&mut article.unit, 5), (&mut article.main_group, 10)]);
            self.set([
                (&mut article.group, 11),
                (&mut article.manufacturer_number, 16),
                (&mut article.gtin, 18),
            ]);
            self.set([(&mut article.pack_quantity, 20), (&mut article.text_key, 23)]);
            article.per = self.number(7)?.or(article.per);
        }
        self.price(6, price_at, article.per, 0, &mut article.prices)
    }

    fn price_change(&self, delivery: &mut Delivery) -> Result<()> {
        let changes = &mut delivery.price_changes;
        if self.header.version == Version::Five {
            return self.price(
                2,
                4,
                self.number(3)?,
                0,
                changes.entry(self.field(1).to_owned()).or_default(),
            );
        }
        for at in (2..self.fields.len()).step_by(PRICE_CHANGE_WIDTH).filter(|at| !self.field(*at).is_empty())
        {
            self.price(at + 1, at + 2, None, 0, changes.entry(self.field(at).to_owned()).or_default())?;
        }
        Ok(())
    }

    /// Adds the price whose kind and amount are in these fields. A price on request is one of zero.
    fn price(
        &self,
        kind: usize,
        amount: usize,
        per: Option<u64>,
        from: u64,
        prices: &mut Prices,
    ) -> Result<()> {
        let (kind, cents) = match (self.field(kind), self.number(amount)?) {
            ("9", _) => (PriceKind::List, 0),
            (_, None) | ("" | "0", Some(0)) => return Ok(()),
            ("1", Some(cents)) => (PriceKind::List, cents),
            ("2", Some(cents)) => (PriceKind::Net, cents),
            ("3", Some(cents)) => (PriceKind::Recommended, cents),
            _ => return Err(self.invalid(kind, "a kind of price, which is 1, 2, 3 or 9")),
        };
        prices.insert((kind, from), Price { cents, currency: self.header.currency.clone(), per });
        Ok(())
    }

    /// Reads a price that applies from some quantity on, and notes any other kind of surcharge.
    fn surcharge(&self, delivery: &mut Delivery) -> Result<()> {
        let article = self.article(delivery)?;
        if self.header.version == Version::Five && [4, 7, 13].iter().all(|at| self.field(*at) == "1") {
            let from = self.number(14)?.filter(|from| *from > 1).unwrap_or_default();
            return self.price(9, 11, self.number(10)?, from, &mut article.prices);
        }
        article.has_surcharge = true;
        Ok(())
    }

    fn text(&self, delivery: &mut Delivery) -> Result<()> {
        let is_own = self.field(0) == "D";
        let texts = if is_own { &mut delivery.own_texts } else { &mut delivery.long_texts };
        if self.field(1) == "L" {
            texts.remove(self.field(2));
            return Ok(());
        }
        // Each line of the text has its number in one field, and its words in another.
        let places: &[(usize, usize)] = match self.header.version {
            Version::Four if is_own => &[(3, 6), (7, 10)],
            Version::Four => &[(4, 6), (7, 9)],
            Version::Five => &[(4, 5)],
        };
        let lines = texts.entry(self.field(2).to_owned()).or_default();
        for &(number_at, words_at) in places {
            // A semicolon in the words of a line shifts the fields, and the rest of the record is then still text.
            let number = self.field(number_at).parse().ok();
            let next = || lines.last_key_value().map_or(0, |(last, _): (&u64, _)| last.saturating_add(1));
            let line = match self.header.version {
                Version::Four if is_own && matches!(self.field(number_at + 1), "T" | "E") => {
                    Line::Insertion(self.field(number_at + 2).to_owned())
                }
                Version::Four if number.is_some() => Line::Text(self.field(words_at).to_owned()),
                Version::Four => Line::Text(self.rest(number_at)),
                Version::Five => Line::Text(self.rest(words_at)),
            };
            lines.insert(number.unwrap_or_else(next), line);
        }
        Ok(())
    }

    fn group(&self, delivery: &mut Delivery) {
        let names = match self.field(1) {
            "" => vec![(self.field(2), "", self.field(3)), (self.field(2), self.field(4), self.field(5))],
            main => vec![(main, self.field(2), self.field(3))],
        };
        for (main, group, name) in names.into_iter().filter(|(.., name)| !name.is_empty()) {
            delivery.groups.insert((main.to_owned(), group.to_owned()), name.to_owned());
        }
    }

    fn article<'d>(&self, delivery: &'d mut Delivery) -> Result<&'d mut Article> {
        let number = Some(self.field(2)).filter(|it| !it.is_empty());
        let number = number.ok_or_else(|| self.invalid(2, "an article number"))?.to_owned();
        Ok(delivery.articles.entry(number.clone()).or_insert(Article { number, ..Article::default() }))
    }

    /// Copies fields. An empty one leaves the value of an earlier record.
    fn set<const N: usize>(&self, targets: [(&mut String, usize); N]) {
        for (target, at) in targets.into_iter().filter(|(_, at)| !self.field(*at).is_empty()) {
            self.field(at).clone_into(target);
        }
    }

    fn field(&self, at: usize) -> &str {
        self.fields.get(at).map_or("", |field| field.trim())
    }

    /// Joins the fields from `at` on that are not empty.
    fn rest(&self, at: usize) -> String {
        Vec::from_iter((at..self.fields.len()).map(|at| self.field(at)).filter(|it| !it.is_empty()))
            .join("; ")
    }

    fn number(&self, at: usize) -> Result<Option<u64>> {
        let text = Some(self.field(at)).filter(|text| !text.is_empty());
        text.map(|text| text.parse().map_err(|_| self.invalid(at, "a whole number"))).transpose()
    }

    fn invalid(&self, at: usize, expected: &str) -> Diagnostic {
        let message = format!("field {} is {}, and not {expected}", at + 1, quoted(self.field(at)));
        self.problem(
            message,
            "correct it, or ask the supplier to; a semicolon in a text shifts the fields after it",
        )
    }

    fn problem(&self, message: String, remedy: &str) -> Diagnostic {
        Diagnostic::error("invalid-datanorm", message, remedy).at(Place::row(self.file, self.line))
    }
}
