//! A project in a temporary folder, and the outside tools that read its proofs.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::process::Command;

use galley_model::{Diagnostics, Language};
use galley_pdf::{EditionFiles, Job, ProofSummary};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use serde_json::Value;
use tempfile::TempDir;

/// A page of two columns with 20 lines each, and no front matter.
pub const SMALL: &str = "size = '300pt x 280pt'\nmargin = '40pt'\ntitle_page = false\ncontents = false\n";

pub struct Book {
    _folder: TempDir,
    pub job: Job,
}

impl Book {
    /// One English edition without prices, which has the built-in font alone.
    pub fn new(page: &str, content: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        fs::create_dir(path(galley_frame::font::SYSTEM_FONTS)).unwrap();
        let job = Job {
            project: folder.path().into(),
            page: toml::from_str(page).unwrap(),
            catalog: path("catalog.xml"),
            tabs: None,
            editions: vec![EditionFiles { pdf: Some(path("proof.pdf")), ..EditionFiles::default() }],
            indexes: Vec::new(),
            pages: Some(path("pages.xml")),
            side_files: Some(folder.path().into()),
            language: Language::ENGLISH,
            cache: None,
            pictures: None,
            force: false,
            part: None,
        };
        let book = Self { _folder: folder, job };
        book.write("catalog.xml", format!("<Catalog publication='test'>{content}</Catalog>"));
        book
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.job.project.join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes)).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Gives the edition a price file with the one SKU `A`.
    pub fn set_price(&mut self, text: &str) {
        let prices = format!("<Prices><Price sku='A'>{text}</Price></Prices>");
        self.job.editions[0].prices = Some(self.write("prices.xml", prices));
    }

    pub fn try_proof(&self) -> Result<ProofSummary, Diagnostics> {
        galley_pdf::make_proofs(&self.job, &|share| assert!((0.0..=1.0).contains(&share)))
    }

    pub fn proof(&self) -> ProofSummary {
        self.try_proof().unwrap_or_else(|problems| panic!("{problems}"))
    }

    /// Makes the proof, which must come without a warning and pass qpdf's check.
    pub fn checked_proof(&self) {
        let warnings = self.proof().warnings;
        assert!(warnings.is_empty(), "{warnings}");
        self.tool("qpdf", &["--check"]);
    }

    /// What a program prints about the proof. It must have nothing to complain of.
    pub fn tool_bytes(&self, program: &str, options: &[&str]) -> Vec<u8> {
        let mut command = Command::new(program);
        command.args(options).arg(self.path("proof.pdf")).args((program == "pdftotext").then_some("-"));
        let output = command.output().unwrap();
        let complaints = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && complaints.is_empty(), "{program}: {complaints}");
        output.stdout
    }

    pub fn tool(&self, program: &str, options: &[&str]) -> String {
        String::from_utf8(self.tool_bytes(program, options)).unwrap()
    }

    /// One part of qpdf's description of the proof.
    pub fn json(&self, key: &str) -> Value {
        let json = self.tool("qpdf", &["--json=2", &format!("--json-key={key}")]);
        serde_json::from_str::<Value>(&json).unwrap()[key].take()
    }
}

/// An element whose id, item and name are all `name`.
pub fn named(element: &str, name: &str, content: &str) -> String {
    format!("<{element} id='{name}' item='{name}'><Name>{name}</Name>{content}</{element}>")
}

/// A picture that is red on the left and blue on the right.
pub fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let pixels =
        RgbImage::from_fn(
            width,
            height,
            |x, _| if x < width / 2 { Rgb([200, 30, 30]) } else { Rgb([30, 30, 200]) },
        );
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(pixels).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
