//! An ICC output profile for a press that does not exist.

/// A table of 8-bit values with straight curves, on a grid of `points` in each of the `IN` directions.
fn table<const IN: usize, const OUT: usize>(points: usize, map: fn([f64; IN]) -> [f64; OUT]) -> Vec<u8> {
    let mut bytes = [&b"mft1\0\0\0\0"[..], &[IN as u8, OUT as u8, points as u8, 0]].concat();
    bytes.extend([1, 0, 0, 0, 1, 0, 0, 0, 1].into_iter().flat_map(|it: u32| (it << 16).to_be_bytes()));
    bytes.extend((0..IN).flat_map(|_| 0..=u8::MAX));
    for cell in 0..points.pow(IN as u32) {
        let along = |axis: usize| (cell / points.pow((IN - 1 - axis) as u32) % points) as f64;
        let values = map(std::array::from_fn(|axis| along(axis) / (points - 1) as f64));
        bytes.extend(values.map(|value| (value * 255.0).round() as u8));
    }
    bytes.extend((0..OUT).flat_map(|_| 0..=u8::MAX));
    bytes
}

/// Like a real one, it makes gray of all four inks. It also puts a little yellow on white.
pub fn tiny() -> Vec<u8> {
    let to_lab = table(2, |[c, m, y, k]| {
        let lightness = (1.0 - 0.4 * c) * (1.0 - 0.5 * m) * (1.0 - 0.1 * y) * (1.0 - 0.95 * k);
        [lightness, 0.5 + 0.25 * (m - c) * (1.0 - k), 0.5 + (0.3 * y - 0.2 * c) * (1.0 - k)]
    });
    let from_lab = table(9, |[lightness, a, b]| {
        let (dark, red, yellow) = (1.0 - lightness, 2.0 * a - 1.0, 2.0 * b - 1.0);
        [dark - red - yellow, dark + red, dark + yellow + 0.02, dark / 2.0]
    });
    let white: Vec<_> = [0xF6D6_u32, 0x10000, 0xD32D].into_iter().flat_map(u32::to_be_bytes).collect();
    let name = [&b"desc\0\0\0\0\0\0\0\x0BTiny press\0"[..], &[0; 81]].concat();
    let white_point = [&b"XYZ \0\0\0\0"[..], &white].concat();
    let tags = [(b"desc", name), (b"wtpt", white_point), (b"A2B0", to_lab), (b"B2A0", from_lab)];

    let mut file = vec![0; 128];
    file[8..24].copy_from_slice(b"\x02\x10\0\0prtrCMYKLab ");
    file[36..40].copy_from_slice(b"acsp");
    file[68..80].copy_from_slice(&white);
    file.extend((tags.len() as u32).to_be_bytes());
    let (start, mut data) = (file.len() + 12 * tags.len(), Vec::new());
    for (name, tag) in tags {
        file.extend(
            [*name, ((start + data.len()) as u32).to_be_bytes(), (tag.len() as u32).to_be_bytes()].concat(),
        );
        data.extend(tag);
        data.resize(data.len().next_multiple_of(4), 0);
    }
    file.extend(data);
    let length = file.len() as u32;
    file[..4].copy_from_slice(&length.to_be_bytes());
    file
}
