//! A picture that the data names by its web address, and the file under images/ that stands for it.

use percent_encoding::percent_decode_str;

use crate::Fingerprint;
use crate::file::is_reserved_name;

/// The folder under images/ that `galley images fetch` fills.
pub const FETCHED_FOLDER: &str = "fetched";
const ENDINGS: [&str; 9] = ["jpg", "jpeg", "png", "gif", "webp", "tif", "tiff", "svg", "pdf"];
/// The most characters that a file's name takes from the host, and from the end of the path.
const NAME_CHARS: usize = 48;

/// An `http` or `https` address, without its fragment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PictureAddress(String);

impl PictureAddress {
    /// Gives None for the name of a file. Shops also write an address without its scheme, as `//HOST/PATH`.
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.trim().split_once("//")?;
        let scheme = if scheme.is_empty() { "https:".to_owned() } else { scheme.to_ascii_lowercase() };
        let rest = rest.split('#').next().filter(|rest| !rest.is_empty())?;
        matches!(scheme.as_str(), "http:" | "https:").then(|| Self(format!("{scheme}//{rest}")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The picture's path under images/, as `fetched/HOST/NAME-DIGEST.ENDING`. It follows from the address alone, and
    /// is valid on every system. Users' folders hold these names, so they must never change.
    pub fn fetched_file(&self) -> String {
        let rest = self.0.split_once("//").map_or("", |(_, rest)| rest);
        let rest = rest.split('?').next().unwrap_or_default();
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let host = plain(authority.rsplit('@').next().unwrap_or_default());
        let name = percent_decode_str(path.rsplit('/').next().unwrap_or_default()).decode_utf8_lossy();
        let name = name.to_ascii_lowercase();
        // Pictures are read by their content, so the ending matters only to other programs.
        let (stem, ending) =
            name.rsplit_once('.').filter(|(_, ending)| ENDINGS.contains(ending)).unwrap_or((&name, "jpg"));
        let digest = Fingerprint::of_bytes(self.0.as_bytes()).0 as u64;
        format!("{FETCHED_FOLDER}/{host}/{}-{digest:016x}.{ending}", plain(stem))
    }
}

/// Keeps the ASCII letters and digits of a text, with hyphens between their runs.
fn plain(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = Vec::from_iter(words).join("-").to_ascii_lowercase();
    name.truncate(NAME_CHARS);
    if name.is_empty() || is_reserved_name(&name) {
        name.push('_');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(address: &str) -> String {
        PictureAddress::parse(address).unwrap().fetched_file()
    }

    #[test]
    fn the_name_of_a_file_is_no_address() {
        for name in ["a.jpg", "http/a.jpg", "a//b.jpg", "ftp://shop.invalid/a.jpg", "https://"] {
            assert_eq!(PictureAddress::parse(name), None, "{name}");
        }
        assert_eq!(file(" //shop.invalid/a.png#top"), file("HTTPS://shop.invalid/a.png"));
    }

    #[test]
    fn each_address_has_a_plain_file_of_its_own() {
        for (address, start, ending) in [
            ("https://me:secret@Shop.invalid:8/a/Red%20Tee.PNG?v=1", "shop-invalid-8/red-tee-", ".png"),
            ("https://shop.invalid/..%2F..%5Cgalley.toml", "shop-invalid/galley-toml-", ".jpg"),
            ("https://con/?id=7", "con_/_-", ".jpg"),
            ("https://../..", "_/_-", ".jpg"),
        ] {
            let file = file(address);
            let digest =
                file.strip_prefix(&format!("fetched/{start}")).and_then(|it| it.strip_suffix(ending));
            assert_eq!(digest.map(str::len), Some(16), "{file}");
        }
        assert_ne!(file("https://shop.invalid/a.png?v=1"), file("https://shop.invalid/a.png?v=2"));
        assert_ne!(file("https://shop.invalid/1/a.png"), file("https://shop.invalid/2/a.png"));
        assert!(file(&format!("https://shop.invalid/{}", "a".repeat(999))).len() < 100);
    }
}
