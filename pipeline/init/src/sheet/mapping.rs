//! Gives each column of a block its use. The user's choices come first, then known titles, and then what the values
//! look like.

use std::collections::{BTreeMap, BTreeSet};

use galley_connectors::files::column_letter;
use galley_model::status::SaleColumn;
use galley_model::{Diagnostic, Language};

use super::attributes::{self, Attribute, Kind};
use super::column::{Column, has_cents, is_amount, is_code, is_gtin, is_link, is_picture, is_text};
use super::held_back;
use super::prices::{self, Context, Prices};
use super::table::Block;
use super::titles::{Role, language_of};
use crate::options::Use;

/// A value with more letters than this is a description, and no name.
const LONGEST_NAME: usize = 90;
const SEPARATORS: [&str; 7] = [">", "»", "›", "|", "\\", " / ", "/"];

pub type Ref<'b> = &'b Column<'b>;

pub struct Mapping<'b> {
    pub sku: Option<Ref<'b>>,
    pub name: Option<Ref<'b>>,
    /// The columns whose texts print under the name, without a label.
    pub summaries: Vec<Ref<'b>>,
    pub description: Option<Ref<'b>>,
    pub image: Option<Ref<'b>>,
    pub gtin: Option<Ref<'b>>,
    pub parent: Option<Ref<'b>>,
    /// The columns of categories, the outermost first.
    pub categories: Vec<Ref<'b>>,
    /// What parts the steps of a category's path.
    pub separator: Option<&'static str>,
    /// The columns that decide which rows are on sale.
    pub statuses: Vec<Ref<'b>>,
    pub prices: Prices<'b>,
    pub attributes: Vec<Attribute<'b>>,
    /// The columns of which only the warnings print.
    pub warnings: Vec<Ref<'b>>,
    /// The language of the texts whose titles name none, if the titles tell.
    pub language: Option<Language>,
    pub columns: Columns<'b>,
}

/// The columns of a block, and what has been decided about them.
pub struct Columns<'b> {
    pub all: &'b [Column<'b>],
    /// The columns that have no use yet.
    pub free: Vec<Ref<'b>>,
    /// What each of the others is, by its position, as it continues the words "The column is".
    pub uses: BTreeMap<usize, String>,
    pub left_out: BTreeSet<usize>,
    /// The columns of money that are left out because they are not the price.
    pub other_amounts: Vec<Ref<'b>>,
    /// Sentences that say what the user should check.
    pub checks: Vec<String>,
    /// The uses that the user has named, each with its column unless there is to be none.
    chosen: Vec<(Use, Option<Ref<'b>>)>,
}

impl<'b> Columns<'b> {
    pub fn take(&mut self, column: Ref<'b>, usage: impl Into<String>) -> Ref<'b> {
        self.free.retain(|it| it.position != column.position);
        self.uses.insert(column.position, usage.into());
        column
    }

    pub fn leave_out(&mut self, why: &str, test: impl Fn(&Column) -> bool) {
        for column in self.all_that(test) {
            self.left_out.insert(column.position);
            self.take(column, format!("left out, since {why}"));
        }
    }

    /// The columns that the project reads.
    pub fn read(&self) -> impl Iterator<Item = Ref<'b>> {
        let is_read =
            |it: &Ref| !self.left_out.contains(&it.position) && (it.filled > 0 || matters_when_filled(it));
        self.all.iter().filter(is_read)
    }

    pub fn all_that(&self, test: impl Fn(&Column) -> bool) -> Vec<Ref<'b>> {
        self.free.iter().copied().filter(|column| test(column)).collect()
    }

    /// The free column with the likeliest title of the role, among those that pass the test.
    pub fn best(&self, role: Role, test: impl Fn(&Column) -> bool) -> Option<Ref<'b>> {
        self.all_that(|it| it.is(role) && test(it)).into_iter().min_by_key(|it| it.title.rank)
    }

    /// Returns the columns that the user has named for a use, or None if that is left to Galley.
    pub fn chosen(&self, usage: Use) -> Option<Vec<Ref<'b>>> {
        let choices = Vec::from_iter(self.chosen.iter().filter(|it| it.0 == usage));
        (!choices.is_empty()).then(|| choices.iter().filter_map(|it| it.1).collect())
    }

    /// Takes the column that the user has named for a use, or else the one that `guess` finds.
    pub fn choose(&mut self, usage: Use, guess: impl FnOnce(&Self) -> Option<Ref<'b>>) -> Option<Ref<'b>> {
        let found = self.chosen(usage).map_or_else(|| guess(self), |chosen| chosen.first().copied())?;
        Some(self.take(found, usage.described()))
    }
}

/// Whether the user means this column by a title.
pub fn is_called(column: &Column, name: &str) -> bool {
    [&column.label, &column.name].iter().any(|it| it.to_lowercase() == name.to_lowercase())
}

