//! What is left of markup where only characters can go.

use galley_transforms::from_html;

#[test]
fn html_table_cells_can_be_counted_in_plain_text() {
    let table = from_html(
        "<table><caption>Bolts</caption><tr><th>Bolt<th>Torque<th>Pack<tr><td rowspan=2>M8<td>25<td>100\
        <tr><td><td>500<tr><td colspan=3>Steel<tr><td>M10<td colspan=2>ask</table>",
    );
    assert_eq!(
        table.plain_lines(),
        "Bolts\nBolt | Torque | Pack\nM8 | 25 | 100\nM8 | | 500\nSteel\nM10 | ask | ask"
    );
    assert_eq!(
        table.plain(),
        "Bolts Bolt | Torque | Pack; M8 | 25 | 100; M8 | | 500; Steel; M10 | ask | ask"
    );
}

#[test]
fn lists_keep_their_markers() {
    let list = from_html("Steps<ol start=3 type=a><li>one<ul><li>inner</ul><li>two</ol>");
    assert_eq!(list.plain_lines(), "Steps\nc. one\n  • inner\nd. two");
    assert_eq!(list.plain(), "Steps c. one inner d. two");
}

#[test]
fn raised_digits_do_not_join_the_number_before_them() {
    let text = from_html(
        "10<sup>-3</sup> m<sup>2</sup> 2<sup>1.5</sup> H<sub>2</sub>O <sup>13</sup>C 1<sup>st</sup>",
    );
    assert_eq!(text.plain(), "10⁻³ m² 2^(1.5) H2O 13C 1st");
}

#[test]
fn a_value_without_tags_for_its_lines_keeps_those_that_were_typed() {
    assert_eq!(from_html("<b>Sizes</b>\n5\n<ul>\n<li>a\nb</ul>\nc").plain_lines(), "Sizes\n5\n• a b\nc");
    assert_eq!(from_html("small < 5 mm\nlarge &gt; 5 mm").plain_lines(), "small < 5 mm\nlarge > 5 mm");
    assert_eq!(from_html("<p>one\nline</p>").plain_lines(), "one line");
}
