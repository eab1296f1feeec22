//! Lists the files of formats/ and common/, so that they are compiled in and a new format needs no change to the code.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let (root, mut list) = (env::var("CARGO_MANIFEST_DIR")?, String::new());
    for folder in ["common", "formats"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(Path::new(&root).join(folder)).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "sql" || extension == "toml") {
                let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
                list.push_str(&format!("({name:?}, include_str!({:?})),\n", path.to_string_lossy()));
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[{list}]"))?)
}
