use galley_dtd::{Cell, Entry, Grid};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn grid(cols: usize) -> Grid {
    let mut grid = Grid::new(&cols.to_string()).unwrap();
    for column in 0..cols {
        assert_eq!(grid.colspec(Some(&column.to_string()), None), Ok(column));
    }
    grid
}

/// Cuts a rectangle into cells, each as near to its wish (rows, columns) as there is room for.
fn tile(rows: usize, cols: usize, wishes: &[(usize, usize)]) -> Vec<Cell> {
    let (mut taken, mut cells) = (vec![vec![false; cols]; rows], Vec::new());
    for (slot, (high, wide)) in wishes.iter().enumerate().take(rows * cols) {
        let (row, column) = (slot / cols, slot % cols);
        let columns = taken[row][column..].iter().take(*wide).take_while(|taken| !**taken).count();
        if columns > 0 {
            let cell = Cell { row, column, rows: (rows - row).min(*high), columns };
            taken[row..][..cell.rows].iter_mut().for_each(|slots| slots[column..][..columns].fill(true));
            cells.push(cell);
        }
    }
    cells
}

/// Writes the cells as entries, naming columns only where a span needs them, and expects the same cells back.
fn assert_resolves(rows: usize, cols: usize, cells: &[Cell]) {
    let mut grid = grid(cols);
    for row in 0..rows {
        for cell in cells.iter().filter(|cell| cell.row == row) {
            let [first, last, more] =
                [cell.column, cell.column + cell.columns - 1, cell.rows - 1].map(|n| n.to_string());
            let [namest, nameend] = [&first, &last].map(|name| (cell.columns > 1).then_some(name.as_str()));
            assert_eq!(
                grid.entry(Entry { colname: None, namest, nameend, morerows: Some(&more) }),
                Ok(*cell)
            );
        }
        assert!(grid.entry(Entry::default()).is_err(), "row {row} is full");
        grid.end_row();
    }
    assert_eq!(grid.end_body(), Ok(()));
}

fn cells(cells: &[[usize; 4]]) -> Vec<Cell> {
    cells.iter().map(|&[row, column, rows, columns]| Cell { row, column, rows, columns }).collect()
}

#[test]
fn a_span_down_the_last_column_leaves_room_for_one_across() {
    let layout = [[0, 0, 1, 1], [0, 1, 1, 1], [0, 2, 3, 1], [1, 0, 1, 2], [2, 0, 1, 1], [2, 1, 1, 1]];
    assert_resolves(3, 3, &cells(&layout));
}

#[test]
fn a_row_can_start_with_a_span_beside_one_from_above() {
    assert_resolves(2, 3, &cells(&[[0, 0, 2, 1], [0, 1, 1, 1], [0, 2, 1, 1], [1, 1, 1, 2]]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tiling_is_found_again(rows in 1..7_usize, cols in 1..7_usize, wishes in prop::collection::vec((1..4_usize, 1..4_usize), 36)) {
        assert_resolves(rows, cols, &tile(rows, cols, &wishes));
    }
}
