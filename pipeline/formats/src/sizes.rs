//! The natural order of sizes such as S, M and XL.

/// Returns those of the values that are sizes in letters or words, from the smallest to the largest. Returns None if
/// fewer than two are.
pub fn size_order(values: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Vec<String>> {
    let ranked =
        values.into_iter().filter_map(|value| Some((rank(value.as_ref())?, value.as_ref().to_owned())));
    let sizes = std::collections::BTreeSet::from_iter(ranked);
    (sizes.len() > 1).then(|| sizes.into_iter().map(|(_, size)| size).collect())
}

/// Ranks a size by twice its steps from medium, so that a double size such as `S/M` has room between its halves.
fn rank(size: &str) -> Option<i32> {
    let halves =
        || size.split_once(['/', '-']).and_then(|(first, second)| Some(steps(first)? + steps(second)?));
    steps(size).map(|steps| 2 * steps).or_else(halves)
}

fn steps(size: &str) -> Option<i32> {
    let size = size.to_lowercase().replace("extra", "x").replace([' ', '-'], "");
    let word = size.trim_start_matches(|c: char| c == 'x' || c.is_ascii_digit());
    let direction = match word {
        "s" | "small" | "klein" | "petit" | "pequeño" => -1,
        "m" | "medium" | "mittel" | "moyen" | "mediano" => 0,
        "l" | "large" | "groß" | "grand" | "grande" => 1,
        _ => return None,
    };
    let extras = match &size[..size.len() - word.len()] {
        "" => 0,
        crosses if crosses.bytes().all(|byte| byte == b'x') => u8::try_from(crosses.len()).ok()?,
        // `2XL` is a size, while `2L` is a volume.
        counted => counted.strip_suffix('x')?.parse().ok()?,
    };
    Some(direction * (1 + i32::from(extras)))
}
