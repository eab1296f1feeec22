//! The tables that can be loaded, and their fixed columns.

use galley_store::{StoreTable, Transaction};

use crate::Result;

macro_rules! named {
    ($name:ident { $($variant:ident = $word:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}

named!(Table {
    Items = "items",
    Facts = "facts",
    Packages = "packages",
    Prices = "prices",
    Restrictions = "restrictions",
    Phrases = "phrases",
    Outline = "outline",
    Suppressions = "suppressions",
    Discounts = "discounts",
    Customers = "customers",
    Assortments = "assortments",
});

named!(Column {
    Amount = "amount",
    As = "as",
    Base = "base",
    Basis = "basis",
    Country = "country",
    Currency = "currency",
    Customer = "customer",
    Daily = "daily",
    Edition = "edition",
    Exclude = "exclude",
    Expect = "expect",
    From = "from",
    Id = "id",
    Item = "item",
    Key = "key",
    Kind = "kind",
    Language = "language",
    List = "list",
    MinQuantity = "min_quantity",
    Name = "name",
    Only = "only",
    Parent = "parent",
    Part = "part",
    Per = "per",
    Percent = "percent",
    Place = "place",
    PriceLists = "price_lists",
    Publication = "publication",
    Round = "round",
    Select = "select",
    Seq = "seq",
    Size = "size",
    Sku = "sku",
    Sort = "sort",
    Source = "source",
    Status = "status",
    TableType = "table",
    Territory = "territory",
    Text = "text",
    Type = "type",
    Unit = "unit",
    ValidFrom = "valid_from",
    ValidTo = "valid_to",
    Value = "value",
    Via = "via",
    Widgets = "widgets",
    Xpath = "xpath",
});

impl Table {
    /// The table that a file name, or a path with forward slashes, starts with.
    pub fn of_file(path: &str) -> Option<Self> {
        let stem = path.rsplit('/').next()?.split('.').next()?.trim();
        Self::ALL.iter().copied().find(|table| stem.eq_ignore_ascii_case(table.name()))
    }

    /// Lists the store's tables that hold a writer's rows of this table.
    pub fn store_tables(self, transaction: &Transaction, writer: &str) -> Result<Vec<StoreTable>> {
        Ok(vec![match self {
            Self::Items => StoreTable::Items,
            Self::Facts => StoreTable::Facts,
            Self::Packages => StoreTable::Packages,
            Self::Prices => {
                return Ok(transaction
                    .written_currencies(writer)?
                    .into_iter()
                    .map(StoreTable::Prices)
                    .collect());
            }
            Self::Restrictions => StoreTable::Restrictions,
            Self::Phrases => StoreTable::Phrases,
            Self::Outline => StoreTable::Outline,
            Self::Suppressions => StoreTable::Suppressions,
            Self::Discounts => StoreTable::Discounts,
            Self::Customers => StoreTable::Customers,
            Self::Assortments => StoreTable::Assortments,
        }])
    }

    /// The columns that a file must have, and those that it may have.
    fn layout(self) -> (&'static [Column], &'static [Column]) {
        use Column::*;
        match self {
            Self::Items => (&[Id], &[Kind, Parent, Seq, Sort, TableType, Status]),
            Self::Facts => (&[Item, Type, Value], &[Seq, Part, Language, Source]),
            Self::Packages => (&[Sku, Item], &[Seq, Size, Unit]),
            Self::Prices => (
                &[Sku, Currency, Amount],
                &[List, Per, MinQuantity, ValidFrom, ValidTo, Territory, Basis, Daily],
            ),
            Self::Restrictions => (&[Country], &[Item, Sku]),
            Self::Phrases => (&[Key, Language, Text], &[Source]),
            Self::Outline => (
                &[Publication, Item],
                &[Base, Parent, Via, Seq, Sort, TableType, Widgets, Exclude, As, Select, Place],
            ),
            Self::Suppressions => (&[Publication, Xpath], &[Item, Base, Expect]),
            Self::Discounts => (&[List, Percent], &[Item, Sku, From, Round, MinQuantity, ValidFrom, ValidTo]),
            Self::Customers => (&[Customer, Edition], &[Publication, Name, PriceLists, Only]),
            Self::Assortments => (&[Customer], &[Item, Sku]),
        }
    }

    /// Whether the table's rows have a list, a quantity and a period, without any of which a price would be wrong.
    pub fn has_price_terms(self) -> bool {
        matches!(self, Self::Prices | Self::Discounts)
    }

    pub fn required(self) -> &'static [Column] {
        self.layout().0
    }

    pub fn columns(self) -> impl Iterator<Item = Column> {
        let (required, optional) = self.layout();
        required.iter().chain(optional).copied()
    }
}
