//! What the layout knows of one picture: where it comes from, and its size.

use std::sync::Arc;

use galley_model::Fingerprint;
use galley_picture::Header;
use serde::{Deserialize, Serialize};

use crate::ImageId;
use crate::geometry::Cp;

/// An inch in centipoints.
const INCH: i64 = 7200;
/// The pixels to the inch of a picture that states none, and the fewest that enlarging one may leave.
const SCREEN_RESOLUTION: i64 = 96;

#[derive(Debug, Serialize, Deserialize)]
pub struct Image {
    pub id: ImageId,
    pub origin: Origin,
    /// The fingerprint of the whole file.
    pub content: Fingerprint,
    pub header: Header,
}

/// All that is needed to load an image again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin {
    pub source: Source,
    /// The position, from 0, of a PDF page that prints whole, with its bleed. A PDF file that is used as an ordinary
    /// picture has none, and shows the trim box of its first page.
    pub page: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Source {
    /// The name of a file, from the project's folder and as the file system spells it.
    File(String),
    /// The bytes of a picture that the catalog itself holds.
    Data(Arc<[u8]>),
}

impl Source {
    /// What messages call the picture.
    pub fn name(&self) -> &str {
        match self {
            Self::File(name) => name,
            Self::Data(_) => "the image data",
        }
    }
}

impl Image {
    pub(super) fn new(origin: Origin, content: Fingerprint, header: Header) -> Self {
        let of_page = |page: u32| Fingerprint::of_bytes(format!("{content} {page}").as_bytes());
        Self { id: ImageId(origin.page.map_or(content, of_page).0), origin, content, header }
    }

    /// Its width and height in any unit, both above zero.
    pub fn proportions(&self) -> (i64, i64) {
        let (width, height) = self.natural_size();
        let (width, height) = (i64::from(width), i64::from(height));
        let Some(pixels) = self.header.pixels else { return (width, height) };
        let (across, down) = (i64::from(pixels.width), i64::from(pixels.height));
        // The pixels are more exact than the rounded size, unless they are not square, as those of a fax are not.
        let are_square = (across * height - down * width).abs() <= across + down;
        if are_square { (across, down) } else { (width, height) }
    }

    /// The width and height that its file says that it has on paper.
    pub fn natural_size(&self) -> (Cp, Cp) {
        let on_screen = self.header.pixels.map(|pixels| (on_screen(pixels.width), on_screen(pixels.height)));
        self.header.size.or(on_screen).unwrap_or((1, 1))
    }

    /// The width beyond which it is not enlarged merely to fill a box: 96 pixels to the inch. A drawing has no limit.
    pub fn max_width(&self) -> Cp {
        self.header.pixels.map_or(Cp::MAX, |pixels| on_screen(pixels.width))
    }

    /// Whether it is a page of a PDF file, which has a trim size and a bleed of its own.
    pub fn is_page(&self) -> bool {
        self.origin.page.is_some()
    }

    /// Its pixels to the inch when it is this wide. A drawing has none.
    pub(super) fn resolution(&self, width: Cp) -> Option<u32> {
        let resolution = i64::from(self.header.pixels?.width) * INCH / i64::from(width.max(1));
        Some(resolution.try_into().unwrap_or(u32::MAX))
    }
}

fn on_screen(pixels: u32) -> Cp {
    (i64::from(pixels) * INCH / SCREEN_RESOLUTION).try_into().unwrap_or(Cp::MAX)
}
