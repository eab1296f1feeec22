//! The properties that a rule can set.
//!
//! To add a property, give it a line in `properties!` here, with a reader from `value.rs`. In `style/mod.rs`, give it
//! a field of `Style` if children inherit it, or else of `OwnProperties`, and an arm in `Style::apply`. Use it in the
//! step that it concerns, which for a box is `flow/decoration.rs`, and describe it in docs/guide/page-style.md.

use std::sync::Arc;

use galley_model::Text;
use toml::de::DeValue;

use super::colors::ColorValue;
use super::layouts::Layout;
use super::value::{
    self, Align, Cells, Columns, Display, Grid, Names, NewPage, PictureFit, Read, Side, Size, VerticalAlign,
};
use crate::template::TemplateId;

/// Declares `Property` from lines of `"key" => Variant(Type) by function;`, where the function reads the value.
macro_rules! properties {
    ($($key:literal => $variant:ident($kind:ty) by $read:ident;)*) => {
        #[derive(Clone, Debug)]
        pub enum Property {
            $($variant($kind),)*
        }

        impl Property {
            pub const KEYS: &[&str] = &[$($key),*];

            /// Reads the value of the property `key`. It gives `None` if there is no such property.
            pub fn read(key: &str, value: &DeValue, names: &mut Names) -> Option<Read<Self>> {
                match key {
                    $($key => Some(value::$read(value, names).map(Self::$variant)),)*
                    _ => None,
                }
            }
        }
    };
}

properties! {
    "font" => Family(u16) by family;
    "size" => FontSize(Size) by size;
    "line_height" => LineHeight(Size) by size;
    "bold" => Bold(bool) by flag;
    "italic" => Italic(bool) by flag;
    "capitals" => Capitals(bool) by flag;
    "letter_spacing" => LetterSpacing(Size) by size;
    "color" => Color(ColorValue) by color;
    "accent" => Accent(ColorValue) by color;
    "align" => Align(Align) by align;
    "hyphenate" => Hyphenate(bool) by flag;
    "display" => Display(Display) by display;
    "separator" => Separator(Text) by text;
    "before" => Before(Text) by text;
    "after" => After(Text) by text;
    "space_before" => SpaceBefore(Size) by size;
    "space_after" => SpaceAfter(Size) by size;
    "indent" => Indent(Size) by size;
    "hanging" => Hanging(Size) by size;
    "padding" => Padding(Size) by size;
    "background" => Background(Option<ColorValue>) by color_or_none;
    "border" => Border(Size) by size;
    "radius" => Radius(Size) by size;
    "rule_above" => RuleAbove(Size) by size;
    "rule_below" => RuleBelow(Size) by size;
    "rule_color" => RuleColor(ColorValue) by color;
    "rule_rows" => RuleRows(Size) by size;
    "rule_columns" => RuleColumns(Size) by size;
    "rule_head" => RuleHead(Size) by size;
    "rule_top" => RuleTop(Size) by size;
    "rule_bottom" => RuleBottom(Size) by size;
    "rule_sides" => RuleSides(Size) by size;
    "keep_together" => KeepTogether(bool) by flag;
    "keep_with_next" => KeepWithNext(bool) by flag;
    "new_page" => NewPage(NewPage) by new_page;
    "columns" => Columns(Columns) by columns;
    "width" => Width(Size) by size;
    "height" => Height(Size) by size;
    "fit" => Fit(PictureFit) by fit;
    "ratio" => Ratio(Option<i32>) by ratio;
    "side" => Side(Side) by side;
    "float" => Float(bool) by flag;
    "page" => Page(TemplateId) by template;
    "opener" => Opener(Option<Arc<Layout>>) by layout;
    "layout" => Layout(Option<Arc<Layout>>) by layout;
    "area" => Area(Text) by text;
    "valign" => VerticalAlign(VerticalAlign) by vertical_align;
    "bleed" => Bleed(bool) by flag;
    "grid" => Grid(Option<Grid>) by grid;
    "span" => Span(Cells) by span;
}
