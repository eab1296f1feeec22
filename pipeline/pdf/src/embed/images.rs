//! Compresses images, and embeds them.
//!
//! printpdf's `RawImage` has no CMYK, and would compress a photograph again for every file. Its external XObjects
//! take the bytes as they are.

use std::collections::BTreeMap;
use std::io::{self, Write};

use galley_frame::ImageId;
use galley_frame::zlib::deflate;
use galley_picture::{ColorModel, Pixels, Raster, RasterFile, Unusable};
use lopdf::{Document, Object, ObjectId};
use printpdf::{DictItem, ExternalStream, ExternalXObject, PdfDocument, XObject, XObjectId};
use serde::{Deserialize, Serialize};

use crate::file::{Copier, ObjectNumber, PdfWriter};

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Compression {
    Jpeg,
    /// JPEG in CMYK in which 0 is full ink, as Adobe's programs write it.
    InvertedJpeg,
    Deflate,
}

/// An image of 8 bits to a channel, in a form that PDF can hold.
pub struct EncodedImage {
    size: Pixels,
    model: ColorModel,
    compression: Compression,
    colors: Vec<u8>,
    /// The alpha channel, deflated.
    opacity: Option<Vec<u8>>,
}

/// The PDF objects of the pictures of one file, which can be written to any number of files.
pub struct ImageObjects {
    pub(super) document: Document,
    /// The image or form of each picture.
    pub(super) images: Vec<(ImageId, ObjectId)>,
}

pub fn device_space(model: ColorModel) -> &'static str {
    match model {
        ColorModel::Gray => "DeviceGray",
        ColorModel::Rgb => "DeviceRGB",
        ColorModel::Cmyk => "DeviceCMYK",
    }
}

impl EncodedImage {
    /// Takes a JPEG file as it is, if it has about the `wanted` size and `is_right` accepts its colors.
    pub fn unchanged(
        file: &RasterFile,
        wanted: Pixels,
        is_right: impl Fn(ColorModel) -> bool,
    ) -> Result<Option<Self>, Unusable> {
        let size = file.pixels();
        let jpeg = (size.reduced_to(wanted) == size).then(|| file.plain_jpeg()).flatten();
        let Some(jpeg) = jpeg.filter(|jpeg| is_right(jpeg.model)) else { return Ok(None) };
        file.check()?;
        let compression = if jpeg.is_inverted { Compression::InvertedJpeg } else { Compression::Jpeg };
        Ok(Some(Self { size, model: jpeg.model, compression, colors: file.bytes.into(), opacity: None }))
    }

    pub fn lossless(raster: &Raster) -> Self {
        Self::of(raster, Compression::Deflate, deflate(&raster.colors))
    }

    pub fn lossy(raster: &Raster) -> Self {
        let compression =
            if raster.model == ColorModel::Cmyk { Compression::InvertedJpeg } else { Compression::Jpeg };
        raster.to_jpeg().map_or_else(|| Self::lossless(raster), |jpeg| Self::of(raster, compression, jpeg))
    }

    /// Gives the bytes that `from_bytes` reads. The pixels follow the rest as they are, since serde would take them
    /// one byte at a time.
    pub fn to_bytes(&self) -> Vec<u8> {
        let head = (self.size, self.model, self.compression, self.colors.len());
        let opacity = self.opacity.as_deref().unwrap_or_default();
        [&postcard::to_stdvec(&head).unwrap_or_default(), &self.colors, opacity].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let ((size, model, compression, length), pixels) = postcard::take_from_bytes(bytes).ok()?;
        let (colors, opacity) = pixels.split_at_checked(length)?;
        let opacity = (!opacity.is_empty()).then(|| opacity.into());
        Some(Self { size, model, compression, colors: colors.into(), opacity })
    }

    /// Adds the image and its mask to a document.
    pub(super) fn add_to(self, document: &mut Document) -> Result<ObjectId, Unusable> {
        let (mut own, image) = self.into_document()?;
        let mut take = |id| own.objects.remove(&id).unwrap_or(Object::Null);
        let mut image = take(image);
        if let Ok(Object::Reference(mask)) = image.as_stream_mut().and_then(|it| it.dict.get_mut(b"SMask")) {
            *mask = document.add_object(take(*mask));
        }
        Ok(document.add_object(image))
    }

    fn of(raster: &Raster, compression: Compression, colors: Vec<u8>) -> Self {
        let opacity = raster.opacity.as_deref().map(deflate);
        Self { size: raster.size, model: raster.model, compression, colors, opacity }
    }

    fn into_document(self) -> Result<(Document, ObjectId), Unusable> {
        const NAME: &str = "Image";
        let image = ExternalXObject { stream: self.into_stream(), width: None, height: None, dpi: None };
        let mut document = PdfDocument::new("");
        document.resources.xobjects.map.insert(XObjectId(NAME.into()), XObject::External(image));
        let (document, names) = printpdf::init_doc_and_resources(&document, &super::OPTIONS);
        let image =
            names.get(NAME.as_bytes()).and_then(Object::as_reference).map_err(Unusable::unreadable)?;
        Ok((document, image))
    }

    fn into_stream(self) -> ExternalStream {
        let Self { size, model, compression, colors, opacity } = self;
        let name = |name: &str| DictItem::Name(name.into());
        let filter = match compression {
            Compression::Jpeg | Compression::InvertedJpeg => "DCTDecode",
            Compression::Deflate => "FlateDecode",
        };
        let mut entries = vec![
            ("Type", name("XObject")),
            ("Subtype", name("Image")),
            ("Width", DictItem::Int(size.width.into())),
            ("Height", DictItem::Int(size.height.into())),
            ("BitsPerComponent", DictItem::Int(8)),
            ("ColorSpace", name(device_space(model))),
            ("Filter", name(filter)),
        ];
        if let Compression::InvertedJpeg = compression {
            entries.push(("Decode", DictItem::Array([1, 0, 1, 0, 1, 0, 1, 0].map(DictItem::Int).into())));
        }
        if let Some(colors) = opacity {
            let (model, compression) = (ColorModel::Gray, Compression::Deflate);
            let mask = Self { size, model, compression, colors, opacity: None };
            entries.push(("SMask", DictItem::Stream { stream: mask.into_stream() }));
        }
        let dict = BTreeMap::from_iter(entries.into_iter().map(|(key, value)| (key.to_owned(), value)));
        ExternalStream { dict, content: colors, compress: false }
    }
}

impl ImageObjects {
    pub fn new(id: ImageId, image: EncodedImage) -> Result<Self, Unusable> {
        image.into_document().map(|(document, image)| Self { document, images: vec![(id, image)] })
    }

    /// Writes those of the pictures for which the caller has reserved a number.
    pub fn write(
        &self,
        numbers: &BTreeMap<ImageId, ObjectNumber>,
        file: &mut PdfWriter<impl Write>,
    ) -> io::Result<()> {
        let mut copier = Copier::new(&self.document);
        let mut wanted = self.images.iter().filter_map(|(id, object)| Some((*object, *numbers.get(id)?)));
        wanted.try_for_each(|(object, number)| copier.copy_object(object, number, file))
    }
}
