//! Looks through a designer's page for what must not reach the printer.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Diagnostic, Diagnostics};
use galley_picture::{MAX_CONTENT_BYTES, PdfError, PdfFile, PdfPage};
use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};

use crate::file::is_left_out;

const PROCESS_INKS: [&[u8]; 6] = [b"Cyan", b"Magenta", b"Yellow", b"Black", b"All", b"None"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Unreadable(String),
    Encrypted,
    Size {
        found: String,
        wanted: String,
    },
    Bleed {
        found: String,
        wanted: String,
    },
    /// The font with this name is not embedded.
    Font(String),
    Rgb,
    /// The page uses the spot color with this name.
    SpotColor(String),
    /// The page uses this feature, which PDF/X-4 or the copy into a press file does not allow.
    Forbidden(&'static str),
    Annotations,
}

impl From<PdfError> for Fault {
    fn from(error: PdfError) -> Self {
        match error {
            PdfError::Unreadable(why) => Self::Unreadable(why),
            PdfError::Encrypted => Self::Encrypted,
        }
    }
}

/// Reports each fault once, for the first page that has it. The pages come in order, each with its position from 0.
pub fn diagnostics(pages: impl IntoIterator<Item = (usize, BTreeSet<Fault>)>) -> Diagnostics {
    let mut first = BTreeMap::new();
    for (page, faults) in pages {
        faults.into_iter().for_each(|fault| _ = first.entry(fault).or_insert(page + 1));
    }
    first.into_iter().map(|(fault, number)| fault.diagnostic(&format!("page {number}"))).collect()
}

impl Fault {
    /// Describes the fault. `subject` names the file or one of its pages.
    pub fn diagnostic(self, subject: &str) -> Diagnostic {
        match self {
            Self::Unreadable(why) => Diagnostic::error(
                "press-pdf-unreadable",
                format!("{subject} cannot be read: {why}"),
                "export it again, as PDF/X-4 or PDF/X-1a",
            ),
            Self::Encrypted => Diagnostic::error(
                "press-pdf-encrypted",
                format!("{subject} is encrypted"),
                "export it without a password and without restrictions",
            ),
            Self::Size { found, wanted } => Diagnostic::error(
                "press-pdf-size",
                format!("{subject} is {found}, but the book is {wanted}"),
                "export single pages of the book's size, with a trim box; Galley does not scale them",
            ),
            Self::Bleed { found, wanted } => Diagnostic::warning(
                "press-pdf-bleed",
                format!("{subject} has {found} mm of bleed, not {wanted}"),
                "if anything on it reaches the edge, export it with that much bleed",
            ),
            Self::Font(name) => Diagnostic::error(
                "press-pdf-font",
                format!("{subject} does not embed the font {name}"),
                "export it with all fonts embedded, as PDF/X-4 does",
            ),
            Self::Rgb => Diagnostic::error(
                "press-pdf-rgb",
                format!("{subject} has colors or images in RGB"),
                "export it with all colors converted to the output profile's CMYK",
            ),
            Self::SpotColor(name) => Diagnostic::warning(
                "press-pdf-spot",
                format!("{subject} has the spot color {name}, which takes a plate of its own"),
                "tell the printer, or export it with spot colors converted to CMYK",
            ),
            Self::Forbidden(what) => Diagnostic::error(
                "press-pdf-feature",
                format!("{subject} has {what}"),
                "export it as PDF/X-4 or PDF/X-1a, with its layers merged",
            ),
            Self::Annotations => Diagnostic::error(
                "press-pdf-annotations",
                format!(
                    "{subject} has comments or form fields that would print, and a press file cannot hold them"
                ),
                "flatten those that are meant to print, and delete the others",
            ),
        }
    }
}

pub struct Inspector<'a> {
    document: &'a Document,
    pub faults: BTreeSet<Fault>,
    /// Whether anything might use an ink other than black.
    has_color: bool,
    /// Whether the colors of what is being inspected print. Those of a soft mask do not, nor do those that stand in for
    /// a spot color on a screen.
    prints: bool,
    seen: BTreeSet<(ObjectId, bool)>,
}

