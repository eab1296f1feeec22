//! Reads the CSV files of an ECLASS BASIC release. A file's name tells what it holds, as in ECLASS14_0_PR_de.csv.

use std::io::BufReader;

use galley_model::{Diagnostic, Place, Text};
use galley_tabular::cell::is_digits;
use galley_tabular::sheet::Record;
use galley_tabular::sheet::delimited::{Reader, decoded};

use super::{Kind, Releases, key};
use crate::Result;
use crate::disk_file::DiskFile;

/// The word in the name of each file that names something, what it names, and the columns of the code and the name.
const TABLES: [(&str, Kind, [&str; 2]); 4] = [
    ("PR", Kind::Feature, ["IrdiPR", "PreferredName"]),
    ("VA", Kind::Value, ["IrdiVA", "PreferredName"]),
    ("CC", Kind::Class, ["CodedName", "PreferredName"]),
    ("UN", Kind::Unit, ["IrdiUN", "ShortName"]),
];
/// The word in the name of the file of keywords and synonyms.
const KEYWORDS: &str = "KWSY";

/// Passes over the keywords, and the files that relate two tables, such as ECLASS14_0_CC_PR_de.csv.
pub fn read(file: &DiskFile, releases: &mut Releases) -> Result<()> {
    let name = file.name.to_uppercase();
    let words = Vec::from_iter(name.split(['_', '.']));
    let (word, kind, titles) = match Vec::from_iter(TABLES.into_iter().filter(|it| words.contains(&it.0)))[..]
    {
        [] if !words.contains(&KEYWORDS) => {
            return Err(invalid(file, "its name does not say which table it is"));
        }
        [table] => table,
        _ => return Ok(()),
    };
    let language = words.iter().skip_while(|it| **it != word).nth(1).unwrap_or(&"");

    let mut reader = Reader::new(BufReader::new(decoded(file.open()?, None)), &file.name, b';');
    let (mut header, mut record) = (Record::default(), Record::default());
    while reader.read(&mut header)? && header.is_empty() {}
    let column = |title: &str| {
        let found = (0..header.width()).find(|at| header.cell(*at).trim().eq_ignore_ascii_case(title));
        found.ok_or_else(|| {
            invalid(file, &format!("its first line has no column `{title}` between semicolons"))
        })
    };
    let (code, name) = (column(titles[0])?, column(titles[1])?);
    let unit = (kind == Kind::Feature).then(|| column("IrdiUN")).transpose()?;
    while reader.read(&mut record)? {
        let cell = |at| record.cell(at).trim();
        releases.add_name(kind, cell(code), language, cell(name));
        if let Some(unit) = unit.map(cell).filter(|unit| !unit.is_empty()) {
            releases.eclass_units.insert(key(kind, cell(code)), unit.into());
        }
    }
    Ok(())
}

fn invalid(file: &DiskFile, fault: &str) -> Diagnostic {
    let remedy = "use the file as it comes from ECLASS, under its own name, or move it out of data/";
    Diagnostic::error("invalid-release", format!("the file is no part of an ECLASS release: {fault}"), remedy)
        .at(Place::file(&file.name))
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
