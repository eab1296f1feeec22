//! Embeds assets/, with the files of assets/styles joined into one stylesheet.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=assets");
    let assets = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("assets");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (mut list, mut styles) = (String::new(), fs::read_to_string(assets.join("styles/base.css"))?);
    for entry in WalkDir::new(&assets).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.strip_prefix(&assets)?.to_string_lossy().replace('\\', "/");
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("css") if name != "styles/base.css" => styles += &fs::read_to_string(&path)?,
            Some("js" | "svg") => writeln!(list, "({name:?}, include_bytes!({path:?})),")?,
            _ => {}
        }
    }
    fs::write(out.join("galley.css"), styles)?;
    writeln!(list, "(\"galley.css\", include_bytes!({:?})),", out.join("galley.css"))?;
    Ok(fs::write(out.join("assets.rs"), format!("&[\n{list}]"))?)
}
