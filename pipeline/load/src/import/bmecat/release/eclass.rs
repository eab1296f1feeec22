//! Reads the CSV files of an ECLASS BASIC release. A file's columns tell what it holds.

use std::io::BufReader;

use galley_model::Text;
use galley_tabular::cell::is_digits;
use galley_tabular::sheet::Record;
use galley_tabular::sheet::delimited::{Reader, decoded};

use super::{Kind, Releases, key};
use crate::Result;
use crate::disk_file::DiskFile;

/// The columns of the code and the name, in each file that names something. Properties have a column for their unit,
/// so they come before units.
const TABLES: [(Kind, &str, &str); 4] = [
    (Kind::Feature, "IrdiPR", "PreferredName"),
    (Kind::Value, "IrdiVA", "PreferredName"),
    (Kind::Class, "CodedName", "PreferredName"),
    (Kind::Unit, "IrdiUN", "ShortName"),
];

/// Passes over the files that name nothing, such as that of keywords.
pub fn read(file: &DiskFile, releases: &mut Releases) -> Result<()> {
    let mut reader = Reader::new(BufReader::new(decoded(file.open()?, None)), &file.name, b';');
    let (mut header, mut record) = (Record::default(), Record::default());
    reader.read(&mut header)?;
    let column =
        |title: &str| (0..header.width()).find(|at| header.cell(*at).trim().eq_ignore_ascii_case(title));
    let table = TABLES.iter().find_map(|(kind, code, name)| Some((*kind, column(code)?, column(name)?)));
    let Some((kind, code, name)) = table else { return Ok(()) };
    let (language, unit) = (column("ISOLanguageCode"), column("IrdiUN").filter(|_| kind == Kind::Feature));
    // The file of units has its language only in its name, as in ECLASS14_0_UN_de.csv.
    let mut words = file.name.split(['_', '.']).skip_while(|word| *word != "UN");
    let named_language = words.nth(1).unwrap_or_default();
    while reader.read(&mut record)? {
        let cell = |at| record.cell(at).trim();
        releases.add_name(kind, cell(code), language.map_or(named_language, cell), cell(name));
        if let Some(unit) = unit.map(cell).filter(|unit| !unit.is_empty()) {
            releases.eclass_units.insert(key(kind, cell(code)), unit.into());
        }
    }
    Ok(())
}

/// Takes `AAF040` from `0173-1#02-AAF040#004`, or from its short form `AAF040004`.
pub fn identifier(code: &str) -> Option<&str> {
    match code.strip_prefix("0173-1") {
        Some(rest) => rest.split(['#', '-', '_']).find(|piece| piece.len() == 6),
        None => code.get(..6).filter(|_| code.len() == 9 && code.get(3..).is_some_and(is_digits)),
    }
}

/// A class has four levels of two digits, and those that it does not use are `00`.
pub fn parent(class: &str) -> Option<Text> {
    let used = (1..4).rev().find(|level| class.get(2 * level..2 * level + 2).is_some_and(|it| it != "00"))?;
    (class.len() == 8 && is_digits(class)).then(|| format!("{:0<8}", &class[..2 * used]).into())
}
