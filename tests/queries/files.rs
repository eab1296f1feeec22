use std::io::{Cursor, Write};

use galley_query::write::{Format, write};

use crate::support::{Project, ask};

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let forms = [
        ("csv", "sku,price\n0017,1234.50\n18,\n"),
        ("csv", "\u{feff}Price list\r\n\r\nsku;price\r\n0017;1.234,50\r\n;\r\nsku;price\r\n18;\r\n"),
        ("tsv", "sku \tprice\r0017\t\"1,234.50\"\r18"),
        ("json", r#"{"count": 2, "data": {"items": [{"sku": "0017", "price": 1234.50}, {"sku": 18}]}}"#),
        ("jsonl", "{\"sku\": \"0017\", \"price\": \"1234.50\"}\n{\"price\": null, \"sku\": \"18\"}\n"),
        ("xml", "<a xmlns='urn:a'><b><c sku='0017'><price> 1234.50 </price></c><c sku='18'/></b></a>"),
    ];
    for (ending, content) in forms {
        let project = Project::new("");
        project.write(&format!("t.{ending}"), content);
        assert_eq!(project.rows("SELECT * FROM files.t"), ["0017|1234.50", "18|NULL"], "{content}");
    }
}

#[test]
fn a_file_that_could_be_misread_is_refused() {
    let faults = [
        ("csv", "sku,price\nA,1.50\nB,2,40\n", "extra-cells"),
        ("csv", "sku;price\nA;1.800\n", "ambiguous-number"),
        ("csv", "sku,price\nA,#N/A\n", "formula-error"),
        ("csv", "sku,price\n\"A,1\nB,2\n", "unclosed-quote"),
        ("csv", "A,1.50\nB,2.40\n", "invalid-table"),
        ("csv", "", "invalid-table"),
        ("json", r#"[{"price": 1, "price": 2}]"#, "invalid-table"),
        ("json", r#"{"a": [{"n": 1}], "b": [{"n": 2}]}"#, "invalid-table"),
        ("xml", "<a><head/><b n='1'/></a>", "invalid-table"),
        ("xlsx", "sku", "invalid-workbook"),
    ];
    for (ending, content, code) in faults {
        let project = Project::new("");
        project.write(&format!("t.{ending}"), content);
        assert_eq!(project.problem("SELECT * FROM files.t").code, code, "{content}");
    }
}

#[test]
fn an_open_document_sheet_keeps_what_its_formats_mean() {
    let content = r#"<o:document-content xmlns:o="urn:o" xmlns:t="urn:t" xmlns:x="urn:x"><o:body><o:spreadsheet>
        <t:table t:name="Notes"><t:table-row><t:table-cell><x:p>sku</x:p></t:table-cell>
        <t:table-cell><x:p>price</x:p></t:table-cell><t:table-cell><x:p>day</x:p></t:table-cell></t:table-row>
        <t:table-row t:number-rows-repeated="2"><t:table-cell o:value-type="float" o:value="17"><x:p>0017</x:p></t:table-cell>
        <t:table-cell o:value-type="currency" o:value="1.805"><x:p>1,81 €</x:p></t:table-cell>
        <t:table-cell o:value-type="date" o:date-value="2027-01-31"><x:p>31.01.27</x:p></t:table-cell></t:table-row>
        <t:table-row t:number-rows-repeated="1048570"><t:table-cell t:number-columns-repeated="1024"/></t:table-row>
        </t:table></o:spreadsheet></o:body></o:document-content>"#;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("content.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(content.as_bytes()).unwrap();
    let project = Project::new("");
    project.write("book.ods", archive.finish().unwrap().into_inner());
    assert_eq!(project.rows("SELECT * FROM files.notes"), ["0017|1.805|2027-01-31"; 2]);
}

#[test]
fn a_written_workbook_reads_back_with_its_text_as_text() {
    let (project, mut bytes) = (Project::new(""), Vec::new());
    project.write("t.csv", "sku,price,note\n0017,2.45,=1+1\n");
    write(&mut ask(&mut project.session(), "SELECT * FROM files.t").unwrap(), Format::Xlsx, &mut bytes)
        .unwrap();
    project.write("result.xlsx", bytes);
    assert_eq!(project.rows("SELECT * FROM files.result"), ["0017|2.45|=1+1"]);
}

#[test]
fn a_workbook_does_not_hold_the_time_at_which_it_was_written() {
    let bytes = galley_query::write::new_workbook().save_to_buffer().unwrap();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    let properties = std::io::read_to_string(archive.by_name("docProps/core.xml").unwrap()).unwrap();
    assert_eq!(properties.matches(">1980-01-01T00:00:00Z<").count(), 2, "{properties}");
}

#[test]
fn a_sheet_that_is_no_table_fails_the_survey_only_if_the_settings_name_it() {
    for (settings, is_error) in [("", false), ("sources.book.tables.Notes.text = []", true)] {
        let project = Project::new(&format!("sources.book.path = 'book.xlsx'\n{settings}"));
        let mut book = rust_xlsxwriter::Workbook::new();
        book.add_worksheet().set_name("Prices").unwrap().write_column(0, 0, ["sku", "A1"]).unwrap();
        book.add_worksheet().set_name("Notes").unwrap().write_row(0, 0, [12.5, 7.25]).unwrap();
        book.save(project.path("book.xlsx")).unwrap();
        let mut problems = galley_model::Diagnostics::default();
        let survey = project.session().survey_of("book", &mut problems).unwrap();
        assert_eq!(Vec::from_iter(survey.tables.iter().map(|table| table.name.as_str())), ["Prices"]);
        assert_eq!((problems.len(), problems.has_errors()), (1, is_error), "{problems}");
        assert_eq!(project.problem("SELECT * FROM book.Notes").code, "invalid-table");
    }
}
