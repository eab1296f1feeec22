//! Reads an ETIM release in its XML format, IXF.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use galley_model::limits::FILE_BYTES;
use galley_model::{Diagnostic, Place, Text};
use galley_xml::{Event, Reader};

use super::{Kind, Releases, first_number};
use crate::Result;
use crate::disk_file::DiskFile;

const REMEDY: &str = "download the release again from ETIM, in the format IXF";

/// The elements that are open, and the codes and language that they have given.
#[derive(Default)]
struct Position {
    path: Vec<Text>,
    release: u32,
    code: Text,
    language: Text,
    feature: Text,
}

pub fn is_ixf(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| has_ixf_root(&mut Reader::new(file, "").lenient()).unwrap_or(false))
}

fn has_ixf_root(reader: &mut Reader) -> Result<bool, galley_xml::Error> {
    loop {
        reader.advance()?;
        match reader.event() {
            Event::Start(tag) => return Ok(tag.local_name() == "IXF"),
            Event::Eof => return Ok(false),
            _ => {}
        }
    }
}

pub fn read(file: &DiskFile, releases: &mut Releases) -> Result<()> {
    let input: Box<dyn Read> = match file.name.to_lowercase().ends_with(".gz") {
        true => Box::new(MultiGzDecoder::new(file.open()?).take(FILE_BYTES)),
        false => Box::new(file.open()?),
    };
    let damaged = |error: galley_xml::Error| {
        let mut problem = error.with_code("invalid-release");
        problem.remedy = REMEDY.to_owned();
        problem
    };
    let mut reader = Reader::new(input, &file.name).lenient();
    if !has_ixf_root(&mut reader).map_err(damaged)? {
        let remedy = "unpack it if it is a catalog, or else move it out of data/";
        return Err(Diagnostic::error("invalid-release", "the file is no ETIM release", remedy)
            .at(Place::file(&file.name)));
    }
    let (mut position, mut text) = (Position::default(), String::new());
    loop {
        reader.advance().map_err(damaged)?;
        match reader.event() {
            Event::Start(tag) => {
                position.path.push(tag.local_name().into());
                if tag.local_name() == "Translation" {
                    position.language = tag.get("language").unwrap_or_default().into();
                }
                text.clear();
            }
            Event::Text(piece) => text.push_str(piece),
            Event::End(_) => {
                position.take(text.trim(), releases);
                position.path.pop();
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

impl Position {
    /// Takes the text of the element that ends here.
    fn take(&mut self, text: &str, releases: &mut Releases) {
        match Vec::from_iter(self.path.iter().map(Text::as_str))[..] {
            ["Header", "Publication", "Name" | "Number"] => {
                self.release = first_number(text).unwrap_or(self.release)
            }
            [_, _, "Code"] => self.code = text.into(),
            [list, _, "Translations", "Translation", field] => {
                let kind = match (list, field) {
                    ("Units", "Abbreviation") => Kind::Unit,
                    ("Features", "Description") => Kind::Feature,
                    ("Values", "Description") => Kind::Value,
                    ("Classes" | "Groups", "Description") => Kind::Class,
                    _ => return,
                };
                releases.add_name(kind, &self.code, &self.language, text);
            }
            ["Classes", _, "GroupCode"] => {
                releases.groups.insert(self.code.clone(), text.into());
            }
            ["Classes", _, "Features", _, "FeatureCode"] => {
                self.feature = text.into();
                self.set_unit(None, releases);
            }
            ["Classes", _, "Features", _, "UnitCode"] if !text.is_empty() => {
                releases.measures.insert(self.feature.clone());
                self.set_unit(Some(text.into()), releases);
            }
            _ => {}
        }
    }

    fn set_unit(&self, unit: Option<Text>, releases: &mut Releases) {
        let class = releases.etim_classes.entry(self.release).or_default().entry(self.code.clone());
        class.or_default().insert(self.feature.clone(), unit);
    }
}
