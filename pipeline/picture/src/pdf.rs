//! Reads the pages of a PDF file, each of which is a picture of the size of its trim box.

use lopdf::{Dictionary, Document, Object, ObjectId, dictionary};

use crate::Unusable;

/// The most bytes that one content stream may have once it is decompressed.
pub const MAX_CONTENT_BYTES: usize = 256 << 20;
const MAX_PAGES: usize = 1000;

#[derive(Debug)]
pub enum PdfError {
    Unreadable(String),
    Encrypted,
}

impl From<PdfError> for Unusable {
    fn from(error: PdfError) -> Self {
        match error {
            PdfError::Unreadable(why) => Self::new(why, "export it again, as PDF/X-4 or PDF/X-1a"),
            PdfError::Encrypted => {
                Self::new("it is encrypted", "export it without a password and without restrictions")
            }
        }
    }
}

pub struct PdfFile {
    pub document: Document,
    pages: Vec<PdfPage>,
}

/// The left, bottom, right and top edges of a box.
type Corners = [f32; 4];

/// A page's place in its file, and its boxes.
#[derive(Clone, Copy)]
pub struct PdfPage {
    pub id: ObjectId,
    /// The finished page.
    trim: Corners,
    /// What a viewer shows.
    visible: Corners,
    /// The finished page with its bleed.
    shown: Corners,
    has_trim_box: bool,
    /// The length of the page's unit, in points.
    unit: f32,
    /// The number of quarter turns, clockwise, that make the page upright.
    turns: usize,
}

impl PdfFile {
    pub fn read(bytes: &[u8]) -> Result<Self, PdfError> {
        let says = |word: &[u8]| memchr::memmem::find(bytes, word).is_some();
        let document = Document::load_mem(bytes).map_err(|error| match error {
            _ if !says(b"%PDF-") => unreadable("it is not a PDF file"),
            _ if says(b"/Encrypt") => PdfError::Encrypted,
            error => unreadable(error),
        })?;
        if document.was_encrypted() || document.trailer.has(b"Encrypt") {
            return Err(PdfError::Encrypted);
        }
        // lopdf passes over a page that it cannot find.
        let tree = document.catalog().and_then(|catalog| document.get_dict_in_dict(catalog, b"Pages"));
        let declared = tree.and_then(|tree| tree.get_deref(b"Count", &document)?.as_i64()).unwrap_or(0);
        let ids: Vec<_> = document.page_iter().take(MAX_PAGES + 1).collect();
        match ids.len() {
            0 => return Err(unreadable("it has no pages")),
            pages if pages > MAX_PAGES => return Err(unreadable(format!("it has over {MAX_PAGES} pages"))),
            pages if (pages as i64) < declared => return Err(unreadable("some of its pages are missing")),
            _ => {}
        }
        let pages = ids.into_iter().map(|id| PdfPage::read(&document, id)).collect::<Result<_, _>>()?;
        Ok(Self { document, pages })
    }

    pub fn pages(&self) -> &[PdfPage] {
        &self.pages
    }

    /// The operators of a page, decompressed.
    pub fn content(&self, page: &PdfPage) -> Result<Vec<u8>, PdfError> {
        let mut content = Vec::new();
        for id in self.document.get_page_contents(page.id) {
            let stream = self.document.get_object(id).and_then(Object::as_stream);
            let room = MAX_CONTENT_BYTES.saturating_sub(content.len());
            content.extend(stream.and_then(|it| it.get_plain_content_with_limit(room)).map_err(unreadable)?);
            content.push(b'\n');
        }
        Ok(content)
    }

    pub fn resources(&self, page: &PdfPage) -> Option<&Object> {
        inherited(&self.document, page.id, b"Resources")
    }

    /// The dictionary of a form XObject that shows the page's trim box in the unit square, as an image would.
    /// The bleed, if it is wanted, lies around that square.
    pub fn form(&self, page: &PdfPage, with_bleed: bool) -> Dictionary {
        let ((width, height), [a, b, c, d, e, f]) = (page.size(), page.matrix());
        let matrix = [a / width, b / height, c / width, d / height, e / width, f / height];
        let numbers = |numbers: &[f32]| Vec::from_iter(numbers.iter().map(|it| Object::Real(*it)));
        dictionary! {
            "Type" => "XObject", "Subtype" => "Form", "Matrix" => numbers(&matrix),
            "BBox" => numbers(if with_bleed { &page.shown } else { &page.trim }),
            "Resources" => self.resources(page).cloned().unwrap_or_else(|| Dictionary::new().into()),
        }
    }

    /// Checks that a copy of each page would show what a viewer shows of it.
    pub(crate) fn check_drawable(&self) -> Result<(), Unusable> {
        let document = &self.document;
        // The document's catalog says which layers are hidden, and it is not copied with a page.
        let layers = document.catalog().and_then(|it| document.get_dict_in_dict(it, b"OCProperties"));
        let hidden = layers.and_then(|it| document.get_dict_in_dict(it, b"D")?.get_deref(b"OFF", document));
        if hidden.and_then(Object::as_array).is_ok_and(|layers| !layers.is_empty()) {
            return Err(Unusable::new("it has hidden layers", "export it with its layers merged"));
        }
        Ok(self.pages.iter().try_for_each(|page| self.content(page).map(drop))?)
    }
}

