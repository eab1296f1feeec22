//! The order of each table's packed fields. It is part of the stored format, so a change here needs a migration.

use galley_model::{
    Customer, Decimal, Decimals, Discount, FactType, FactValue, Goods, Item, ItemId, Kind, OutlineRow,
    Package, PartName, Phrase, Place, Price, PriceBasis, PriceTerms, Restricted, Restriction, Sort,
    StoredNode, Suppression, TableName, Text,
};

use crate::pack::{Fields, Row};

/// An item as one writer gave it: any column but the id may be left to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemRow {
    pub id: ItemId,
    pub kind: Option<Kind>,
    pub parent: Option<ItemId>,
    pub seq: Option<Decimal>,
    pub sort: Option<Sort>,
    pub table: Option<TableName>,
    /// The status, in lower case.
    pub status: Option<Text>,
}

impl From<ItemRow> for Item {
    fn from(ItemRow { id, kind, parent, seq, sort, table, status }: ItemRow) -> Self {
        Self { id, kind: kind.unwrap_or_default(), parent, seq, sort, table, status }
    }
}

/// An item under the key of its parent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChildRow {
    pub parent: ItemId,
    pub child: ItemRow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FactRow<'a> {
    pub item: &'a str,
    pub fact: FactValue<'a>,
}

/// One part of a fact type, with the type's label as typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FactTypeRow {
    pub kind: FactType,
    pub part: PartName,
    pub label: String,
    pub decimals: Option<Decimals>,
    /// Whether its column is hidden in a workbook.
    pub is_hidden: bool,
}

impl FactTypeRow {
    pub fn new(kind: FactType, part: PartName, label: String) -> Self {
        Self { kind, part, label, decimals: None, is_hidden: false }
    }
}

/// The positions of the packed fields that say which file and line an outline row came from.
pub(crate) const OUTLINE_ORIGIN: std::ops::Range<usize> = 11..13;

macro_rules! layouts {
    ($($name:ty { $($field:ident),* })*) => {$(
        impl<'a> Row<'a> for $name {
            fn pack(&self, out: &mut String) {
                $(self.$field.pack(out);)*
            }

            fn unpack(fields: &mut Fields<'a>) -> Option<Self> {
                Some(Self { $($field: fields.take()?),* })
            }
        }
    )*};
}

layouts! {
    ItemRow { id, kind, parent, seq, sort, table, status }
    ChildRow { parent, child }
    FactRow<'a> { item, fact }
    FactValue<'a> { kind, seq, part, language, value, source }
    Package { item, sku, seq, size, unit, extra }
    Phrase { key, language, text, source }
    OutlineRow {
        publication, item, base, parent, seq, sort, table, widgets, exclude, place_as, select, origin, via, places
    }
    Suppression { publication, xpath, item, base, expect, origin }
    StoredNode { node, parent, item, xref }
}

impl Row<'_> for FactTypeRow {
    fn pack(&self, out: &mut String) {
        self.kind.pack(out);
        self.part.pack(out);
        self.label.pack(out);
        self.decimals.pack(out);
        self.is_hidden.then_some(true).pack(out);
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        let row = Self::new(fields.take()?, fields.take()?, fields.take()?);
        Some(Self {
            decimals: fields.take()?,
            is_hidden: fields.take::<Option<_>>()?.unwrap_or_default(),
            ..row
        })
    }
}

impl Row<'_> for Place {
    fn pack(&self, out: &mut String) {
        self.file.pack(out);
        self.line.pack(out);
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        Some(Self { file: fields.take()?, line: fields.take()?, ..Self::default() })
    }
}

/// The usual basis and a firm price are empty fields, which the end of a row leaves off.
impl Row<'_> for PriceTerms {
    fn pack(&self, out: &mut String) {
        self.list.pack(out);
        self.per.pack(out);
        self.min_quantity.pack(out);
        self.valid_from.pack(out);
        self.valid_to.pack(out);
        self.territory.pack(out);
        Some(self.basis).filter(|basis| *basis != PriceBasis::Net).pack(out);
        self.is_daily.then_some(true).pack(out);
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            list: fields.take()?,
            per: fields.take()?,
            min_quantity: fields.take()?,
            valid_from: fields.take()?,
            valid_to: fields.take()?,
            territory: fields.take()?,
            basis: fields.take::<Option<_>>()?.unwrap_or_default(),
            is_daily: fields.take::<Option<_>>()?.unwrap_or_default(),
        })
    }
}

impl Row<'_> for Price {
    fn pack(&self, out: &mut String) {
        self.sku.pack(out);
        self.amount.pack(out);
        if let Some(terms) = &self.terms {
            terms.pack(out);
        }
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        let (sku, amount) = fields.take()?;
        let terms = if fields.is_empty() { None } else { Some(Box::new(fields.take()?)) };
        Some(Self { sku, amount, terms })
    }
}

impl Row<'_> for Restriction {
    fn pack(&self, out: &mut String) {
        match &self.subject {
            Restricted::Item(item) => ("item", item.as_str()).pack(out),
            Restricted::Sku(sku) => ("sku", sku.as_str()).pack(out),
        }
        self.country.pack(out);
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        let subject = match fields.take()? {
            "item" => Restricted::Item(fields.take()?),
            "sku" => Restricted::Sku(fields.take()?),
            _ => return None,
        };
        Some(Self { subject, country: fields.take()? })
    }
}

/// Goods take two fields, which are the columns `item` and `sku`.
impl Row<'_> for Goods {
    fn pack(&self, out: &mut String) {
        self.cells().iter().for_each(|cell| cell.pack(out));
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        goods_in(fields.take()?)
    }
}

fn goods_in(cells: (&str, &str)) -> Option<Goods> {
    match cells {
        ("", "") => None,
        ("", sku) => Some(Goods::Sku(sku.into())),
        (item, _) => Some(Goods::Item(item.into())),
    }
}

impl Row<'_> for Discount {
    fn pack(&self, out: &mut String) {
        self.cells().iter().for_each(|cell| cell.pack(out));
        self.origin.pack(out);
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            list: fields.take()?,
            goods: goods_in(fields.take()?),
            percent: fields.take()?,
            from: fields.take()?,
            round: fields.take()?,
            min_quantity: fields.take()?,
            valid_from: fields.take()?,
            valid_to: fields.take()?,
            origin: fields.take()?,
        })
    }
}

impl Row<'_> for Customer {
    fn pack(&self, out: &mut String) {
        self.cells().iter().for_each(|cell| cell.pack(out));
        self.origin.pack(out);
        self.extra.pack(out);
    }

    fn unpack(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            id: fields.take()?,
            edition: fields.take()?,
            publication: fields.take()?,
            name: fields.take()?,
            price_lists: Self::price_lists_in(fields.take()?),
            only: fields.take()?,
            origin: fields.take()?,
            extra: fields.take()?,
        })
    }
}