impl<'b> Mapping<'b> {
    pub fn of(block: &'b Block<'b>, context: &Context) -> Result<Self, Diagnostic> {
        let mut columns = start(&block.columns, context);
        let language = language(&block.columns, context.options.language.as_ref());
        let is_own = |it: &Column| it.title.language.is_none() || it.title.language == language;

        let statuses = columns.all_that(is_status);
        for status in &statuses {
            columns.take(status, "what says whether a row is on sale");
        }
        let image = columns.choose(Use::Image, image);
        let sku = columns.choose(Use::Sku, sku);
        columns.leave_out("it is hidden or looks private", |it| it.is_private());
        let gtin = columns.choose(Use::Gtin, |it| {
            it.best(Role::Gtin, |_| true)
                .or_else(|| it.all_that(|it| it.is_unknown() && it.mostly(is_gtin)).pop())
        });
        let parent = columns.choose(Use::Parent, |it| parent(it, sku));
        let name = columns.choose(Use::Name, |it| name(it, &is_own));
        let is_by_values = name.is_some_and(|it| it.title.role.is_none());
        let categories = categories(&mut columns, name, &is_own);
        let separator = categories.iter().find_map(|column| separator(column));
        let description = columns.choose(Use::Description, |it| {
            let long = it
                .all_that(|it| it.is(Role::Description) && is_own(it))
                .into_iter()
                .max_by_key(|it| it.values().map(str::len).sum::<usize>());
            long.or_else(|| {
                it.all_that(|it| {
                    is_by_values
                        && it.is_unknown()
                        && it.mostly(|it| is_text(it) && it.len() > 50 && !it.contains([':', '=']))
                })
                .pop()
            })
        });
        let prices = prices::find(&mut columns, block, sku.or(name), context)?;
        held_back::ordered_sizes(&mut columns);
        held_back::calculation(&mut columns, &prices);
        let mut attributes = attributes::translations(&mut columns, name, description, language.as_ref());
        attributes.extend(attributes::find(&mut columns, language.as_ref()));
        let warnings = held_back::warnings(&mut columns);
        let summaries = columns.all_that(|_| true);
        for summary in &summaries {
            columns.take(summary, "a text under the name");
        }
        let by_values = [(sku, "the product number"), (name, "the name")];
        for (column, usage) in by_values.iter().filter_map(|(column, usage)| Some(((*column)?, usage))) {
            if column.title.role.is_none()
                && columns.chosen.iter().all(|it| it.1.is_none_or(|it| it.position != column.position))
            {
                columns.checks.push(format!("{} is taken for {usage} by its values.", column.shown()));
            }
        }
        Ok(Self {
            sku,
            name,
            summaries,
            description,
            image,
            gtin,
            parent,
            categories,
            separator,
            statuses,
            prices,
            attributes,
            warnings,
            language,
            columns,
        })
    }

    /// Whether a row without a name is a variant of the row above. That is so in a list that is written for the eye,
    /// and where each such row has another size or color than the row above.
    pub fn shares_names(&self) -> bool {
        let Some(name) = self.name else { return false };
        let is_variant = |row: usize| {
            let mut options =
                self.attributes.iter().filter(|it| it.kind == Kind::Option).map(|it| &it.value.cells);
            row > 0 && options.any(|cells| !cells[row].is_empty() && cells[row] != cells[row - 1])
        };
        let mut nameless = (0..name.cells.len()).filter(|row| name.cells[*row].is_empty()).peekable();
        (name.is_given_once() && !self.attributes.is_empty())
            || (nameless.peek().is_some() && nameless.all(is_variant))
    }
}

