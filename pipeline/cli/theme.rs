//! `galley theme`.

use std::io::{self, Write};
use std::path::Path;

use galley_model::Diagnostics;
use serde::Serialize;

use crate::describe::Describe;

#[derive(Serialize)]
pub struct CopiedTheme {
    theme: String,
    file: String,
}

pub fn names() -> [&'static str; 4] {
    galley_style::THEMES.map(|(name, _)| name)
}

pub fn copy(project: &Path, theme: String) -> Result<CopiedTheme, Diagnostics> {
    Ok(CopiedTheme { file: galley_style::copy_theme(project, &theme)?, theme })
}

impl Describe for CopiedTheme {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { theme, file } = self;
        writeln!(
            out,
            "Wrote {file}. It takes the place of Galley's own where [page] has theme = \"{theme}\"."
        )
    }
}
