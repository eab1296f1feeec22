//! The example that feeds make from a raw export.

use crate::support::{Project, shared, succeed};

#[test]
#[ignore = "needs ../shared"]
fn the_raw_files_make_a_catalog_in_six_languages() {
    let project = Project::example("adventureworks");
    succeed(project.command("build --strict --no-pdf").env("ADVENTUREWORKS", shared("data/adventureworks")));
    let english = project.read("out/cycles/master/catalog.en.xml");
    assert_eq!(english.matches("<PriceRef").count(), 197);
    // Base64 of `GIF8`.
    assert!(english.contains("data=\"R0lGOD"));
    for (language, letter) in [("fr", 'é'), ("zh", '车'), ("ar", 'ج'), ("he", 'פ'), ("th", 'ก')] {
        let catalog = project.read(&format!("out/cycles/master/catalog.{language}.xml"));
        assert!(catalog.matches(letter).count() > 20, "{language}");
    }
    assert!(
        project.read("out/cycles/master/prices.usa.xml").contains(r#"sku="BK-M68S-38" amount="2319.99""#)
    );
    project.run("build --strict --no-pdf --offline");
}
