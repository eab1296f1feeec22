//! Follows required text through the stylesheets.
//!
//! A field knows the words in which it says each required part. Those words are looked for in what the stylesheet
//! made of the listing, without regard to markup, case and white space, so a stylesheet is free to restyle them. It
//! is an error if they are gone. Where they are found, `<?required TYPE?>` goes in front of their element, and tells
//! the typesetter that the element's text has to reach the page. A required picture is looked for by its file.

mod reorder;
mod text;

use galley_model::{Diagnostic, Diagnostics, ItemId, Place, Text};
use galley_plan::stylesheets::PUBLISH;
use galley_xslt::Document;
use indexmap::IndexMap;

use crate::extraction::Extraction;
use crate::listing::fact_text::characters;
use crate::listing::{Field, Listing, markup, printed};
use crate::retag::Member;
use text::{XmlText, folded, occurrences};

pub use reorder::RequiredTexts;

const IMAGE: &str = "image";

/// The required text that one run of the stylesheet has to print, with the item of each piece.
#[derive(Default)]
pub struct RequiredContent<'a> {
    fields: Vec<(&'a ItemId, &'a Field)>,
    /// The files of the listings' images, if `image` is a required type.
    images: Vec<(&'a ItemId, Text)>,
}

/// A text to look for.
struct SoughtText<'a> {
    kind: &'a str,
    item: &'a ItemId,
    words: Text,
    /// How many listings need the text. The rows of a table go through the stylesheet together.
    listings: usize,
    last_item: &'a ItemId,
    /// How often those listings print the text.
    times: usize,
}

/// The texts to look for, by their folded form.
#[derive(Default)]
struct Search<'a>(IndexMap<String, SoughtText<'a>>);

impl<'a> RequiredContent<'a> {
    pub fn of(extraction: &Extraction, listing: &'a Listing, members: &'a [Member]) -> Self {
        let mut required = Self::default();
        let listed = listing.all_fields().filter(|field| extraction.plan.field_list.is_listed(field.number));
        required.add(extraction, listing, listed);
        for member in members {
            if let Member::Table(rows) = member {
                required.add_rows(extraction, rows);
            }
        }
        required
    }

    fn add(
        &mut self,
        extraction: &Extraction,
        listing: &'a Listing,
        fields: impl Iterator<Item = &'a Field>,
    ) {
        let item = &listing.item.id;
        self.fields.extend(fields.filter(|field| !field.required.is_empty()).map(|field| (item, field)));
        if extraction.plan.required(IMAGE).is_some() {
            let images = printed::printable_images(extraction, listing).into_iter();
            self.images.extend(images.filter_map(|image| Some((item, image.file?.into()))));
        }
    }

    fn add_rows(&mut self, extraction: &Extraction, rows: &'a [Listing]) {
        for row in rows {
            self.add(extraction, row, row.all_fields());
            self.add_rows(extraction, &row.children);
        }
    }

    /// Marks the required text in a stylesheet's result. `input` is what a project's own stylesheet was given. The
    /// built-in one loses nothing.
    pub fn check_and_mark(
        &self,
        result: Vec<u8>,
        input: Option<&Document>,
        problems: &mut Diagnostics,
    ) -> Vec<u8> {
        if self.fields.is_empty() && self.images.is_empty() {
            return result;
        }
        let (mut output, input) = (XmlText::read(&result), input.map(printed_text));
        let mut report = |lost: Search| {
            problems
                .extend(lost.0.into_values().map(|it| dropped(it.kind, &it.words, PUBLISH).for_item(it.item)))
        };
        // Whole fields come first, since a part such as the class `3` may be found in many places.
        let mut fields = Search::default();
        for (item, field) in &self.fields {
            fields.add(item, field.required[0].0.as_str(), characters(&field.text));
        }
        let changed = fields.mark(&mut output, input.as_deref(), true);
        if !changed.0.is_empty() {
            let mut parts = Search::default();
            for (item, field) in
                self.fields.iter().filter(|(_, it)| changed.0.contains_key(&folded(&characters(&it.text))))
            {
                field.required.iter().for_each(|(kind, words)| parts.add(item, kind.as_str(), words.clone()));
            }
            report(parts.mark(&mut output, input.as_deref(), false));
        }
        let mut images = Search::default();
        self.images.iter().for_each(|(item, file)| images.add(item, IMAGE, file.clone()));
        report(images.mark(&mut output, None, true));
        output.with_marks(&result)
    }
}

impl<'a> Search<'a> {
    fn add(&mut self, item: &'a ItemId, kind: &'a str, words: Text) {
        let key = folded(&words);
        if !key.is_empty() {
            let first = SoughtText { kind, item, words, listings: 1, last_item: item, times: 0 };
            let sought = self.0.entry(key).or_insert(first);
            sought.listings += usize::from(std::mem::replace(&mut sought.last_item, item) != item);
            sought.times += 1;
        }
    }

    /// Marks each text that `output` has often enough, and returns the others. With `must_occur`, those also include
    /// the texts that a table's widgets took apart before the stylesheet saw them.
    fn mark(self, output: &mut XmlText, input: Option<&str>, must_occur: bool) -> Self {
        let texts = Vec::from_iter(self.0.keys().map(String::as_str));
        let (found, given) =
            (occurrences(&output.text, &texts), input.map(|input| occurrences(input, &texts)));
        let mut rest = Self::default();
        for (at, (text, sought)) in self.0.into_iter().enumerate() {
            let given = given.as_ref().map_or(0, |given| given[at].len());
            // `3` may also stand in a size, and `egg` in `Veggie burger`, so only a listing's repeats may go.
            let needed = given.saturating_sub(sought.times - sought.listings).max(given.min(sought.listings));
            if found[at].len() >= needed.max(usize::from(must_occur)) {
                found[at].iter().for_each(|start| output.mark(*start..start + text.len(), sought.kind));
            } else {
                rest.0.insert(text, sought);
            }
        }
        rest
    }
}

/// The folded text of all that a listing gives a stylesheet to print. Its facts and packages are only data.
fn printed_text(input: &Document) -> String {
    let printed = input.top().children().filter(|it| it.attribute("seq").is_none() && it.name() != "package");
    printed.map(|node| folded(&markup::text_of(node))).collect()
}

fn dropped(kind: &str, words: &str, stylesheet: &str) -> Diagnostic {
    let start: String = words.trim().chars().take(60).collect();
    let message = format!("the stylesheet leaves out `{start}`, which says the required `{kind}`");
    let remedy = "have it keep that text with its product; to leave one out on purpose, suppress it";
    Diagnostic::error("required-unprinted", message, remedy).at(Place::file(stylesheet)).in_field(kind)
}