impl<'a> Inspector<'a> {
    pub fn of_page(file: &'a PdfFile, page: &PdfPage) -> Self {
        const PRINTS: i64 = 4;
        let (document, (faults, seen)) = (&file.document, Default::default());
        let mut inspector = Self { document, faults, has_color: false, prints: true, seen };
        match file.content(page) {
            Ok(content) => inspector.check_content(&content),
            Err(error) => _ = inspector.faults.insert(error.into()),
        }
        file.resources(page).into_iter().for_each(|resources| inspector.check_reachable(resources));
        let prints = |it: &&Dictionary| {
            it.has(b"AP") && it.get(b"F").and_then(Object::as_i64).is_ok_and(|flags| flags & PRINTS != 0)
        };
        if document.get_page_annotations(page.id).unwrap_or_default().iter().any(prints) {
            inspector.faults.insert(Fault::Annotations);
        }
        inspector
    }

    /// Whether the page is certain to use no ink but black.
    pub fn is_black(&self) -> bool {
        !self.has_color && !self.faults.contains(&Fault::Rgb)
    }

    fn note_rgb(&mut self) {
        self.faults.extend(self.prints.then_some(Fault::Rgb));
    }

    /// Inspects the operators of a content stream.
    fn check_content(&mut self, content: &[u8]) {
        let Ok(Content { operations }) = Content::decode_strict(content) else {
            self.faults.insert(Fault::Unreadable("its drawing is damaged".into()));
            return;
        };
        for Operation { operator, operands } in &operations {
            match (operator.as_str(), &operands[..]) {
                ("rg" | "RG", _) => self.note_rgb(),
                ("k" | "K", [inks @ .., _]) => {
                    self.has_color |= inks.iter().any(|it| it.as_float().ok() != Some(0.0))
                }
                ("cs" | "CS", [Object::Name(name)]) => self.check_name(name),
                ("BI", [Object::Stream(image)]) => {
                    let values = image
                        .dict
                        .iter()
                        .flat_map(|(_, it)| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
                    values.flat_map(Object::as_name).for_each(|name| self.check_name(name));
                }
                // lopdf skips a compressed inline image together with its color space.
                ("BI", _) => {
                    self.has_color = true;
                    if [&b"/RGB"[..], b"/DeviceRGB"]
                        .iter()
                        .any(|it| memchr::memmem::find(content, it).is_some())
                    {
                        self.note_rgb();
                    }
                }
                _ => {}
            }
        }
    }

    /// Inspects an object and all that it refers to, except for the entries that are not copied.
    fn check_reachable(&mut self, root: &'a Object) {
        let mut waiting = vec![(root, true)];
        while let Some((object, prints)) = waiting.pop() {
            self.prints = prints;
            match object {
                Object::Reference(id) if self.seen.insert((*id, prints)) => {
                    match self.document.get_object(*id) {
                        Ok(object) => waiting.push((object, prints)),
                        Err(_) => _ = self.faults.insert(Fault::Unreadable("a part of it is missing".into())),
                    }
                }
                Object::Name(name) => self.check_name(name),
                Object::Array(items) => {
                    self.check_color_space(items);
                    // The color space that stands in for a spot color comes third.
                    let is_spot = matches!(&items[..], [Object::Name(it), ..] if it == b"Separation" || it == b"DeviceN");
                    waiting.extend(
                        items.iter().enumerate().map(|(at, it)| (it, prints && !(is_spot && at == 2))),
                    );
                }
                Object::Dictionary(entries) | Object::Stream(Stream { dict: entries, .. }) => {
                    self.check_dictionary(entries);
                    object.as_stream().into_iter().for_each(|stream| self.check_stream(stream));
                    let copied = entries.iter().filter(|(key, _)| !is_left_out(key));
                    waiting.extend(copied.map(|(key, it)| (it, prints && key != b"SMask")));
                }
                _ => {}
            }
        }
    }

    fn check_name(&mut self, name: &[u8]) {
        match name {
            b"DeviceRGB" | b"CalRGB" | b"RGB" => self.note_rgb(),
            b"LZWDecode" | b"LZW" => _ = self.faults.insert(Fault::Forbidden("LZW compression")),
            b"DeviceCMYK" | b"CMYK" | b"ICCBased" | b"CalGray" | b"Lab" | b"Separation" | b"DeviceN" => {
                self.has_color = true;
            }
            _ => {}
        }
    }

    fn resolved(&self, object: &'a Object) -> &'a Object {
        self.document.dereference(object).map_or(object, |(_, object)| object)
    }

    fn check_color_space(&mut self, items: &'a [Object]) {
        let [Object::Name(family), detail, ..] = items else { return };
        match (&family[..], self.resolved(detail)) {
            (b"ICCBased", Object::Stream(profile)) if self.integer_entry(&profile.dict, b"N") == Some(3) => {
                self.note_rgb();
            }
            (b"Separation", ink) => self.check_ink(ink),
            (b"DeviceN", Object::Array(inks)) => inks.iter().for_each(|ink| self.check_ink(ink)),
            _ => {}
        }
    }

    fn check_ink(&mut self, ink: &Object) {
        let spot = ink.as_name().ok().filter(|name| !PROCESS_INKS.contains(name));
        self.faults.extend(spot.map(|name| Fault::SpotColor(quoted(name))));
    }

    fn integer_entry(&self, entries: &'a Dictionary, key: &[u8]) -> Option<i64> {
        entries.get_deref(key, self.document).and_then(Object::as_i64).ok()
    }

    fn name_entry(&self, entries: &'a Dictionary, key: &[u8]) -> &'a [u8] {
        entries.get_deref(key, self.document).and_then(Object::as_name).unwrap_or_default()
    }

    fn check_dictionary(&mut self, entries: &'a Dictionary) {
        let is_curve = |key: &[u8]| {
            entries.has(key) && !matches!(self.name_entry(entries, key), b"Default" | b"Identity")
        };
        let forbidden = match (self.name_entry(entries, b"Type"), self.name_entry(entries, b"Subtype")) {
            // The designer's document catalog says which layers show, and it is not copied.
            (b"OCG" | b"OCMD", _) => Some("layers that can be switched off"),
            (_, b"PS") => Some("PostScript in it"),
            (_, b"Form" | b"Image") if [&b"OPI"[..], b"Ref", b"F"].iter().any(|key| entries.has(key)) => {
                Some("an image that is linked, not embedded")
            }
            // A soft mask's curve is part of the drawing.
            _ if (is_curve(b"TR") || is_curve(b"TR2")) && !entries.has(b"G") => Some("a transfer curve"),
            (_, b"Type1" | b"MMType1" | b"TrueType" | b"CIDFontType0" | b"CIDFontType2") => {
                let files = self.document.get_dict_in_dict(entries, b"FontDescriptor");
                if !files.is_ok_and(|it| it.iter().any(|(key, _)| key.starts_with(b"FontFile"))) {
                    self.faults.insert(Fault::Font(quoted(self.name_entry(entries, b"BaseFont"))));
                }
                None
            }
            (_, b"Type3") => {
                let glyphs = self.document.get_dict_in_dict(entries, b"CharProcs").into_iter().flatten();
                let glyphs: Vec<_> = glyphs.flat_map(|(_, glyph)| self.resolved(glyph).as_stream()).collect();
                glyphs.into_iter().for_each(|glyph| self.check_drawing(glyph));
                None
            }
            _ => None,
        };
        self.faults.extend(forbidden.map(Fault::Forbidden));
    }

    fn check_stream(&mut self, stream: &'a Stream) {
        let head = &stream.dict;
        if self.name_entry(head, b"Subtype") == b"Form" || self.integer_entry(head, b"PatternType") == Some(1)
        {
            self.check_drawing(stream);
        } else if stream.filters().is_ok_and(|it| it.contains(&&b"JPXDecode"[..])) && !head.has(b"ColorSpace")
        {
            self.faults.insert(Fault::Forbidden("a JPEG 2000 image that does not state its colors"));
        }
    }

    fn check_drawing(&mut self, stream: &Stream) {
        match stream.get_plain_content_with_limit(MAX_CONTENT_BYTES) {
            Ok(content) => self.check_content(&content),
            Err(error) => _ = self.faults.insert(Fault::Unreadable(error.to_string())),
        }
    }
}

/// A PDF name, quoted for a message.
fn quoted(name: &[u8]) -> String {
    format!("`{}`", String::from_utf8_lossy(name).replace(char::is_control, " "))
}
