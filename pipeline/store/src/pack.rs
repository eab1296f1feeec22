//! The packed form of rows: text with U+001F between fields and U+001E after each row.
//!
//! XML cannot hold these two characters, so no value has them and nothing needs escaping. An empty field is no
//! value, and those at the end of a row are left off.

use std::fmt::Write as _;

use galley_model::{
    BaseName, Country, CustomerId, Date, Decimal, Decimals, EditionName, FactType, Fingerprint, ItemId, Kind,
    Language, Money, NodeId, PartName, PlaceAs, PriceBasis, PriceList, PublicationName, Rounding, Sku, Sort,
    TableName, Territory, Text,
};

const FIELD_END: u8 = 0x1F;
const ROW_END: u8 = 0x1E;

/// A value that the store can pack. Its first field is the key by which a table is sorted and searched.
pub trait Row<'a>: Sized {
    fn pack(&self, out: &mut String);
    fn unpack(fields: &mut Fields<'a>) -> Option<Self>;
}

pub struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    fn text(&mut self) -> &'a str {
        let end = self.0.bytes().position(|byte| byte == FIELD_END).unwrap_or(self.0.len());
        let (field, rest) = self.0.split_at(end);
        self.0 = rest.get(1..).unwrap_or_default();
        field
    }

    pub(crate) fn take<T: Row<'a>>(&mut self) -> Option<T> {
        T::unpack(self)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Ends the row whose fields were just packed.
pub(crate) fn end_row(out: &mut String) {
    out.truncate(out.trim_end_matches(char::from(FIELD_END)).len());
    out.push(char::from(ROW_END));
}

pub(crate) fn push_row<'a>(out: &mut String, row: &impl Row<'a>) {
    row.pack(out);
    end_row(out);
}

/// Lists each packed row of `body`, after the offset at which it starts.
pub(crate) fn split_rows(body: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    memchr::memchr_iter(ROW_END, body.as_bytes()).map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        (start, &body[start..end])
    })
}

pub(crate) fn count_rows(body: &str) -> usize {
    memchr::memchr_iter(ROW_END, body.as_bytes()).count()
}

pub(crate) fn unpack<'a, T: Row<'a>>(row: &'a str) -> Option<T> {
    T::unpack(&mut Fields(row))
}

/// Unpacks the rows of `body`. Returns None if one of them is not a `T`.
pub(crate) fn unpack_all<'a, T: Row<'a>>(body: &'a str) -> Option<Vec<T>> {
    split_rows(body).map(|(_, row)| unpack(row)).collect()
}

/// Lists the fields of a row, followed by empty ones without end.
pub(crate) fn padded_fields(row: &str) -> impl Iterator<Item = &str> {
    let mut fields = Fields(row);
    std::iter::repeat_with(move || fields.text())
}

pub(crate) fn fields(row: &str) -> impl Iterator<Item = &str> {
    row.split(char::from(FIELD_END))
}

pub(crate) fn key(row: &str) -> &str {
    &row[..row.bytes().position(|byte| matches!(byte, FIELD_END | ROW_END)).unwrap_or(row.len())]
}

impl<'a> Row<'a> for &'a str {
    fn pack(&self, out: &mut String) {
        // Loading has removed these from values, but a file's name has not been through that.
        if self.bytes().any(|byte| matches!(byte, 0 | ROW_END | FIELD_END)) {
            out.push_str(&self.replace(['\0', char::from(ROW_END), char::from(FIELD_END)], "\u{FFFD}"));
        } else {
            out.push_str(self);
        }
        out.push(char::from(FIELD_END));
    }

    fn unpack(fields: &mut Fields<'a>) -> Option<Self> {
        Some(fields.text())
    }
}

/// This works only for values that take one field.
impl<'a, T: Row<'a>> Row<'a> for Option<T> {
    fn pack(&self, out: &mut String) {
        match self {
            Some(value) => value.pack(out),
            None => out.push(char::from(FIELD_END)),
        }
    }

    fn unpack(fields: &mut Fields<'a>) -> Option<Self> {
        match fields.text() {
            "" => Some(None),
            field => unpack(field).map(Some),
        }
    }
}

impl<'a, A: Row<'a>, B: Row<'a>> Row<'a> for (A, B) {
    fn pack(&self, out: &mut String) {
        self.0.pack(out);
        self.1.pack(out);
    }

    fn unpack(fields: &mut Fields<'a>) -> Option<Self> {
        Some((fields.take()?, fields.take()?))
    }
}

/// A list takes up the rest of its row.
impl<'a, T: Row<'a>> Row<'a> for Vec<T> {
    fn pack(&self, out: &mut String) {
        self.iter().for_each(|value| value.pack(out));
    }

    fn unpack(fields: &mut Fields<'a>) -> Option<Self> {
        std::iter::from_fn(|| (!fields.is_empty()).then(|| fields.take())).collect()
    }
}

macro_rules! texts {
    ($read:expr => $($name:ty),*) => {$(
        impl Row<'_> for $name {
            fn pack(&self, out: &mut String) {
                self.as_str().pack(out);
            }

            fn unpack(fields: &mut Fields) -> Option<Self> {
                $read(fields.text())
            }
        }
    )*};
}

texts!(|text: &str| Some(text.into()) =>
    String, Text, ItemId, Sku, FactType, PartName, TableName, PriceList, PublicationName, BaseName,
    CustomerId, EditionName);
texts!(|text: &str| text.parse().ok() => Decimals, Kind, Sort, PlaceAs, Language, Country, PriceBasis, Territory);

macro_rules! displayed {
    ($read:expr => $($name:ty),*) => {$(
        impl Row<'_> for $name {
            fn pack(&self, out: &mut String) {
                // Writing to a String cannot fail.
                let _ = write!(out, "{self}");
                out.push(char::from(FIELD_END));
            }

            fn unpack(fields: &mut Fields) -> Option<Self> {
                $read(fields.text())
            }
        }
    )*};
}

displayed!(|text: &str| text.parse().ok() => u32, bool, Decimal, Money, Date, Rounding);
displayed!(NodeId::parse => NodeId);
displayed!(Fingerprint::parse => Fingerprint);
