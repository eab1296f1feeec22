//! The files as poppler, qpdf, Ghostscript and Little CMS see them.

use std::fs;
use std::process::Command;

use lopdf::dictionary;

use super::designs::{corners, design, place};
use super::{FOLDER, add_settings, approve, list, outcome, said};
use crate::support::Project;

const PROFILE: &str = "/usr/share/color/icc/ghostscript/default_cmyk.icc";
const NEAR: u8 = 8;

/// What a program prints in the project's folder. It must have nothing to complain of.
fn tool(project: &Project, line: &str) -> Vec<u8> {
    let output = Command::new("sh").args(["-c", line]).current_dir(project.path("")).output().unwrap();
    // A blank page is no fault.
    let complaints = String::from_utf8_lossy(&output.stderr).replace("no word list\n", "");
    assert!(output.status.success() && complaints.is_empty(), "{line}: {complaints}");
    output.stdout
}

fn text(project: &Project, line: &str) -> String {
    String::from_utf8(tool(project, line)).unwrap()
}

/// A page's four inks, at one pixel to the point.
struct Plates {
    width: usize,
    pixels: Vec<[u8; 4]>,
}

fn plates(project: &Project, file: &str) -> Vec<Plates> {
    let all = tool(project, &format!("gs -q -o - -sDEVICE=pamcmyk32 -r72 {file}"));
    let (mut rest, mut pages) = (&all[..], Vec::new());
    while let Some(end) = rest.windows(7).position(|it| it == b"ENDHDR\n") {
        let head: Vec<_> = std::str::from_utf8(&rest[..end]).unwrap().split_whitespace().collect();
        let [width, height] = [head[2], head[4]].map(|it| it.parse::<usize>().unwrap());
        let (pixels, after) = rest[end + 7..].split_at(4 * width * height);
        pages.push(Plates { width, pixels: pixels.as_chunks().0.into() });
        rest = after;
    }
    pages
}

impl Plates {
    /// Returns the four inks at a position, which is in points from the top left corner of the list's trim.
    fn at(&self, x: isize, y: isize) -> [u8; 4] {
        self.pixels[(y + 29) as usize * self.width + (x + 29) as usize]
    }

    fn has(&self, percents: [u8; 4]) -> bool {
        let inks = percents.map(|percent| (u32::from(percent) * 255 / 100) as u8);
        self.pixels.iter().any(|pixel| pixel.iter().zip(inks).all(|(a, b)| a.abs_diff(b) <= NEAR))
    }
}

/// Each page's words, with their places from the corner of a trim that lies `border` within the page.
fn words(project: &Project, file: &str, border: f64) -> Vec<Vec<(String, f64, f64)>> {
    let word = |line: &str| {
        let word = line.strip_suffix("</word>")?.split_once('>')?.1.to_owned();
        let [x, y] = [1, 3].map(|at| line.split('"').nth(at).unwrap().parse::<f64>().unwrap() - border);
        Some((word, x, y))
    };
    let all = text(project, &format!("pdftotext -bbox {file} -"));
    all.split("<page ").skip(1).map(|page| page.lines().filter_map(word).collect()).collect()
}

#[test]
#[ignore = "needs poppler, qpdf and Ghostscript"]
fn the_common_file_overlaid_with_a_black_file_renders_as_the_press_file() {
    let project = Project::example("handbook");
    project.write("press.icc", fs::read(PROFILE).unwrap());
    add_settings(&project, "[press]\nprofile = 'press.icc'\nsignature = 4\nkeep_colors = false");
    // Switzerland has a back page of its own besides, with a heading in color.
    project.replace(
        "galley.toml",
        "[\"ordering\", \"customs\"]",
        "[\"ordering\", \"customs\", \"introduction\"]",
    );
    project.run("build --edition germany --edition switzerland");
    project.run("approve 1");
    project.run("press");

    let file = |name: &str| format!("runs/1/press/handbook/europe/{name}.pdf");
    // qpdf cuts an overlay at the trim.
    let render = |file: &str| tool(&project, &format!("pdftoppm -r 72 -x 30 -y 30 -W 592 -H 838 {file}"));
    let (common, common_plates) = (file("common.de"), plates(&project, &file("common.de")));
    let mut renders = vec![render(&common)];
    for edition in ["germany", "switzerland"] {
        let [whole, black] = ["press", "black"].map(|kind| file(&format!("{kind}.{edition}")));
        for file in [&common, &whole, &black] {
            tool(&project, &format!("qpdf --check {file}"));
            assert!(text(&project, &format!("pdfinfo {file}")).contains("PDF subtype:    PDF/X-4"));
            assert!(
                text(&project, &format!("pdffonts {file}"))
                    .lines()
                    .skip(2)
                    .all(|it| it.contains("yes yes yes"))
            );
        }
        tool(&project, &format!("qpdf {common} --overlay {black} -- overlaid.pdf"));
        let expected = render(&whole);
        assert!(render("overlaid.pdf") == expected, "{edition}");
        assert!(!renders.contains(&expected));
        renders.push(expected);

        let (whole_plates, black_plates) = (plates(&project, &whole), plates(&project, &black));
        assert_eq!([&common_plates, &whole_plates, &black_plates].map(Vec::len), [20; 3]);
        for (page, ((common, black), whole)) in
            common_plates.iter().zip(&black_plates).zip(&whole_plates).enumerate()
        {
            for ((common, black), whole) in common.pixels.iter().zip(&black.pixels).zip(&whole.pixels) {
                let overlaid =
                    [common[0], common[1], common[2], if black[3] > 0 { black[3] } else { common[3] }];
                assert!(matches!(black, [0, 0, 0, _]) && overlaid == *whole, "{edition}, page {}", page + 1);
            }
        }

        let proof = words(&project, &format!("out/handbook/europe/proof.{edition}.pdf"), 0.0);
        for (approved, pressed) in proof.iter().zip(words(&project, &whole, 28.33)) {
            assert_eq!(approved.len(), pressed.len());
            for (word, x, y) in approved {
                let is_same =
                    |it: &(String, f64, f64)| (it.1 - x).abs() + (it.2 - y).abs() < 0.1 && it.0 == *word;
                assert!(pressed.iter().any(is_same), "`{word}` has moved");
            }
        }
    }
}