impl PdfPage {
    fn read(document: &Document, id: ObjectId) -> Result<Self, PdfError> {
        let get = |key: &[u8]| inherited(document, id, key);
        let corners = |key: &[u8]| {
            let number = |it| document.dereference(it).and_then(|(_, it)| it.as_float()).ok();
            let numbers: Option<Vec<_>> = get(key)?.as_array().ok()?.iter().map(number).collect();
            let [x, y, other_x, other_y] = numbers?.try_into().ok()?;
            Some([x.min(other_x), y.min(other_y), x.max(other_x), y.max(other_y)]).filter(has_area)
        };
        let media = corners(b"MediaBox").ok_or_else(|| unreadable("it has no size"))?;
        let within_media = |[left, bottom, right, top]: Corners| {
            Some([left.max(media[0]), bottom.max(media[1]), right.min(media[2]), top.min(media[3])])
                .filter(has_area)
        };
        let visible = corners(b"CropBox").and_then(within_media).unwrap_or(media);
        let (trim, bleed) = (corners(b"TrimBox"), corners(b"BleedBox").and_then(within_media));
        // PDF/X lets an art box stand for the trim box. Outside PDF/X it is only the extent of the artwork.
        let is_centred =
            |it: &Corners| (0..2).all(|at| (it[at] + it[at + 2] - visible[at] - visible[at + 2]).abs() < 1.0);
        let art =
            corners(b"ArtBox").filter(|art| bleed.is_some_and(|bleed| bleed != visible) || is_centred(art));
        let unit =
            get(b"UserUnit").and_then(|it| it.as_float().ok()).filter(|it| it.is_normal() && *it > 0.0);
        Ok(Self {
            id,
            trim: trim.or(art).unwrap_or(visible),
            visible,
            shown: bleed.unwrap_or(visible),
            has_trim_box: trim.is_some_and(|trim| trim != visible),
            unit: unit.unwrap_or(1.0),
            turns: get(b"Rotate").and_then(|it| it.as_i64().ok()).unwrap_or(0).rem_euclid(360) as usize / 90,
        })
    }

    /// The width and height of the finished page, upright and in points.
    pub fn size(&self) -> (f32, f32) {
        self.size_of(self.trim)
    }

    /// The size of all that a viewer shows, unless a trim box says which part of that is the finished page.
    pub fn untrimmed_size(&self) -> Option<(f32, f32)> {
        (!self.has_trim_box).then(|| self.size_of(self.visible))
    }

    /// How far the page is drawn from its centre, in points: to the left, the foot, the right and the top.
    pub fn reach(&self) -> [f32; 4] {
        let ([left, bottom, right, top], [a, b, c, d, e, f]) = (self.shown, self.matrix());
        let (width, height) = self.size();
        let [(x, y), (other_x, other_y)] = [(left, bottom), (right, top)]
            .map(|(x, y)| (a * x + c * y + e - width / 2.0, b * x + d * y + f - height / 2.0));
        [-x.min(other_x), -y.min(other_y), x.max(other_x), y.max(other_y)]
    }

    fn size_of(&self, [left, bottom, right, top]: Corners) -> (f32, f32) {
        let (width, height) = ((right - left) * self.unit, (top - bottom) * self.unit);
        if self.turns.is_multiple_of(2) { (width, height) } else { (height, width) }
    }

    /// The matrix that turns the page upright, in points from the bottom left corner of its trim box.
    fn matrix(&self) -> [f32; 6] {
        let (Self { trim, unit, turns, .. }, (width, height)) = (*self, self.size());
        let (cos, sin) = [(unit, 0.0), (0.0, unit), (-unit, 0.0), (0.0, -unit)][turns];
        let (x, y) = (trim[0].midpoint(trim[2]), trim[1].midpoint(trim[3]));
        [cos, -sin, sin, cos, width / 2.0 - cos * x - sin * y, height / 2.0 + sin * x - cos * y]
    }
}

fn has_area([left, bottom, right, top]: &Corners) -> bool {
    [right - left, top - bottom].iter().all(|side| side.is_finite() && *side >= 0.01)
}

/// An entry of a page, or the one that it inherits from the page tree.
fn inherited<'a>(document: &'a Document, page: ObjectId, key: &[u8]) -> Option<&'a Object> {
    const DEEPEST_TREE: usize = 64;
    let parent = |node: &&'a Dictionary| document.get_dict_in_dict(node, b"Parent").ok();
    let nodes = std::iter::successors(document.get_dictionary(page).ok(), parent);
    nodes.take(DEEPEST_TREE).find_map(|node| node.get_deref(key, document).ok())
}

fn unreadable(why: impl ToString) -> PdfError {
    PdfError::Unreadable(why.to_string())
}
