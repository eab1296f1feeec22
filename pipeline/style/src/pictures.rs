//! Lists the pictures that the page style prints, which no catalog names.

use std::path::Path;

use galley_model::Text;
use galley_model::settings::PageSettings;

use super::Rules;

/// The files under images/ of the logo and of the page templates' pictures. A style with errors has none.
pub fn style_pictures(project: &Path, page: &PageSettings) -> Vec<Text> {
    let Ok(rules) = Rules::read(project, page) else { return Vec::new() };
    rules.pages.iter().filter_map(|page| page.picture.clone()).chain(rules.logo.clone()).collect()
}
