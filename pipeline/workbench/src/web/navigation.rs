//! The links of the top bar, and of the bar beneath it.

use super::Call;

/// Each section with the path and name of its pages. A page has a link once its route exists and the user may open it.
const SECTIONS: &[(&str, &[(&str, &str)])] = &[
    (
        "Content",
        &[
            ("/content", "Items"),
            ("/content/grid", "Grid"),
            ("/content/phrases", "Phrases"),
            ("/translations", "Translations"),
        ],
    ),
    ("Outline", &[("/outline", "Outline")]),
    ("Suppression", &[("/suppression", "Suppression")]),
    ("Design", &[("/design", "Design"), ("/transforms", "Transforms")]),
    ("Data", &[("/data", "Data")]),
    ("Changes", &[("/changes", "Changes")]),
    ("Runs", &[("/runs", "Runs"), ("/exports", "Exports")]),
    (
        "Explore",
        &[
            ("/explore", "Find"),
            ("/explore/reports", "Reports"),
            ("/explore/sql", "SQL"),
            ("/explore/wrappers", "Wrappers"),
        ],
    ),
    ("Admin", &[("/admin", "Admin")]),
];

#[derive(Default)]
pub struct Navigation {
    pub sections: Vec<Link>,
    /// The pages of the current section, if it has several.
    pub pages: Vec<Link>,
}

pub struct Link {
    pub path: &'static str,
    pub name: &'static str,
    pub is_current: bool,
}

impl Navigation {
    pub fn of(call: &Call) -> Self {
        let is_open = |path: &str| call.routes.iter().any(|route| route.path == path && call.can(route.role));
        let (current, mut navigation) = (current_page(&call.path), Self::default());
        for &(name, pages) in SECTIONS {
            let link = |&(path, name)| Link { path, name, is_current: Some(path) == current };
            let pages: Vec<_> = pages.iter().filter(|(path, _)| is_open(path)).map(link).collect();
            let is_current = pages.iter().any(|page| page.is_current);
            navigation.sections.extend(pages.first().map(|first| Link {
                path: first.path,
                name,
                is_current,
            }));
            if is_current && pages.len() > 1 {
                navigation.pages = pages;
            }
        }
        navigation
    }
}

/// Finds the listed page that a path is, or else the nearest one above it.
fn current_page(path: &str) -> Option<&'static str> {
    let is_under =
        |page: &&str| path.strip_prefix(*page).is_some_and(|it| it.is_empty() || it.starts_with('/'));
    SECTIONS
        .iter()
        .flat_map(|(_, pages)| *pages)
        .map(|page| page.0)
        .filter(is_under)
        .max_by_key(|it| it.len())
}
