//! What is hidden in a workbook that feeds read.

use rust_xlsxwriter::{Workbook, Worksheet};

use crate::support::Project;

fn project(rows: &[[&str; 2]], hide: impl Fn(&mut Worksheet)) -> Project {
    let (project, mut book) = (Project::empty(), Workbook::new());
    hide(book.add_worksheet().write_row_matrix(0, 0, rows.iter().copied()).unwrap());
    project.write("sheets/list.xlsx", book.save_to_buffer().unwrap());
    project.write("galley.toml", "format = 1\nsources.sheets.path = 'sheets'");
    project
}

#[test]
fn a_column_stays_hidden_through_a_union() {
    let project =
        project(&[["id", "batch"], ["saw", "B-77"]], |sheet| _ = sheet.set_column_hidden(1).unwrap());
    project.write("feeds/items.sql", "SELECT * FROM sheets.list UNION ALL SELECT 'axe', NULL");
    project.run("build --no-pdf");
    let catalog = project.read("out/catalog/master/catalog.en.xml");
    assert!(catalog.contains("saw") && !catalog.contains("B-77"), "{catalog}");
}

#[test]
fn a_hidden_restriction_is_not_lost() {
    let project = project(&[["item", "country"], ["saw", "FR"], ["saw", "DE"]], |sheet| {
        _ = sheet.set_row_hidden(2).unwrap()
    });
    project.write("data/items.csv", "id\nsaw");
    project.write("feeds/restrictions.sql", "SELECT * FROM sheets.list");
    let errors = String::from_utf8(project.command("load").output().unwrap().stderr).unwrap();
    assert!(errors.contains("error[held-back]: the row is hidden"), "{errors}");
}
