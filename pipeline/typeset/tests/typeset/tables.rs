//! CALS tables across columns and pages.

use crate::book::{Book, SMALL, WIDE, field, lines, row, substance, table};

fn numbered_rows(count: usize) -> String {
    (0..count).map(|it| row(&[&format!("r{it}"), "x"])).collect()
}

#[test]
fn a_table_may_start_at_any_line_and_has_its_head_in_every_column() {
    for filler in 0..21 {
        let printed =
            Book::new(SMALL, &substance("Alpha", &(lines("a", filler) + &table(2, &numbered_rows(35)))))
                .print();
        printed.assert_in_columns();
        let mut columns: Vec<_> = (0..35).map(|it| printed.column(printed.one(&format!("r{it}")))).collect();
        assert!(columns.is_sorted());
        columns.dedup();
        let columns_of = |text| {
            let mut all: Vec<_> = printed.all(text).into_iter().map(|word| printed.column(word)).collect();
            all.sort_unstable();
            all
        };
        assert_eq!(columns_of("Head0"), columns, "{filler}");
        assert!(columns_of("(continued)").ends_with(&columns[1..]), "{filler}");
    }
}

#[test]
fn a_span_has_its_value_in_every_column_that_it_reaches() {
    for (filler, count) in [(13, 5), (14, 5), (15, 5), (16, 5), (0, 70)] {
        let first =
            format!("<row><entry>r0</entry><entry morerows='{}'>Same<br/>value</entry></row>", count - 1);
        let rows = (1..count).fold(first, |rows, it| rows + &row(&[&format!("r{it}")]));
        let content = substance("Alpha", &(lines("a", filler) + &table(2, &rows)))
            + &substance("Beta", &lines("b", 40));
        let printed = Book::new(SMALL, &content).print();
        printed.assert_in_columns();
        let mut columns: Vec<_> =
            (0..count).map(|it| printed.column(printed.one(&format!("r{it}")))).collect();
        columns.dedup();
        let mut values: Vec<_> = printed.all("value").into_iter().map(|word| printed.column(word)).collect();
        values.sort_unstable();
        assert_eq!(values, columns, "{filler}");
    }
}

#[test]
fn a_row_taller_than_a_page_is_cut_between_its_lines() {
    let tall = |stem: &str, count| (0..count).map(|it| format!("{stem}{it}<br/>")).collect::<String>();
    let rows =
        format!("<row><entry>{}</entry><entry morerows='1'>{}</entry></row>", tall("a", 60), tall("b", 130));
    let printed = Book::new(SMALL, &table(2, &(rows + &row(&["last"])))).print();
    printed.assert_in_columns();
    for (stem, count) in [("a", 60), ("b", 130)] {
        let places = (0..count)
            .map(|it| printed.one(&format!("{stem}{it}")))
            .map(|word| (printed.column(word), word.middle));
        assert!(places.is_sorted());
    }
    assert!(printed.column(printed.one("last")) >= printed.column(printed.one("a59")));
}

#[test]
fn spans_lie_in_their_columns() {
    let rows = "<row><entry morerows='1'>down</entry><entry>b</entry><entry>c</entry></row>\
                <row><entry namest='c1' nameend='c2'>across</entry></row><row><entry colname='c2'>skip</entry></row>";
    let printed = Book::new(WIDE, &table(3, rows)).print();
    for (cell, head) in [("down", "Head0"), ("across", "Head1"), ("skip", "Head2")] {
        assert!((printed.one(cell).left - printed.one(head).left).abs() < 0.5, "{cell}");
    }
}

#[test]
fn a_note_stays_under_its_row_and_a_subhead_above_its_rows() {
    let full = |attributes: &str, text: String| {
        format!("<row {attributes}><entry namest='c0' nameend='c1'>{text}</entry></row>")
    };
    let product = |it| {
        full("role='subhead'", format!("s{it}"))
            + &row(&[&format!("r{it}"), "x"])
            + &full("of='P'", format!("n{it}"))
    };
    let printed = Book::new(SMALL, &table(2, &(0..20).map(product).collect::<String>())).print();
    for it in 0..20 {
        let [subhead, row, note] =
            ["s", "r", "n"].map(|stem| printed.column(printed.one(&format!("{stem}{it}"))));
        assert_eq!((subhead, note), (row, row));
    }
}

