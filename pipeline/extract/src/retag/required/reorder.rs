//! Checks that after the reorder stylesheet each listing still has its required text, in itself or in the listings
//! around it. The stylesheet may drop whole listings, and may move them together with that text.

use galley_model::xml::REQUIRED_MARK;
use galley_model::{Diagnostic, Diagnostics, ItemId, Text};
use galley_plan::stylesheets::REORDER;
use rustc_hash::{FxHashMap, FxHashSet};

use super::text::XmlText;

/// The required text of an assembled catalog.
pub struct RequiredTexts(Vec<Listing>);

/// An element with an `id`. The first stands for the whole file.
#[derive(Default)]
struct Listing {
    id: Text,
    item: Option<Text>,
    parent: Option<usize>,
    /// The runs of folded text that belong to this listing and to none within it.
    texts: FxHashSet<String>,
    whole_text: String,
    required: Vec<RequiredText>,
}

struct RequiredText {
    kind: Text,
    folded: String,
    as_written: String,
}

impl RequiredTexts {
    /// Returns `None` for a catalog that has no required text.
    pub fn read(xml: &[u8]) -> Option<Self> {
        memchr::memmem::find(xml, format!("<?{REQUIRED_MARK} ").as_bytes())?;
        Some(Self(listings(xml, &XmlText::read(xml), |_| true)))
    }

    /// Checks the stylesheet's result, and returns it with any marks that the stylesheet did not copy.
    pub fn check_and_mark(&self, result: &[u8], problems: &mut Diagnostics) -> Vec<u8> {
        let by_id: FxHashMap<_, _> =
            self.0.iter().zip(0..).map(|(listing, at)| (listing.id.as_str(), at)).collect();
        let mut text = XmlText::read(result);
        let after = listings(result, &text, |id| by_id.contains_key(id));
        let mut check = Comparison { before: &self.0, after: &after, known: FxHashMap::default() };
        // A stylesheet that keeps no ids leaves only the whole file to look in.
        let pairs: Vec<(usize, usize)> = match after.len() {
            1 => (0..self.0.len()).map(|before| (before, 0)).collect(),
            _ => after.iter().zip(0..).map(|(listing, at)| (by_id[listing.id.as_str()], at)).collect(),
        };
        problems.extend(pairs.into_iter().filter_map(|(before, after)| check.problem(before, after)));

        let required = self.0.iter().flat_map(|listing| &listing.required);
        let kinds: FxHashMap<_, _> = required.map(|it| (it.folded.as_str(), it.kind.as_str())).collect();
        for stretch in Vec::from_iter(text.runs.iter().map(|run| run.folded.clone())) {
            if let Some(kind) = kinds.get(&text.text[stretch.clone()]) {
                text.mark(stretch, kind);
            }
        }
        text.with_marks(result)
    }
}

/// Divides the text among the listings. A table's note row belongs to the product that it is `of`. A subhead holds
/// for the rows that follow it, and so counts as text of the listing around the table.
fn listings(xml: &[u8], text: &XmlText, is_listing: impl Fn(&str) -> bool) -> Vec<Listing> {
    let (mut listings, mut owners, mut by_item) =
        (vec![Listing::default()], Vec::new(), FxHashMap::default());
    for element in &text.elements {
        let around = element.parent.map_or(0, |parent| owners[parent]);
        owners.push(match element.attributes(xml, ["id", "item", "of", "role"]) {
            [Some(id), item, _, role] if is_listing(&id) && role.as_deref() != Some("subhead") => {
                by_item.extend(item.clone().map(|item| (item, listings.len())));
                listings.push(Listing { id, item, parent: Some(around), ..Listing::default() });
                listings.len() - 1
            }
            [_, _, Some(of), _] => by_item.get(&of).copied().unwrap_or(around),
            _ => around,
        });
    }
    for run in &text.runs {
        let (listing, folded) =
            (&mut listings[run.element.map_or(0, |at| owners[at])], &text.text[run.folded.clone()]);
        listing.whole_text.push_str(folded);
        listing.texts.insert(folded.to_owned());
        if let Some(kind) = run.element.and_then(|at| text.elements[at].mark.clone()) {
            let as_written = String::from_utf8_lossy(&xml[run.source.clone()]).into_owned();
            listing.required.push(RequiredText { kind, folded: folded.to_owned(), as_written });
        }
    }
    listings
}

struct Comparison<'a> {
    before: &'a [Listing],
    after: &'a [Listing],
    /// The results of `lost` so far. Siblings all ask the same about their parents.
    known: FxHashMap<(usize, usize), Option<&'a RequiredText>>,
}

impl<'a> Comparison<'a> {
    fn problem(&mut self, before: usize, after: usize) -> Option<Diagnostic> {
        let lost = self.lost(before, after)?;
        let mut problem = super::dropped(&lost.kind, &lost.as_written, REORDER);
        problem.place.item = self.before[before].item.as_deref().map(ItemId::from);
        Some(problem)
    }

    /// A required text that was in or around a listing before the stylesheet, and is not afterwards.
    fn lost(&mut self, before: usize, after: usize) -> Option<&'a RequiredText> {
        if let Some(known) = self.known.get(&(before, after)) {
            return *known;
        }
        let (was, all_after) = (&self.before[before], self.after);
        let around = || std::iter::successors(Some(&all_after[after]), |it| Some(&all_after[it.parent?]));
        let is_kept = |text: &&RequiredText| {
            around().any(|it| it.texts.contains(&text.folded))
                || around().any(|it| it.whole_text.contains(&text.folded))
        };
        let lost = was.required.iter().find(|text| !is_kept(text)).or_else(|| {
            let parent = was.parent?;
            if let Some(new_parent) = all_after[after].parent {
                self.lost(parent, new_parent)?;
            }
            self.lost(parent, after)
        });
        self.known.insert((before, after), lost);
        lost
    }
}
