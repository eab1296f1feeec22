//! A scanner's reading of the codes in the proof and in the press file.

use std::process::Command;

use super::{FOLDER, approve, list};
use crate::support::{Project, succeed};

/// Each value, with the name that zbar has for its kind of code.
const CODES: [(&str, &str); 8] = [
    ("EAN-13", "4006381333931"),
    ("EAN-13", "9780201379624"),
    ("EAN-8", "96385074"),
    ("UPC-A", "036000291452"),
    ("CODE-128", "AB-123456x"),
    ("CODE-128", "Saw 7/b"),
    ("QR-Code", "https://example.com/saws?size=7"),
    ("QR-Code", "https://example.com/größen/工具"),
];

fn scan(project: &Project, pdf: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        Command::new("pdftoppm")
            .args(["-r", "300", "-gray"])
            .arg(project.path(pdf))
            .arg(folder.path().join("p")),
    );
    let pages = folder.path().read_dir().unwrap().map(|page| page.unwrap().path());
    let mut zbar = Command::new("zbarimg");
    let output = zbar.args(["--quiet", "--nodbus", "-Supca.enable"]).args(pages).output().unwrap();
    let mut read = Vec::from_iter(String::from_utf8(output.stdout).unwrap().lines().map(String::from));
    read.sort();
    read
}

#[test]
#[ignore = "needs pdftoppm, and zbarimg from Debian's zbar-tools"]
fn zbar_reads_every_code_on_a_dark_ground() {
    let project = list();
    let mut facts = "item,type,value\n".to_owned();
    for (number, (kind, value)) in (1..).zip(CODES) {
        facts += &format!("T{number},{},{value}\n", if kind == "QR-Code" { "address" } else { "code" });
    }
    project.write("data/facts.csv", facts);
    project.write("transforms.toml", "bars.text = '{code|barcode}'\nsquare.text = 'Scan {address|qr}'\n");
    project.replace("galley.toml", "root = \"list\"", "root = \"list\"\nfields = [\"bars\", \"square\"]");
    project.write(
        "styles/page.toml",
        "element.Field = { background = 'accent', color = 'white', size = '70%' }",
    );
    approve(&project);
    project.run("press");

    let mut expected = CODES.map(|(kind, value)| format!("{kind}:{value}"));
    expected.sort();
    assert_eq!(scan(&project, "out/list/master/proof.north.pdf"), expected);
    assert_eq!(scan(&project, &format!("{FOLDER}/press.north.pdf")), expected);
}
