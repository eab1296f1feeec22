//! Records where each marker falls: for references, the page lookup, the contents and the running heads.

use galley_frame::{Anchors, Destination, Location, Marker};
use galley_model::Text;
use galley_style::PageStyle;
use quick_xml::escape::escape;
use serde::{Deserialize, Serialize};

use crate::flow::Margins;

/// The start of a section, an index or a letter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heading {
    /// The outermost headings are at level 0.
    pub level: u8,
    pub title: Text,
    pub location: Location,
    pub is_letter: bool,
}

/// The sections, the letter and the entry that a line of the catalog belongs to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CatalogPosition {
    /// The titles of the sections, from the outermost.
    pub sections: Vec<Text>,
    pub letter: Text,
    pub entry: Text,
}

/// What the margins of a page depend on, such as the positions of its first and last entries.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunningHeads {
    pub first: CatalogPosition,
    pub last: CatalogPosition,
    pub page: PageStyle,
    pub margins: Margins,
}

#[derive(Default)]
pub struct Registry {
    pub anchors: Anchors,
    pub headings: Vec<Heading>,
    /// The `Page` elements of the page lookup.
    pub lookup: String,
    /// The position that the markers so far have led to.
    position: CatalogPosition,
    /// The running heads of the current page.
    heads: RunningHeads,
    /// Whether `heads` has taken `position` into account.
    is_position_noted: bool,
}

impl Registry {
    pub fn record(&mut self, marker: Marker, location: Location) {
        match marker {
            Marker::Anchor(destination) => {
                self.anchors.entry(destination).or_insert(location);
            }
            Marker::Listing { id, item } => {
                self.anchors.entry(Destination::listing(&id)).or_insert(location);
                let (id, item, number) =
                    (escape(id.as_str()), escape(item.as_str()), location.folio.to_string());
                self.lookup.extend([
                    "<Page target=\"",
                    &id,
                    "\" item=\"",
                    &item,
                    "\" number=\"",
                    &number,
                    "\"/>\n",
                ]);
            }
            Marker::Heading { level, title } => {
                self.leave_section(level);
                self.position.sections.push(title.clone());
                self.headings.push(Heading { level, title, location, is_letter: false });
            }
            Marker::HeadingEnd { level } => self.leave_section(level),
            Marker::Letter(title) => {
                (self.position.letter, self.position.entry) = (title.clone(), Text::default());
                self.is_position_noted = false;
                let level = self.position.sections.len() as u8;
                self.headings.push(Heading { level, title, location, is_letter: true });
            }
            Marker::Entry(name) => {
                (self.position.entry, self.is_position_noted) = (name, false);
                self.note_content();
            }
        }
    }

    fn leave_section(&mut self, level: u8) {
        self.position.sections.truncate(level.into());
        (self.position.letter, self.position.entry) = Default::default();
        self.is_position_noted = false;
    }

    /// Notes that the page shows something at the current position, which its running heads may then name.
    pub fn note_content(&mut self) {
        if std::mem::replace(&mut self.is_position_noted, true) {
            return;
        }
        if self.heads.first.entry.is_empty() {
            self.heads.first.clone_from(&self.position);
        }
        if self.heads.last.entry.is_empty() || !self.position.entry.is_empty() {
            self.heads.last.clone_from(&self.position);
        }
    }

    /// Gives the running heads of the current page, and starts those of the next.
    pub fn end_page(&mut self, page: PageStyle, margins: Margins) -> RunningHeads {
        self.is_position_noted = false;
        RunningHeads { page, margins, ..std::mem::take(&mut self.heads) }
    }
}