#[test]
fn numbers_line_up_on_their_decimal_separator() {
    let rows = ["1,5", "1.234,5", "77", "0,125"].map(|number| row(&[number, "x"])).concat();
    let printed = Book::new(WIDE, &table(2, &rows).replace("'c0'", "'c0' align='char' char=','")).print();
    let digit = (printed.one("77").right - printed.one("77").left) / 2.0;
    let near = |a: f64, b: f64| assert!((a - b).abs() < 0.05, "{a} is not {b}");
    near(printed.one("1,5").right, printed.one("1.234,5").right);
    near(printed.one("1,5").left, printed.one("0,125").left);
    near(printed.one("1,5").left + digit, printed.one("77").right);
}

#[test]
fn columns_have_the_widths_that_are_asked_for() {
    let table = table(3, &row(&["a", "b", "c"]));
    let table = table.replace("'c0'", "'c0' colwidth='50pt'").replace("'c1'", "'c1' colwidth='2*'");
    let printed = Book::new(WIDE, &table).print();
    let [a, b, c] = ["a", "b", "c"].map(|it| printed.one(it).left);
    assert_eq!([(b - a).round(), (c - b).round()], [50.0, 120.0]);
}

#[test]
fn a_table_too_wide_for_a_column_takes_its_listing_across_the_page() {
    let cells: Vec<_> = (0..9).map(|it| format!("CELL{it}000")).collect();
    let wide = table(9, &row(&cells.iter().map(String::as_str).collect::<Vec<_>>()));
    let content = substance("Before", &lines("a", 30)) + &substance("Wide", &wide) + &substance("After", "");
    let book = Book::new(WIDE, &content);
    let printed = book.print();
    printed.assert_clean();
    assert_eq!(
        [printed.column(printed.one("Wide")), printed.column(printed.one("CELL8000"))],
        [(1, 0), (1, 1)]
    );
    assert!(
        printed.one("a29").middle < printed.one("Wide").middle
            && printed.one("CELL0000").middle < printed.one("After").middle
    );
}

#[test]
fn a_table_of_several_stretches_has_each_row_once() {
    let rows: String =
        (0..4500).map(|it| format!("<row id='r{it}' item='P{it}'><entry>r{it}</entry></row>")).collect();
    let book = Book::new(&WIDE.replace("380pt", "900pt"), &substance("Alpha", &table(1, &rows)));
    let (printed, lookup) = (book.print(), book.lookup());
    let rows: Vec<_> = printed.words.iter().filter(|word| word.text.starts_with('r')).collect();
    assert_eq!((rows.len(), lookup.len()), (4500, 4501));
    assert!(rows.iter().all(|row| lookup[&row.text] == row.page));
    let lines = printed.lines();
    assert_eq!(lines.iter().filter(|line| *line == "Alpha").count(), 1);
    assert_eq!(
        lines.iter().filter(|line| *line == "Alpha (continued)").count() + 2,
        2 * printed.pages.len() + 1
    );
}

#[test]
fn html_table_cells_stay_under_their_titles_in_a_field_a_cell_and_a_note() {
    let inner =
        table(3, &row(&["M10", "", "500"])).replace("<table", "<table role='text'").replace("Head", "T");
    let note = format!("<row of='P'><entry namest='c0' nameend='c1'>{}</entry></row>", field(&inner));
    for content in [field(&inner), table(2, &row(&["P", &inner])), table(2, &(row(&["P", "x"]) + &note))] {
        let printed = Book::new(WIDE, &substance("S", &content)).print();
        printed.assert_in_columns();
        for (title, value) in [("T0", "M10"), ("T2", "500")] {
            assert!((printed.one(title).left - printed.one(value).left).abs() < 0.5, "{content}");
        }
    }
}

#[test]
fn a_named_span_covers_its_columns() {
    let table = table(3, "<row><entry spanname='two'>a</entry><entry>b</entry></row>");
    let table = table.replace("<thead>", "<spanspec spanname='two' namest='c0' nameend='c1'/><thead>");
    let printed = Book::new(WIDE, &table).print();
    assert!((printed.one("Head2").left - printed.one("b").left).abs() < 0.5);
}

#[test]
fn a_narrow_column_grows_to_keep_a_number_whole() {
    let table = table(2, &row(&["1250.75 kg", "b"])).replace("'c0'", "'c0' colwidth='17pt'");
    let printed = Book::new(WIDE, &table).print();
    assert!(printed.one("1250.75").right < printed.one("b").left);
}
