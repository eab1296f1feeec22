//! Tells apart the products that share a name, for a list that has none of their fields.

use super::products::{Product, ProductField};

/// A longer value is a description, and no option such as a color or a weight.
const MAX_CHARACTERS: usize = 60;

/// Gives each product whose name is not its own the values that some of its namesakes lack.
pub fn name_variants(products: &mut [Product]) {
    let mut products = Vec::from_iter(products);
    products.sort_by(|a, b| a.name.cmp(&b.name));
    for namesakes in products.chunk_by_mut(|a, b| a.name == b.name).filter(|it| it.len() > 1) {
        let is_common = |field: &&ProductField| namesakes.iter().all(|it| it.statements.contains(field));
        let common = Vec::from_iter(namesakes[0].statements.iter().filter(is_common).cloned());
        for product in namesakes {
            let own = product.statements.iter().filter(|field| !common.contains(field));
            let values =
                own.flat_map(|field| &field.values).filter(|it| it.chars().count() <= MAX_CHARACTERS);
            product.variant = Vec::from_iter(values.map(String::as_str)).join(", ");
        }
    }
}