/// Sets aside the columns that the user has named, and those that are empty.
fn start<'b>(all: &'b [Column<'b>], context: &Context) -> Columns<'b> {
    let mut chosen = Vec::new();
    for choice in &context.options.columns {
        let Some(name) = &choice.column else {
            chosen.push((choice.usage, None));
            continue;
        };
        let by_letter = || all.iter().find(|it| column_letter(it.position) == *name);
        chosen.extend(
            all.iter().find(|it| is_called(it, name)).or_else(by_letter).map(|it| (choice.usage, Some(it))),
        );
    }
    let is_chosen =
        |column: &Column| chosen.iter().any(|it| it.1.is_some_and(|it| it.position == column.position));
    let free = all.iter().filter(|column| !is_chosen(column)).collect();
    let mut columns = Columns {
        all,
        free,
        uses: BTreeMap::new(),
        left_out: BTreeSet::new(),
        other_amounts: Vec::new(),
        checks: Vec::new(),
        chosen,
    };
    for column in columns.chosen(Use::Ignore).unwrap_or_default() {
        columns.left_out.insert(column.position);
        columns.take(column, "left out, as --column says");
    }
    let is_empty = |it: &Column| it.filled == 0 && !matters_when_filled(it);
    for column in columns.all_that(is_empty) {
        columns.take(column, "empty, and is not read");
    }
    columns
}

/// The default language: the user's, or that of the titles unless every name is marked as being in another.
fn language(columns: &[Column], given: Option<&Language>) -> Option<Language> {
    let of_titles = given.cloned().or_else(|| language_of(columns.iter().map(|it| &it.title)));
    let names = Vec::from_iter(columns.iter().filter(|it| it.is(Role::Name)));
    let texts = if names.is_empty() {
        columns.iter().filter(|it| it.is(Role::Description) || it.is(Role::Summary)).collect()
    } else {
        names
    };
    match texts.iter().map(|it| it.title.language.clone()).collect::<Option<Vec<_>>>() {
        Some(tagged) if of_titles.as_ref().is_none_or(|it| !tagged.contains(it)) => {
            tagged.into_iter().next().or(of_titles)
        }
        _ => of_titles,
    }
}

/// Whether an empty column has to be read, since a later file may have a warning or a draft in it.
fn matters_when_filled(column: &Column) -> bool {
    column.is(Role::Safety) || is_status(column)
}

fn is_status(column: &Column) -> bool {
    SaleColumn::of_title(&column.label).is_some_and(|kind| {
        kind == SaleColumn::Status
            || column.filled == 0
            || column.is_switch()
            || column.values().any(|it| kind.is_on_sale(it).is_some())
    })
}

fn image<'b>(columns: &Columns<'b>) -> Option<Ref<'b>> {
    let has_files = |it: &Column| {
        it.mostly(|cell| {
            is_picture(cell) || (it.is(Role::Image) && (is_link(cell) || is_code(cell)) && !is_amount(cell))
        })
    };
    let is_logo = |it: &Column| it.title.role.is_none() && it.distinct * 5 < it.filled;
    let found = columns.all_that(|it| has_files(it) && !it.is_hidden && !is_logo(it) && !it.is(Role::Safety));
    found.into_iter().min_by_key(|it| (!it.is(Role::Image), !it.is_full()))
}

fn sku<'b>(columns: &Columns<'b>) -> Option<Ref<'b>> {
    let titled = columns.all_that(|it| it.is(Role::Sku) && !it.is_hidden);
    let most = titled.iter().map(|it| it.distinct).max().unwrap_or(0);
    let titled =
        titled.into_iter().min_by_key(|it| (it.distinct * 2 < most, it.title.is_private, it.title.rank));
    let is_key = |it: &Column| !it.is_hidden && it.is_full() && !it.counts_rows() && !it.mostly(is_text);
    let numbers = columns
        .all_that(|it| (it.is(Role::Number) || (it.is(Role::Label) && it.mostly(is_code))) && !it.is_hidden);
    let numbers = numbers.into_iter().filter(|it| {
        is_key(it)
            || (it.title.stem.len() > 2
                && it.distinct == it.filled
                && !it.counts_rows()
                && it.mostly(|it| !it.contains(' ')))
    });
    let by_values = || {
        let is_number = |cell: &str| {
            is_code(cell)
                && cell.len() >= 3
                && galley_model::measure::numbers(cell).is_none()
                && !has_cents(cell)
        };
        let first_text = columns
            .free
            .iter()
            .find(|it| it.mostly(is_text) && it.distinct * 2 > it.filled)
            .map_or(usize::MAX, |it| it.position);
        // A bare number that follows the name may as well be a price or a measure.
        let is_placed = |it: &Column| {
            it.position < first_text || it.mostly(|cell| !is_amount(cell) || cell.starts_with('0'))
        };
        let found = columns.all_that(|it| {
            it.is_unknown()
                && !it.is_private()
                && is_key(it)
                && it.distinct * 10 >= it.filled * 9
                && it.mostly(is_number)
                && is_placed(it)
        });
        found.into_iter().min_by_key(|it| it.mostly(is_gtin))
    };
    titled
        .or_else(|| {
            numbers.min_by_key(|it| {
                (it.title.is_private, it.distinct * 10 < it.filled * 9, it.title.stem == "id")
            })
        })
        .or_else(by_values)
        .or_else(|| columns.best(Role::Gtin, is_key))
        .or_else(|| columns.best(Role::Parent, |it| is_key(it) && it.title.stem != "handle"))
        .or_else(|| columns.best(Role::Number, |it| it.title.stem == "id" && it.distinct == it.filled))
}

