//! The settings by which attributes print, and the table types for a family's variants.

use galley_model::title::Title;
use galley_model::xml::name_from;
use galley_query::table::quote_text;
use indexmap::{IndexMap, IndexSet};
use toml::{Table, Value};

use crate::draft::Views;
use crate::{Result, size_order};

pub struct Tables {
    /// The fact types of all attributes.
    attributes: IndexSet<String>,
    /// The fact types that are options, each with its values.
    options: IndexMap<String, Vec<String>>,
    /// The other fact types in which variants differ.
    details: IndexSet<String>,
    /// The labels of the options that run across a matrix.
    across: Vec<String>,
    has_gtins: bool,
}

impl Tables {
    pub fn of(views: &mut Views) -> Result<Self> {
        let types = views.rows(
            "SELECT type, max(family NOTNULL AND role = 'option'), max(family NOTNULL) FROM views.facts
             WHERE role <> 'text' GROUP BY type ORDER BY min(position), type",
        )?;
        let (mut attributes, mut details) = (IndexSet::new(), IndexSet::new());
        let mut options = IndexMap::<_, Vec<_>>::new();
        for [label, is_option, is_of_variants] in &types {
            attributes.insert(name_from(label));
            if is_option == "1" {
                options.entry(name_from(label)).or_default();
            } else if is_of_variants == "1" && !Title::new(label).is_private() {
                // To name a private fact in a column would make it print.
                details.insert(name_from(label));
            }
        }
        details.retain(|detail| !options.contains_key(detail));
        let values = "SELECT DISTINCT type, value FROM views.facts WHERE role = 'option' ORDER BY 1, 2";
        for [label, value] in views.rows(values)? {
            options.get_mut(&name_from(&label)).into_iter().for_each(|values| values.push(value.clone()));
        }
        let across = views.rows("SELECT DISTINCT across FROM views.matrices ORDER BY 1")?;
        let has_gtins =
            !views.rows::<1>("SELECT type FROM views.facts WHERE type = 'gtin' LIMIT 1")?.is_empty();
        Ok(Self {
            has_gtins,
            attributes,
            options,
            details,
            across: across.into_iter().map(|[label]| label).collect(),
        })
    }

    /// Writes the cases by which the feed of items chooses a family's matrix.
    pub fn cases(&self) -> String {
        let case = |label: &String| {
            format!("\n    WHEN m.across = {} THEN {}", quote_text(label), quote_text(&matrix_name(label)))
        };
        self.across.iter().map(case).collect()
    }

    /// Returns the tables `data`, `facts` and `tables` of galley.toml. `numbers` are the attributes that hold numbers.
    pub fn settings(&self, numbers: &[String]) -> Table {
        let orders = self.options.iter().filter_map(|(option, values)| Some((option, size_order(values)?)));
        let orders = IndexMap::<_, _>::from_iter(orders);
        let mut facts =
            Table::from_iter(self.has_gtins.then(|| ("gtin".to_owned(), table([("print", false.into())]))));
        facts.extend(
            orders
                .iter()
                .map(|(option, order)| ((*option).clone(), table([("order", order.clone().into())]))),
        );

        let sorts = orders.keys().map(|option| widget("sort-rows", option));
        let variants =
            table_type(self.options.keys().chain(&self.details), sorts.chain(["drop-empty-columns".into()]));
        let mut tables = Table::from_iter([("variants".to_owned(), variants)]);
        for label in &self.across {
            let widgets = ["drop-empty-columns".into(), widget("matrix", &name_from(label))];
            tables.insert(matrix_name(label), table_type(self.options.keys(), widgets));
        }
        // A shop prints its attributes as they were typed, so `1,800` needs no reading.
        let as_typed = Vec::from_iter(
            self.attributes
                .iter()
                .filter(|it| !numbers.contains(it))
                .map(String::as_str)
                .chain(self.has_gtins.then_some("gtin")),
        );
        let all: [(_, Value); 3] = [
            (
                "data",
                Table::from_iter((!as_typed.is_empty()).then(|| ("text".to_owned(), as_typed.into()))).into(),
            ),
            ("facts", facts.into()),
            ("tables", tables.into()),
        ];
        all.into_iter()
            .filter(|(_, value)| value.as_table().is_some_and(|it| !it.is_empty()))
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }
}

fn matrix_name(label: &str) -> String {
    format!("by_{}", name_from(label))
}

fn table_type<'a>(
    columns: impl Iterator<Item = &'a String>,
    widgets: impl IntoIterator<Item = Value>,
) -> Value {
    let columns = Vec::from_iter(columns.map(|column| table([("transform", column.as_str().into())])));
    table([("columns", columns.into()), ("widgets", Vec::from_iter(widgets).into())])
}

fn widget(name: &str, column: &str) -> Value {
    table([("widget", name.into()), ("column", column.into())])
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Table::from_iter(entries.map(|(key, value)| (key.to_owned(), value))).into()
}
