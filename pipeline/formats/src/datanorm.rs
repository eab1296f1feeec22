//! Finds the files of a DATANORM delivery.

use std::path::Path;

use galley_tabular::datanorm::Header;

use crate::description::Format;
use crate::draft::Draft;
use crate::template::Names;
use crate::{Export, Result, UserFile, files_in};

const NAME: &str = "DATANORM";

/// Returns None if no file is DATANORM. A single file brings along those beside it that belong to it by their names.
pub fn draft(files: &[UserFile], path: &Path) -> Result<Option<Draft>> {
    let is_datanorm = |file: &UserFile| Header::read(&file.start, "").is_some();
    let mut files = Vec::from_iter(files.iter().filter(|file| is_datanorm(file)).cloned());
    if files.is_empty() {
        return Ok(None);
    }
    let format = Format::named(NAME)?;
    if !path.is_dir() {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let related = files_in(folder)?.into_iter().filter(|other| delivery(other) == delivery(path));
        files = related.map(UserFile::open).collect::<Result<_>>()?;
        files.retain(is_datanorm);
    }
    let mut export = Export { languages: Vec::from_iter("de".parse()), ..Export::default() };
    for file in &files {
        if let Some(header) = Header::read(&file.start, &file.shown()).transpose()? {
            export.title = export.title.or(Some(header.supplier).filter(|name| !name.is_empty()));
        }
        export.copies.push((format!("sources/{}", file.name()), file.path.clone()));
        export.mapping.push(format!("{} is read as a part of the delivery.", file.name()));
    }
    let source = toml::Table::from_iter([("url".to_owned(), "datanorm:sources".into())]);
    let sources = toml::Table::from_iter([("datanorm".to_owned(), source.into())]);
    Ok(Some(Draft { names: Names::new(&format), format, sources, export, numbers: None }))
}

/// Returns what the names of a delivery's files have in common, as `DATANORM.001` and `DATPREIS.001` do.
fn delivery(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    name.split('.').next().unwrap_or_default().replace("DATPREIS", NAME).replace("DATATEXT", NAME)
}
