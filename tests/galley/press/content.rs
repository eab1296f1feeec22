//! Damaged pictures, ended prices and people's changes to the printer's files stop the press.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};

use super::{FOLDER, approve, list, outcome, said};

fn photograph(side: u32) -> Vec<u8> {
    let (mut random, mut file) = (fastrand::Rng::with_seed(3), Cursor::new(Vec::new()));
    let pixels = RgbImage::from_fn(side, side, |_, _| Rgb([(); 3].map(|()| random.u8(..))));
    pixels.write_to(&mut file, ImageFormat::Jpeg).unwrap();
    file.into_inner()
}

fn assert_found_and_refused(damaged: &[u8]) {
    let project = list();
    project.replace("data/items.csv", "photo.png", "photo.jpg");
    project.write("images/photo.jpg", photograph(80));
    let is_found =
        |command| said(&outcome(&project, command)).iter().any(|it| it.contains("proof-image-unusable"));
    assert!(!is_found("build"));
    project.write("images/photo.jpg", damaged);
    assert!(is_found("build"));
    project.run("approve 2");
    let said = said(&outcome(&project, "press"));
    assert!(
        said[0].starts_with("error proof-image-unusable: cannot use images/photo.jpg: it is damaged"),
        "{said:?}"
    );
}

#[test]
fn jpeg_cut_short_is_found_though_its_thumbnail_is_whole() {
    let (photograph, thumbnail) = (photograph(80), photograph(8));
    let length = u16::try_from(thumbnail.len() + 2).unwrap().to_be_bytes();
    assert_found_and_refused(
        &[b"\xFF\xD8\xFF\xEF", &length[..], &thumbnail, &photograph[2..photograph.len() / 2]].concat(),
    );
}

#[test]
fn corrupt_jpeg_is_found_though_it_has_its_end() {
    let mut photograph = photograph(80);
    photograph.drain(photograph.len() / 2..photograph.len() - 200);
    assert_found_and_refused(&photograph);
}

#[test]
fn a_press_file_that_somebody_has_changed_is_not_replaced() {
    let project = list();
    approve(&project);
    project.run("press");
    // The ticket vouches for the files where there is no record of them.
    std::fs::remove_dir_all(project.path("runs/.written")).unwrap();
    project.replace("galley.toml", "bleed = \"9pt\"", "bleed = \"12pt\"");
    project.run("press --current-settings");
    let (file, ticket) = (format!("{FOLDER}/black.north.pdf"), format!("{FOLDER}/ticket.en.json"));
    project.write(&file, "Trapped by the printer");
    let before = project.read(&ticket);
    assert!(said(&outcome(&project, "press"))[0].starts_with("error not-overwritten"));
    assert_eq!([project.read(&file), project.read(&ticket)], ["Trapped by the printer", &before]);
}

#[test]
fn press_expired_prices_have_to_be_confirmed() {
    let project = list();
    let dated = "sku,currency,amount,list,min_quantity,valid_to
T1,EUR,1.00,,10,2020-06-30
T2,EUR,2.00,,10,2020-09-30
T3,EUR,3.00,,10,2020-01-31
T1,CHF,4.00,,10,9999-12-31
T2,CHF,5.00,staff,,2020-06-30
";
    project.write("data/prices.dated.csv", dated);
    project.run("build --date 2020-06-01");
    project.run("approve 1");
    let refusal = "error press-prices-expired: `north` has prices that have ended; \
        the first was that of T1, valid until 2020-06-30";
    assert_eq!(said(&outcome(&project, "press")), [refusal]);
    assert!(project.names("runs/1/press").is_empty());
    assert_eq!(said(&outcome(&project, "press --allow-expired")), [""; 0]);

    project.write("runs/1/run.json", project.read("runs/1/run.json").replace("prices_end", "not_recorded"));
    assert!(said(&outcome(&project, "press"))[0].starts_with("warning press-prices-unchecked"));
}