#[test]
#[ignore = "needs Ghostscript and Little CMS"]
fn the_plates_have_the_right_inks_in_the_right_places() {
    let project = list();
    project.write("press/tiny.icc", fs::read(PROFILE).unwrap());
    project.write("styles/page.toml", "[element.ProductListing]\nbackground = 'cmyk(30 0 0 0)'");
    let jpeg = "gs -q -o images/inks.jpg -sDEVICE=jpegcmyk -g80x80 -c '.1 .6 .8 .2 setcmykcolor clippath fill showpage'";
    tool(&project, jpeg);
    project.replace("data/items.csv", "photo.png", "inks.jpg");
    // It lies on its side, and its magenta corner is at the top left once it is turned.
    let turned = dictionary! { "MediaBox" => corners([0, 0, 418, 318]), "Rotate" => 90 };
    place(&project, "last", design(&["0 1 0 0 k 0 0 59 29 re f"], &turned), "part = 'back-cover'");
    approve(&project);
    project.run("press");

    let pages = plates(&project, &format!("{FOLDER}/press.north.pdf"));
    let (cover, body, last) = (&pages[0], &pages[2], &pages[7]);
    let accent =
        text(&project, &format!("echo 23 70 110 | transicc -n -t0 -i '*sRGB' -o {PROFILE} 2>/dev/null"));
    for (ink, expected) in cover.at(5, 5).into_iter().zip(accent.split_whitespace()) {
        assert!((f64::from(ink) / 2.55 - expected.parse::<f64>().unwrap()).abs() < 3.0, "{ink} for {accent}");
    }
    assert_eq!([cover.at(-8, -8), cover.at(307, 5), body.at(307, 60)], [cover.at(5, 5); 3], "the bleed");
    assert_eq!([cover.at(-11, 5), cover.at(5, -11), body.at(310, 60)], [[0; 4]; 3], "beyond the bleed");
    assert!((-2..2).any(|y| cover.at(-20, y) == [255; 4]), "a crop mark");
    assert!(body.has([30, 0, 0, 100]) && body.has([0, 0, 0, 80]), "black overprints, and gray does not");
    assert!(body.has([10, 60, 80, 20]), "the JPEG");
    assert_eq!([last.at(-8, -8), last.at(18, 48)], [[0, 255, 0, 0]; 2]);
    assert_eq!([last.at(22, 48), last.at(18, 52)], [[0; 4]; 2]);
}

#[test]
#[ignore = "needs qpdf, Ghostscript and the DejaVu fonts"]
fn fonts_are_those_that_were_approved_and_that_the_designer_embedded() {
    let project = list();
    project.replace("galley.toml", "columns = 1", "columns = 1\nfont = 'DejaVu Serif'");
    let drawing = "/Times-Roman 40 selectfont 0 1 1 0 setcmykcolor 50 200 moveto (Designed) show showpage";
    let device = "-sDEVICE=pdfwrite -dPDFSETTINGS=/prepress -sColorConversionStrategy=CMYK -r72 -g318x418";
    tool(&project, &format!("gs -q -o made.pdf {device} -c '{drawing}'"));
    place(&project, "cover", fs::read(project.path("made.pdf")).unwrap(), "part = 'cover'");
    approve(&project);
    assert_eq!(said(&outcome(&project, "press")), [""; 0]);
    let whole = format!("{FOLDER}/press.north.pdf");
    tool(&project, &format!("qpdf --check {whole}"));
    assert_eq!(words(&project, &whole, 0.0)[0][0].0, "Designed");
    assert!(text(&project, &format!("pdffonts {whole}")).contains("DejaVuSerif"));

    for password in ["''", "secret"] {
        tool(&project, &format!("qpdf --encrypt {password} owner 256 -- made.pdf press/cover.pdf"));
        let said = said(&outcome(&project, "check --no-pdf"));
        assert_eq!(said, ["error press-pdf-encrypted: the file is encrypted"]);
    }
    // A font that turns up after the approval changes nothing.
    let before = fs::read(project.path(&whole)).unwrap();
    let bold = fs::read("/usr/share/fonts/truetype/dejavu/DejaVuSerif-Bold.ttf").unwrap();
    project.write("runs/1/project/fonts/bold.ttf", bold);
    project.run("press");
    assert!(fs::read(project.path(&whole)).unwrap() == before);
}