/// Finds a column whose values are shared by variants: one with such a title, or one that refers to other rows' SKUs.
fn parent<'b>(columns: &Columns<'b>, sku: Option<Ref<'b>>) -> Option<Ref<'b>> {
    let skus = BTreeSet::from_iter(sku.into_iter().flat_map(Column::values));
    let refers = |it: &Column| it.mostly(|cell| skus.contains(cell)) && it.distinct < it.filled;
    let is_style = |it: &Column| it.title.stem == "style" && it.mostly(is_code) && it.distinct < it.filled;
    let titled = columns
        .best(Role::Parent, |it| it.distinct < it.filled || it.values().any(|cell| skus.contains(cell)));
    let is_model = |it: &Column| {
        let own = sku.into_iter().flat_map(|sku| sku.cells.iter().zip(&it.cells));
        it.distinct < it.filled
            && it.mostly(|cell| is_code(cell) && cell.len() > 2)
            && own.clone().count() > 0
            && own.clone().all(|(sku, cell)| sku.starts_with(cell.as_ref()))
    };
    let shared = sku.filter(|it| it.is(Role::Parent) && it.distinct < it.filled);
    titled.or(shared).or_else(|| {
        columns
            .all_that(|it| {
                is_style(it)
                    || (it.is(Role::Label) && is_model(it))
                    || (it.is_unknown() && refers(it) && !it.mostly(is_amount))
            })
            .pop()
    })
}

fn name<'b>(columns: &Columns<'b>, is_own: &dyn Fn(&Column) -> bool) -> Option<Ref<'b>> {
    let is_filled = |it: &Column| is_own(it) && (it.is_full() || it.is_given_once());
    let is_short = |it: &Column| is_filled(it) && it.mostly(|cell| cell.chars().count() <= LONGEST_NAME);
    let by_values = || {
        let found = columns.all_that(|it| it.is_unknown() && is_short(it) && it.share(is_text) >= 0.5);
        // The name is the first column that has many different texts. One with few, before it, is a category.
        let most = found.iter().map(|it| it.distinct).max()?;
        found.into_iter().find(|it| {
            it.distinct * 5 >= most * 3
                || (it.distinct * 4 >= most
                    && it.distinct > 1
                    && it.mostly(|cell| cell.contains(' '))
                    && !it.is_given_once())
        })
    };
    // A style that many rows have is an attribute, such as `Casual`.
    let is_kind = |it: &Column| it.title.stem == "style" && it.distinct * 2 <= it.filled;
    let label = || columns.best(Role::Label, |it| is_short(it) && it.share(is_text) >= 0.5 && !is_kind(it));
    let described =
        || [Role::Summary, Role::Description].into_iter().find_map(|role| columns.best(role, is_short));
    (columns.best(Role::Name, is_filled).or_else(label).or_else(described).or_else(by_values)).or_else(|| {
        [Role::Name, Role::Summary, Role::Description, Role::Label]
            .into_iter()
            .find_map(|role| columns.best(role, is_own))
    })
}

fn categories<'b>(
    columns: &mut Columns<'b>,
    name: Option<Ref<'b>>,
    is_own: &dyn Fn(&Column) -> bool,
) -> Vec<Ref<'b>> {
    let has_runs = |it: &Column| {
        let mut runs = Vec::from_iter(it.values());
        runs.dedup();
        it.distinct > 1
            && it.distinct * 2 <= it.cells.len()
            && runs.len() == it.distinct
            && (it.is_full() || it.is_given_once())
    };
    let has_names = |it: &Column| {
        it.mostly(|cell| galley_model::has_words(cell) && (!is_code(cell) || cell.contains(' ')))
    };
    let found = columns.chosen(Use::Category).unwrap_or_else(|| {
        let mut titled = columns.all_that(|it| it.is(Role::Category) && is_own(it) && has_names(it));
        if let Some(path) = titled.iter().find(|it| separator(it).is_some_and(|mark| !mark.contains('/'))) {
            titled = vec![path];
        }
        // An outer level has fewer values than the levels within it, unless those are mostly empty.
        if titled.iter().all(|it| it.filled == it.cells.len()) {
            titled.sort_by_key(|it| it.distinct);
        }
        let may_be = |it: &Column| {
            name.is_some_and(|name| {
                it.position < name.position && (name.title.role.is_none() || it.label.is_empty())
            })
        };
        let by_values = |it: &Column| {
            it.is_unknown()
                && has_names(it)
                && ((may_be(it) && has_runs(it)) || it.mostly(|cell| cell.contains(" > ")))
        };
        if titled.is_empty() { columns.all_that(by_values) } else { titled }
    });
    found.into_iter().map(|column| columns.take(column, Use::Category.described())).collect()
}

/// Finds the separator of a column of category paths. A bare slash is as often part of a name, as in `Nuts/Bolts`, so
/// most cells must have it.
fn separator(column: &Column) -> Option<&'static str> {
    SEPARATORS.into_iter().find(|separator| {
        let share = column.share(|cell| cell.contains(separator));
        match *separator {
            "/" => share > 0.5,
            " / " => share >= 0.5,
            _ => share > 0.0,
        }
    })
}
