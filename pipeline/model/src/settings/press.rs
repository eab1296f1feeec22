//! `[press]`: what the printer asks for.

use std::fmt;
use std::num::NonZeroU16;

use serde::Deserialize;

use super::{Length, Resolution};
use crate::{EditionName, InvalidValue, PublicationName};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PressSettings {
    /// The ICC profile of the press and its paper.
    pub profile: Option<ProjectFile>,
    /// The name of the printing condition. The default is the profile's own name.
    pub condition: Option<String>,
    pub bleed: Bleed,
    /// The resolution that the printer asks for. Pictures that have much more are reduced to it.
    pub resolution: Resolution,
    pub signature: Signature,
    pub marks: bool,
    /// Whether colored text that differs between editions keeps its color. If not, the editions differ on one plate
    /// only.
    pub keep_colors: bool,
    pub pages: Vec<DesignedPages>,
}

impl Default for PressSettings {
    fn default() -> Self {
        Self {
            profile: None,
            condition: None,
            bleed: Bleed(Length::millimetres(3.0)),
            resolution: Resolution::PRESS,
            signature: Signature(16),
            marks: true,
            keep_colors: true,
            pages: Vec::new(),
        }
    }
}

impl PressSettings {
    /// Every file that these settings name.
    pub fn files(&self) -> impl Iterator<Item = &ProjectFile> {
        self.profile.iter().chain(self.pages.iter().map(|pages| &pages.file))
    }
}

/// `[[press.pages]]`: a designer's PDF, and the pages that it stands for.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DesignedPages {
    pub file: ProjectFile,
    pub part: BookPart,
    /// The page of the part at which the file starts. It stands for the whole part when absent.
    pub page: Option<NonZeroU16>,
    /// The publication that the pages are for. The default is all.
    pub publication: Option<PublicationName>,
    /// The editions that the pages are for. An empty list means all.
    #[serde(default)]
    pub editions: Vec<EditionName>,
}

/// A part of the book before or after the pages that all editions share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BookPart {
    Cover,
    Intro,
    Contents,
    Back,
    BackCover,
}

impl fmt::Display for BookPart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Cover => "cover",
            Self::Intro => "intro",
            Self::Contents => "contents",
            Self::Back => "back",
            Self::BackCover => "back-cover",
        })
    }
}

/// A path from the project's folder that stays within it, so that an approved run can hold a copy.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct ProjectFile(String);

impl ProjectFile {
    /// Returns the path, with forward slashes.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ProjectFile {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        let path = text.trim().replace('\\', "/");
        let steps: Vec<_> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let leaves = path.starts_with('/') || path.get(1..2) == Some(":") || steps.contains(&"..");
        if leaves || steps.is_empty() {
            let expected = "a file within the project's folder, such as `press/NAME` (copy it there)";
            return Err(InvalidValue::new(&text, expected));
        }
        Ok(Self(steps.join("/")))
    }
}

/// How far ink runs beyond the trimmed edge of the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Bleed(pub Length);

impl TryFrom<String> for Bleed {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        let length = text.parse().ok().filter(|length| *length <= Length::millimetres(25.4));
        length.map(Self).ok_or_else(|| InvalidValue::new(&text, "a length such as `3mm`, of up to 1in"))
    }
}

/// The number of pages that one folded sheet makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "i64")]
pub struct Signature(u8);

impl Signature {
    pub fn pages(self) -> usize {
        self.0.into()
    }
}

impl TryFrom<i64> for Signature {
    type Error = InvalidValue;

    fn try_from(pages: i64) -> Result<Self, InvalidValue> {
        match pages {
            2..=128 if pages % 2 == 0 => Ok(Self(pages as u8)),
            _ => Err(InvalidValue::new(&pages.to_string(), "an even number of pages from 2 to 128")),
        }
    }
}
